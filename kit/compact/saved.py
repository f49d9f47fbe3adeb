"""Originals, kept under handles. The oldest go when there are too many, or they take too much space."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from kit import settings
from kit.compact import private
from kit.errors import InputError, NotFoundError, StoreError

PREFIX = "hypa:"
MAX_CHARACTERS = 32_000_000
MAX_FILES = 1000
_DIGITS = 10
HANDLE = f"{PREFIX}[0-9a-f]{{{_DIGITS}}}"
_PART = r":(c?)(\d{1,12})(?:(-)(\d{0,12}))?"


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def handle_of(text: str) -> str:
    return PREFIX + sha256(_encoded(text)).hexdigest()[:_DIGITS]


def file_of(handle: str, home: Path | None) -> Path:
    return private.folder(home) / f"{handle.removeprefix(PREFIX)}.txt"


def save(text: str, home: Path | None = None) -> str:
    handle, data = handle_of(text), _encoded(text)
    space = settings.whole_number("KIT_COMPACT_MEGABYTES", 200) * 1_000_000
    if len(data) > space:
        raise StoreError("The output is larger than the space for originals. Raise KIT_COMPACT_MEGABYTES.")
    path = file_of(handle, home)
    partial = path.with_suffix(f".{os.urandom(4).hex()}.txt")
    try:
        with private.open_to_append(partial) as file:
            file.write(data)
        partial.replace(path)
        for count, (old, size) in enumerate(_newest_first(path.parent)):
            space -= size
            if (space < 0 or count >= MAX_FILES) and old != str(path):
                Path(old).unlink(missing_ok=True)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise StoreError(f"Could not save the original: {error.strerror}. Check {path.parent}.") from error
    return handle


def _newest_first(folder: Path) -> list[tuple[str, int]]:
    found = []
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".txt"):
                with suppress(FileNotFoundError):
                    found.append((entry.stat(), entry.path))
    return [(path, status.st_size) for status, path in sorted(found, key=lambda item: -item[0].st_mtime_ns)]


def handles(home: Path | None = None) -> list[str]:
    """Newest first."""
    names = (PREFIX + Path(path).stem for path, _ in _newest_first(private.folder(home)))
    return [name for name in names if re.fullmatch(HANDLE, name)]


def read_back(handle: str, home: Path | None = None) -> str:
    """The original under `hypa:ID`, its lines `hypa:ID:10-40`, or its characters `hypa:ID:c1-2000`."""
    found = re.fullmatch(f"({HANDLE})(:.*)?", handle.strip())
    if found is None:
        raise InputError(
            f"{handle[:60]!r} is not a handle. One looks like hypa:3f9a1c2b7d, or hypa:3f9a1c2b7d:10-40."
        )
    try:
        text = file_of(found[1], home).read_bytes().decode("utf-8", "surrogatepass")
    except OSError:
        raise NotFoundError(
            f"Nothing is saved under {found[1]}. Old originals make way for new ones: run the command again."
        ) from None
    start, stop = span(text, found[2] or "")
    return text[start:stop]


def split_part(path: str) -> tuple[str, str]:
    """`notes.md:10-40` as the name and the part."""
    found = re.search(f"{_PART}$", path.removeprefix(PREFIX))
    return (path.removesuffix(found[0]), found[0]) if found else (path, "")


def span(text: str, part: str) -> tuple[int, int]:
    """The characters that a part names. Lines and characters count from 1, and both ends are included."""
    if not part:
        return 0, len(text)
    found = re.fullmatch(_PART, part)
    if found is None:
        raise InputError(f"{part[:60]!r} is not a part. Write :10-40 for lines, or :c1-2000 for characters.")
    lines = None if found[1] else text.removesuffix("\n").split("\n")
    size = len(text if lines is None else lines)
    first = int(found[2])
    last = int(found[4] or size) if found[3] else first
    if not 1 <= first <= min(last, size):
        unit = "characters" if lines is None else "lines"
        raise InputError(
            f"There are {unit} 1-{size}, so {part[1:]} is out of range. Ask for a part within them."
        )
    if lines is None:
        return first - 1, min(last, size)
    start = sum(map(len, lines[: first - 1])) + first - 1
    return start, min(start + sum(len(line) + 1 for line in lines[first - 1 : last]), len(text))
