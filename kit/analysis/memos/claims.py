"""What a memo asserts: each sentence or table row, with its words, its headings and its links."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from kit.analysis.quoting.locator import one_line
from kit.documents.dates import SHORT_MONTHS

LinkKind = Literal["source", "calculation", "estimate"]

LINKED = "\ufffc"
"""Stands for each character of a link, where the words around links are read."""
MOST_LINKS = 100
BETWEEN_CELLS = " | "
_ABBREVIATIONS = "U.S U.K Inc Corp Co Ltd vs e.g i.e approx est No Mr Ms Dr"
_SHORT_MONTHS = " ".join(month.title() for month in (*SHORT_MONTHS, "sept") if month != "may")
_NO_ABBREVIATION = "".join(
    rf"(?<!\b{re.escape(word)})" for word in f"{_ABBREVIATIONS} {_SHORT_MONTHS}".split()
)
# Citations that stand alone after a full stop belong to the sentence before them.
_SENTENCE_END = re.compile(
    rf"(?=[.!?])(?!(?:(?<=\bp)|(?<=\bpp))\. \d){_NO_ABBREVIATION}[.!?][\"”’)]*"
    rf"(?:\s*\(?{LINKED}++[.)]*(?=\s*$|\s+[A-Z]))*(?:\s+(?![a-z])|$)"
)


@dataclass
class MemoLink:
    """A citation or an estimate, sound or broken. Its text is `claim.text[start:end]`."""

    quote: str
    locator: str
    """The link's whole target, so for a calculation its formula."""
    where: str
    fault: str | None = None
    kind: LinkKind = "source"
    start: int = 0
    end: int = 0
    definitions: dict[str, str] = field(default_factory=dict)
    """For a calculation: the locator of each label that the memo defines, by its lower-case name."""


class ClaimCell(NamedTuple):
    start: int
    end: int
    heading: str
    """Of its column. A header row's cells have none."""


@dataclass
class Claim:
    """One sentence, or one row of a table. `text` is what a reader sees, the links' own text included."""

    text: str
    prose: str
    """`text`, with code and bare locators blanked out. Both have the same offsets."""
    where: str
    position: int
    """Where `text` starts among all the memo's words."""
    links: list[MemoLink] = field(default_factory=list)
    cells: list[ClaimCell] = field(default_factory=list)
    """A row's cells, which " | " parts in `text`. A sentence has none."""
    headings: tuple[str, ...] = ()
    """The memo's headings above it, the outermost first."""
    lead: str = ""
    """What comes just before: the previous sentence, or the one that introduces its table or list."""
    footer: str = ""
    """For a row: a note of the scale just under its table."""

    def cell_at(self, offset: int) -> ClaimCell | None:
        return next((cell for cell in self.cells if cell.start <= offset <= cell.end), None)

    @property
    def row_label(self) -> str:
        """The first cell's words."""
        return self.text[: self.cells[0].end] if self.cells else ""

    def quoted(self, link: MemoLink, longest: int) -> str:
        """The claim with quotation marks around each citation. A long one is cut to the part near `link`."""
        text, done, center = "", 0, 0
        for other in self.links:
            text += self.text[done : other.start]
            center = len(text) if other is link else center
            text += f"“{other.quote}”" if other.kind == "source" else other.quote
            done = other.end
        text += self.text[done:]
        first = max(0, center - longest // 2) if len(text) > longest else 0
        return one_line(text[first : first + longest + len(link.quote)])


def sentence_spans(prose: str, links: list[MemoLink]) -> list[tuple[int, int]]:
    """No link is split, but a quote that ends a sentence still ends it."""
    masked = list(prose)
    for link in links:
        masked[link.start : link.end] = LINKED * (link.end - link.start)
        if link.end - link.start > 1 and link.quote.rstrip('"”’').endswith((".", "!", "?")):
            masked[link.end - 1] = "."
    ends = [found.end() for found in _SENTENCE_END.finditer("".join(masked))]
    ends = sorted({*ends, *_breaks_in_runs(prose, links, ends)})
    return [(start, end) for start, end in pairwise([0, *ends, len(prose)]) if start < end or not prose]


def _breaks_in_runs(prose: str, links: list[MemoLink], ends: list[int]) -> Iterator[int]:
    """Each number is compared with each link of its sentence, so an endless one is read in parts."""
    for _, group in groupby(links, lambda link: bisect_right(ends, link.start)):
        run = list(group)
        for at in range(MOST_LINKS, len(run), MOST_LINKS):
            yield max(run[at - 1].end, prose.rfind(" ", 0, run[at].start))
