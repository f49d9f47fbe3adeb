"""Choosing files by form, fiscal year and quarter. A file that cannot be judged is never just dropped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kit.analysis.filings.calendar import kind_of_file, quarter_of
from kit.documents.forms import ANNOUNCEMENTS, kind_named, kind_of
from kit.errors import InputError, NotFoundError
from kit.store.file import File
from kit.wire.evidence import Skipped

UNJUDGED_SHOWN = 3


class Choice(NamedTuple):
    files: list[File]
    skipped: list[Skipped]
    """The files that the filter could not judge."""


@dataclass(frozen=True)
class FileFilter:
    """`form` is a form such as "10-K", or a kind such as "release"."""

    form: str | None = None
    year: int | None = None
    quarter: int | None = None

    def __post_init__(self) -> None:
        if self.quarter not in (None, 1, 2, 3, 4):
            raise InputError(f"quarter is {self.quarter!r}. Give 1, 2, 3 or 4.")

    def __bool__(self) -> bool:
        return bool(self.form) or self.by_period

    def __str__(self) -> str:
        period = [self.quarter and f"Q{self.quarter}", self.year is not None and f"fiscal {self.year}"]
        return " for ".join(
            filter(None, [self.form or "filing", " of ".join(map(str, filter(None, period)))])
        )

    @property
    def by_period(self) -> bool:
        return self.year is not None or self.quarter is not None

    @property
    def kind(self) -> str | None:
        return kind_named(self.form)

    def has_form(self, file: File) -> bool | None:
        """None where that is not known."""
        if not self.form:
            return True
        kind = kind_of_file(file)
        if self.kind in ANNOUNCEMENTS:
            # Until it is read, any part of a current report may be one.
            unsure = kind == "unknown" or (kind == "current" and not file.kind)
            return None if unsure else kind == self.kind
        if not file.form and kind == "unknown":
            return None
        if self.kind:
            return self.kind in (kind, kind_of(file.form))
        return _is_form(file.form or "", self.form)

    def choose(self, files: Sequence[File], ticker: str) -> Choice:
        """Raises where no file qualifies, since a search of no files would look like no matches."""
        choice = Choice([], [])
        for file in files:
            verdicts = {
                "kind": self.has_form(file),
                "fiscal year": _agrees(self.year, file.fiscal_year),
                "quarter": _agrees(self.quarter, quarter_of(file)),
            }
            if all(verdicts.values()):
                choice.files.append(file)
            elif False not in verdicts.values():
                unknown = next(name for name, verdict in verdicts.items() if verdict is None)
                reason = f"Its {unknown} is not known, so the filter cannot judge it. Choose it by its path."
                choice.skipped.append(Skipped(path=file.path, reason=reason))
        if not choice.files:
            raise NotFoundError(self._absence(files, ticker, [entry.path for entry in choice.skipped]))
        return choice

    def _absence(self, files: Sequence[File], ticker: str, unjudged: list[str]) -> str:
        known = sorted(
            {f"{name} {file.fiscal_year or '(no year)'}" for file in files if (name := label(file))}
        )
        message = f"There is no {self} here. Filings: {', '.join(known) or 'none'}."
        if unjudged:
            more = len(unjudged) - UNJUDGED_SHOWN
            named = ", ".join(unjudged[:UNJUDGED_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
            message += f" The filter cannot judge {named}: choose by path."
        return f"{ticker}: {message}"


def label(file: File) -> str:
    """What a listing calls the file: "10-K", "release", "8-K release", or nothing."""
    if file.kind in ANNOUNCEMENTS and not kind_named(file.form):
        return f"{file.form or ''} {file.kind}".lstrip()
    return file.form or ("annual report" if file.kind == "annual" else "")


@lru_cache(256)
def _is_form(actual: str, wanted: str) -> bool:
    """10-K also takes 10-K/A and the older 10-K405, which are annual reports too."""
    actual, wanted = (re.sub(r"[^A-Z0-9/]", "", form.upper()) for form in (actual, wanted))
    return actual.startswith(wanted) and actual.removeprefix(wanted) in ("", "/A", "405", "405/A")


def _agrees(wanted: int | None, actual: int | None) -> bool | None:
    if wanted is None:
        return True
    return None if actual is None else str(actual) == str(wanted)
