"""A filing's form, fiscal year and recency, and choosing a snapshot's files by them."""

import re
from collections.abc import Container, Iterable, Sequence

from kit.errors import InputError, NotFoundError
from kit.store.file import File
from kit.store.store import Store

_KINDS = {"annual": ("10-K", "20-F", "40-F"), "quarterly": ("10-Q",), "current": ("8-K", "6-K")}


def kind_of(form: str | None) -> str:
    """annual, quarterly, current or other."""
    return next((kind for kind, forms in _KINDS.items() if (form or "").startswith(forms)), "other")


def path_or_prefix(path: str | None, prefix: str | None) -> str | None:
    """The command's `--path` and the tools' `prefix` are one choice."""
    if path and prefix and path != prefix:
        raise InputError("path and prefix are two names for one choice. Give only one.")
    return path or prefix


def year_of(file: File) -> int | None:
    """The fiscal year that the filing states, else the year in which its period ended or it was filed."""
    dated = (file.period_end or file.filed or "")[:4]
    return file.fiscal_year or (int(dated) if dated.isdecimal() else None)


def _is_form(file: File, wanted: str) -> bool:
    """10-K also takes 10-K/A and the older 10-K405, which are annual reports too."""
    actual, wanted = (re.sub(r"[^A-Z0-9/]", "", form.upper()) for form in (file.form or "", wanted))
    return actual.startswith(wanted) and actual.removeprefix(wanted) in ("", "/A", "405", "405/A")


def select(
    files: Sequence[File], *, form: str | None, year: int | None, keep: Container[str] = ()
) -> list[File]:
    """Raises where no file qualifies, since a search of no files would look like no matches."""
    chosen = [
        file
        for file in files
        if file.path in keep
        or ((not form or _is_form(file, form)) and (year is None or str(year_of(file)) == str(year)))
    ]
    if not chosen:
        wanted = (form or "filing") + (f" for fiscal {year}" if year is not None else "")
        known = sorted({f"{file.form} {year_of(file) or '(no year)'}" for file in files if file.form})
        raise NotFoundError(f"There is no {wanted} here. Filings: {', '.join(known) or 'none'}.")
    return chosen


def undecided(files: Sequence[File], *, form: str | None, year: int | None) -> list[File]:
    """The files that may qualify, where only the document can tell. A filing date is no fiscal year."""
    return [
        file
        for file in files
        if not file.form or (year is not None and not file.fiscal_year and (not form or _is_form(file, form)))
    ]


def select_by_content(
    store: Store, files: Sequence[File], *, form: str | None, year: int | None
) -> list[File]:
    """`select`, reading each document. One that is absent might qualify, so it stays, to be reported."""
    if not form and year is None:
        return list(files)
    absent = set(store.blobs.absent(files))
    described = [file if file.path in absent else store.texts.described(file) for file in files]
    unsure = {file.path for file in undecided(files, form=form, year=year)}
    return select(described, form=form, year=year, keep=absent & unsure)


def oldest_first(files: Iterable[File], *, reverse: bool = False) -> list[File]:
    """By filing date where all have one. Otherwise by period, with an amendment after its original."""
    # Files of one age stay in path order, either way round.
    by_path = sorted(files, key=lambda file: file.path)
    dated = all(file.filed for file in by_path)

    def recency(file: File) -> tuple[str, str, bool, str]:
        first = file.filed if dated else file.period_end or file.filed
        return first or "", file.period_end or "", _is_amendment(file), file.filed or ""

    return sorted(by_path, key=recency, reverse=reverse)


def whole_reports(files: Sequence[File]) -> list[File]:
    """Oldest first. An amendment or a gathered exhibit is only a part, so it counts only where all are."""
    files = [file for file in files if not re.search(r"\d-ex\d[^/]*$", file.path)] or files
    return oldest_first([file for file in files if not _is_amendment(file)] or files)


def _is_amendment(file: File) -> bool:
    return (file.form or "").endswith("/A")
