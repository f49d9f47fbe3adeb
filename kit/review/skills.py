"""Finding skills, and reading their files without leaving their folders."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

from kit.documents.encoding import decode_lines
from kit.errors import InputError, KitError, NotFoundError, UnreadableError, nearest
from kit.front_matter import as_yaml, parted
from kit.review.rubric import REVIEW_FILE, Rubric, parse_rubric
from kit.store.names import check_path
from kit.wire.evidence import Skipped
from kit.wire.review import MAIN_FILE, Skill

MAX_FILE_BYTES = 2_000_000
MAX_FILES = 1000


def as_text(data: bytes) -> str | None:
    """A file's text, however it was saved. None if it is binary."""
    text = decode_lines(data)
    return None if re.search(r"[\x00-\x08]", text) else text


@dataclass
class SkillFolder:
    """One skill. Nothing outlives a call, so an edit shows at once."""

    root: Path
    origin: str

    @property
    def name(self) -> str:
        return self.root.name

    @cached_property
    def files(self) -> dict[str, Path]:
        """All that can be read: plain files that are neither hidden nor behind a link."""
        found: dict[str, Path] = {}
        pending = [(self.root.resolve(), "")]
        while pending:
            folder, prefix = pending.pop()
            try:
                for path in folder.iterdir():
                    if not _in_plain_view(path, path.name):
                        continue
                    name = prefix + path.name
                    if path.is_dir():
                        pending.append((path, f"{name}/"))
                    elif path.is_file() and name.isprintable():
                        found[_standard_name(name)] = path
            except OSError as error:
                raise self._unreadable(prefix, error) from None
            if len(found) + len(pending) > MAX_FILES:
                raise UnreadableError(f"{self.name} has over {MAX_FILES:,} files. Move the rest out of it.")
        return dict(sorted(found.items(), key=lambda item: (item[0] != MAIN_FILE, item[0])))

    def read(self, path: str) -> bytes:
        path = _standard_name(check_path(path.removeprefix("./")))
        direct = self.root.resolve() / path
        # Listing the folder for each file would make installing a large skill quadratic.
        exists = os.path.isfile(direct)  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        place = direct if exists and _in_plain_view(direct, path) else self.files.get(path)
        if place is None:
            raise NotFoundError(
                f"The skill {self.name} has no file {path!r}. Links and hidden files are not read. "
                + nearest(path, self.files)
            )
        try:
            with place.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise self._unreadable(path, error) from None
        if len(data) > MAX_FILE_BYTES:
            raise UnreadableError(f"{self.name}/{path} is over the 2 MB limit for a skill's file. Split it.")
        return data

    @property
    def is_review(self) -> bool:
        return REVIEW_FILE in self.files

    def rubric(self) -> Rubric:
        return parse_rubric(self.name, self._text(REVIEW_FILE))

    def summary(self) -> Skill:
        """Raises a KitError that names what is broken."""
        description = _description(self._text(MAIN_FILE), f"{self.name}/{MAIN_FILE}")
        # The bundled reviews are tested, and beside Jupyter the schema checker takes a second to import.
        if self.is_review and self.origin != "bundled":
            self.rubric()
        return Skill(
            name=self.name,
            description=description,
            files=list(self.files),
            origin=self.origin,
            review=self.is_review,
        )

    def _text(self, path: str) -> str:
        if (text := as_text(self.read(path))) is None:
            raise UnreadableError(f"{self.name}/{path} holds binary data. Save it as plain text.")
        return text

    def _unreadable(self, path: str, error: OSError) -> UnreadableError:
        return UnreadableError(f"Could not read {self.name}/{path}: {error.strerror}. Check its permissions.")


class Library:
    """The bundled skills and the user's. A user's skill replaces the bundled one of its name."""

    def __init__(self, bundled: Path, own: Path, *, own_must_exist: bool = False) -> None:
        self._folders: dict[str, SkillFolder] = {}
        self._faults: list[Skipped] = []
        for root, origin in ((bundled, "bundled"), (own, "user")):
            try:
                for path in sorted(root.iterdir()):
                    if not path.name.startswith(".") and path.name.isprintable() and path.is_dir():
                        self._folders[path.name.lower()] = SkillFolder(path, origin)
                    elif _standard_name(path.name) == MAIN_FILE:
                        self._fault(root, "It is one skill, not a folder of skills. Use its parent.")
            except OSError as error:
                if own_must_exist or root == bundled or not isinstance(error, FileNotFoundError):
                    self._fault(root, f"{error.strerror}. Check the folder, and KIT_SKILLS.")

    def _fault(self, root: Path, problem: str) -> None:
        self._faults.append(Skipped(path=root.name, reason=f"Could not list the skills in {root}: {problem}"))

    def find(self, name: str, *, review: bool = False) -> SkillFolder:
        folder = self._folders.get(name.strip().lower())
        if folder is None or (review and not folder.is_review):
            names = [skill.name for skill in self.listing()[0] if skill.review or not review]
            kind = "review skill" if review else "skill"
            missing = f"There is no {kind} {name[:80]!r}. {nearest(name[:80], names)}"
            raise NotFoundError(" ".join([missing, *(fault.reason for fault in self._faults)]))
        return folder

    def listing(self) -> tuple[list[Skill], list[Skipped]]:
        skills, skipped = [], list(self._faults)
        for _, folder in sorted(self._folders.items()):
            try:
                skills.append(folder.summary())
            except KitError as error:
                skipped.append(Skipped(path=folder.name, reason=str(error)))
        return skills, skipped


def _in_plain_view(place: Path, name: str) -> bool:
    """Whether `name`, which leads to `place`, is neither hidden nor behind a link."""
    return "/." not in f"/{name}" and Path(os.path.realpath(place)) == place


def _standard_name(path: str) -> str:
    """Windows and macOS take skill.md for SKILL.md, so a folder made there may hold either."""
    return next((name for name in (MAIN_FILE, REVIEW_FILE) if name.lower() == path.lower()), path)


def _description(markdown: str, filename: str) -> str:
    opening, front, _, _ = parted(markdown)
    try:
        fields = yaml.load(as_yaml(front, ["description"]), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = opening.count("\n") + 1 + (mark.line if mark else 0)
        problem = getattr(error, "problem", None) or "not YAML"
        raise InputError(f"{filename}, line {line}: {problem}. Put the value in quotes.") from None
    for key, value in fields.items() if isinstance(fields, dict) else ():
        if key.lower() == "description" and isinstance(value, str) and value.strip():
            return " ".join(value.split())
    raise InputError(
        f"{filename} has no description. Start it with `name: ...` and `description: ...` "
        "between two lines of ---."
    )
