"""The files of a project that tools may read: inside its root, and neither hidden nor ignored."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from kit import settings
from kit.errors import InputError, NotAllowedError, NotFoundError

_IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")
_NEVER_SOURCE = ("node_modules", "__pycache__")


class Project:
    """Ignore files are read once, so make one of these for each request."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._store = settings.home().resolve()
        self._rules: dict[Path, list[tuple[Path, GitIgnoreSpec]]] = {}
        # A root that an outer repository ignores was chosen all the same, so that repository has no say.
        if self._inherits(self.root) and self._is_skipped(self.root, True):
            self._rules[self.root.parent] = []

    def file(self, name: str) -> Path:
        """The real file that `name` stands for, if it may be read."""
        try:
            path = (self.root / name).resolve()
            if not path.is_relative_to(self.root):
                raise NotAllowedError(f"{name} is outside the project root. Give a path within it.")
            steps = [path, *path.parents][: len(path.parts) - len(self.root.parts)]
            if any(self._is_skipped(step, step is not path) for step in reversed(steps)):
                raise NotAllowedError(
                    f"{name} is hidden or ignored, so tools do not read it. Copy it to a visible path."
                )
            if not path.is_file():
                raise NotFoundError(
                    f"The project has no file {name}. Give a file's path from the project root."
                )
        except (OSError, ValueError, RuntimeError):
            raise InputError(
                f"{name[:200]!r} is not a usable path. Give a file's path from the project root."
            ) from None
        return path

    def files(self) -> Iterator[Path]:
        """Links are not followed. What they point to inside the project is listed under its own name."""
        for folder, folders, names in os.walk(self.root):
            here = Path(folder)
            folders[:] = sorted(
                name
                for name in folders
                if not self._is_skipped(here / name, True)
                and not os.access(here / name / "pyvenv.cfg", os.F_OK)
            )
            for path in map(here.joinpath, sorted(names)):
                with suppress(OSError):
                    if not self._is_skipped(path, False) and not path.is_symlink() and path.is_file():
                        yield path

    def _is_skipped(self, path: Path, is_folder: bool) -> bool:
        # The store holds the server's token and the saved originals.
        if path.name.startswith(".") or path.name in _NEVER_SOURCE or self._store in (path, path.parent):
            return True
        ending = "/" if is_folder else ""
        for folder, rules in self._rules_in(path.parent):
            verdict = rules.check_file(path.relative_to(folder).as_posix() + ending).include
            if verdict is not None:
                return verdict
        return False

    def _rules_in(self, folder: Path) -> list[tuple[Path, GitIgnoreSpec]]:
        """The ignore rules that apply in `folder`, nearest first, up to the top of its repository."""
        if folder not in self._rules:
            lines = []
            for name in _IGNORE_FILES:
                with suppress(OSError):
                    lines += (folder / name).read_text("utf-8-sig", "replace").splitlines()
            own = [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))] if lines else []
            self._rules[folder] = own + (self._rules_in(folder.parent) if self._inherits(folder) else [])
        return self._rules[folder]

    def _inherits(self, folder: Path) -> bool:
        if folder != self.root and folder.is_relative_to(self.root):
            return True
        has_git = [os.access(step / ".git", os.F_OK) for step in (folder, *folder.parents)]
        return any(has_git) and not has_git[0]


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
