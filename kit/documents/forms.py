"""The kinds of document that report on a period, and what people call them."""

import re
from functools import lru_cache

KINDS = ("annual", "quarterly", "current", "release", "transcript", "other", "unknown")
REPORTS = ("annual", "quarterly")
# What a company publishes beside its forms, or attaches to a current report.
ANNOUNCEMENTS = ("release", "transcript")

_FORMS = {"annual": ("10-K", "20-F", "40-F"), "quarterly": ("10-Q",), "current": ("8-K", "6-K")}
_SPELLINGS = {
    "annual": "annual(report)?",
    "quarterly": "quarterly(report)?",
    "current": "current(report)?",
    "release": "(earnings|results)?(press|news)?release|earnings(report)?|results(announcement)?",
    "transcript": "(earnings)?(conference)?(call|transcript|calltranscript)",
}


@lru_cache(256)
def kind_of(form: str | None) -> str:
    """annual, quarterly, current or other."""
    return next((kind for kind, forms in _FORMS.items() if (form or "").startswith(forms)), "other")


@lru_cache(256)
def kind_named(name: str | None) -> str | None:
    """The kind that "earnings release" or "Transcripts" means. None for a form such as "10-K"."""
    letters = re.sub(r"[\W_]", "", (name or "").lower())
    return next((kind for kind, words in _SPELLINGS.items() if re.fullmatch(f"({words})s?", letters)), None)


def kinds_in_path(path: str) -> set[str]:
    """Those that its folders and words name, as "10-k" and "earnings" do."""
    return {kind_named(word) or kind_of(word.upper()) for word in re.split(r"[/_. ]", path)}
