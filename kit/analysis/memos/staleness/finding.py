"""What was found against one citation, and the words for it."""

from collections.abc import Sequence
from typing import NamedTuple

from kit.analysis.figures.places import FileFigures
from kit.analysis.memos.check import Staleness
from kit.analysis.memos.staleness.later import filing_name
from kit.analysis.memos.support import CitedPlace
from kit.analysis.quoting.citation import citation_at
from kit.analysis.quoting.locator import markdown_link


class StaleFinding(NamedTuple):
    stale: Staleness
    note: str
    locator: str
    links: Sequence[str] = ()
    """Newer citations, the best first. The first that verifies is given."""


def passage_finding(stale: Staleness, note: str, file: FileFigures, start: int, end: int) -> StaleFinding:
    """`note` has a place for the filing's name."""
    citation = citation_at(file.document, start, end)
    return StaleFinding(stale, note.format(filing_name(file.document)), citation.locator, [citation.markdown])


def figure_finding(stale: Staleness, note: str, new: CitedPlace, reworked: str = "") -> StaleFinding:
    figure = new.figure
    assert figure
    spelled = markdown_link(figure._spelled(), figure.locator)
    return StaleFinding(stale, note, figure.locator, [reworked, spelled, figure.markdown])


def amount(place: CitedPlace) -> str:
    assert place.figure
    return place.figure._spelled()
