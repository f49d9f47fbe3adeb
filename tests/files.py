"""Laying out a test's files."""

from pathlib import Path


def write_files(folder, files):
    """Write {path: text or bytes} under `folder`, and return the folder."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
