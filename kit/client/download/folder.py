"""A ticker's folder under `--to`: where each file goes, and whose is the file that is already there."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Container
from enum import Enum, auto
from pathlib import Path, PurePosixPath

from kit.client.download.landing import blocks_of
from kit.errors import NotAllowedError
from kit.store.file import File
from kit.store.storage import disk_errors

_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$')
_DEVICE = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)


def _for_windows(name: str) -> str:
    escaped = _NOT_ON_WINDOWS.sub(lambda found: f"%{ord(found[0]):02X}", name)
    return f"_{escaped}" if _DEVICE.match(name) else escaped


def legal(name: str) -> str:
    return _for_windows(name) if os.name == "nt" else name


def folded(name: str) -> str:
    """The same for any two names that Windows or macOS would take for one."""
    return unicodedata.normalize("NFD", _for_windows(name.rstrip(". ") or name).upper().casefold())


class Names:
    """Gives each path a place of its own. The rule is the same everywhere, so a folder can be passed on."""

    def __init__(self) -> None:
        self._is_file: dict[str, bool] = {}

    def claim(self, path: str) -> str:
        names = path.split("/")
        key = ""
        for depth, name in enumerate(names):
            last = depth == len(names) - 1
            while (place := f"{key}/{folded(name)}") in self._is_file and (last or self._is_file[place]):
                mark = hashlib.sha256(name.encode()).hexdigest()[:8]
                suffix = PurePosixPath(name).suffix
                name = f"{name.removesuffix(suffix)}~{mark}{suffix}"
            key = place
            self._is_file[key] = last
            names[depth] = legal(name)
        return "/".join(names)


class AtTarget(Enum):
    NOTHING = auto()
    RIGHT = auto()
    OUTDATED = auto()
    DAMAGED = auto()
    CHANGED = auto()


class TickerFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.existed = root.exists()
        self._inside: set[str] = set()

    def target(self, name: str) -> Path:
        """Refuses a place that a link leads out of the folder, or where Git would obey the file."""
        parent = name.rpartition("/")[0]
        if parent not in self._inside:
            if not Path(os.path.realpath(self.root / parent)).is_relative_to(os.path.realpath(self.root)):
                raise NotAllowedError(
                    f"{self.root / parent} is a link that leads out of the folder. Remove it."
                )
            if ".git" in map(folded, parent.split("/")):
                raise NotAllowedError("Nothing is written into a .git folder. Tell the server's operator.")
            self._inside.add(parent)
        return self.root / name


def examine(
    target: Path, file: File, earlier: Callable[[], Container[str]], right: Callable[[], Path | None]
) -> AtTarget:
    """What is at `target`. `earlier` gives the hashes of the file's other versions, and `right` its bytes."""
    with disk_errors(f"read {target}"):
        if not target.is_file():
            return AtTarget.CHANGED if os.path.lexists(target) else AtTarget.NOTHING
        digest = hashlib.sha256()
        for block in blocks_of(target):
            digest.update(block)
        sha256 = digest.hexdigest()
        if sha256 == file.sha256:
            return AtTarget.RIGHT
        if sha256 in earlier():
            return AtTarget.OUTDATED
        return AtTarget.DAMAGED if (whole := right()) and _is_cut_off(target, whole) else AtTarget.CHANGED


def _is_cut_off(target: Path, right: Path) -> bool:
    """Whether it is the start of the right bytes, then at most zeros. A cut at a line end may be an edit."""
    with target.open("rb") as present, right.open("rb") as whole:
        before = b""
        while (block := present.read(1 << 16)) == (expected := whole.read(1 << 16)) and block:
            before = block
        kept = block.rstrip(b"\0")
        if not expected.startswith(kept) or any(
            rest.strip(b"\0") for rest in iter(lambda: present.read(1 << 16), b"")
        ):
            return False
        edge = (before + kept)[-1:] + expected[len(kept) : len(kept) + 1]
        return not (before or kept) or not (b"\n" in edge or b"\r" in edge)
