"""Reading a file that was named on the command line."""

from pathlib import Path

from kit.errors import InputError


def read_text(file: Path) -> str:
    from kit.documents import decode_text

    try:
        return decode_text(file.expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Could not read {file}: {error.strerror}. Check the path.") from None
