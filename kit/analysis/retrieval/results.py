"""The passages that a question brought back, and how they are shown."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.analysis.quoting.citation import Citable, Citation
from kit.analysis.quoting.locator import Locator
from kit.analysis.retrieval import question as questions
from kit.analysis.retrieval.passages import passage_kind
from kit.analysis.source_view import STYLE, SourceView
from kit.analysis.statements import TITLES
from kit.display import RichCell, count, dtypes, marked, shortened
from kit.documents.dates import YEAR
from kit.wire.evidence import Skipped

EXCERPT_CHARACTERS, SHOWN_WHOLE = 450, 675
# How many lines stand above a statement's first row.
USUAL_HEAD, LONGEST_HEAD = 4, 8

Marker = Callable[[str], list[tuple[int, int]]]
"""Finds the matched words in some text."""

_STATEMENTS = {passage_kind(kind): title for kind, title in TITLES.items()}
_TEXT = Markup('<div style="white-space:pre-wrap;overflow-wrap:anywhere">{}</div>')
# A line that breaks in mid-sentence, as those of a PDF do.
_WRAP = re.compile(r"(?<=[a-z,]) ?\r?\n(?=[a-z])")
_COLUMN_YEARS = re.compile(rf"\b{YEAR} \| (?:\w+\.? \d\d?, )?{YEAR}\b")
_UNIT_END = re.compile(r"\n|(?<=[a-z)]{2}[.?!]) (?=[A-Z“])")


class PassagePlace(NamedTuple):
    form: str | None
    year: int | None
    section: str | None
    heading: str | None
    source_name: str


@dataclass(repr=False)
class Passage(Citable):
    """A stretch of a document that may answer a question."""

    ticker: str
    path: str
    page: int | None
    score: float
    statement: str | None
    """income, balance, cash, comprehensive or equity, if the passage is that financial statement."""
    text: str
    _cite: Callable[[], Citation] = field(compare=False)
    _locate: Callable[[], PassagePlace] = field(compare=False)
    _marker: Marker = field(compare=False)

    @classmethod
    def from_json(cls, record: Mapping[str, Any], marker: Marker = lambda text: []) -> Self:
        """Undo `to_json`. It then needs no file."""
        # A citation may quote a little more than the passage, so its quote is read back from its link.
        quote = re.sub(r"\\(.)", r"\1", record["markdown"].removesuffix(f"]({record['locator']})")[1:])
        cite = partial(Citation, quote, record["locator"])
        locate = partial(PassagePlace, *(record[name] for name in PassagePlace._fields))
        ticker, path, page, score = (record[name] for name in ("ticker", "path", "page", "score"))
        return cls(ticker, path, page, score, record["statement"], record["text"], cite, locate, marker)

    @cached_property
    def _place(self) -> PassagePlace:
        return self._locate()

    @property
    def form(self) -> str | None:
        """Its file's form."""
        return self._place.form

    @property
    def year(self) -> int | None:
        """Its file's fiscal year."""
        return self._place.year

    @property
    def section(self) -> str | None:
        """Its Item, such as "Item 1A", or its section of a release."""
        return self._place.section

    @property
    def heading(self) -> str | None:
        """The heading that it opens with, else the nearest above it."""
        return self._place.heading

    @property
    def source_name(self) -> str:
        """Its place as people name it, such as "NVIDIA 10-K, fiscal 2025, Item 1, page 8"."""
        return self._place.source_name

    @cached_property
    def citation(self) -> Citation:
        """The whole passage, and its place."""
        return self._cite()

    @property
    def start(self) -> int | None:
        """Its first source byte. None in a PDF, which has only a `page`."""
        anchor = Locator.parse(self.locator).anchor
        return anchor.start if anchor and anchor.unit == "bytes" else None

    @property
    def end(self) -> int | None:
        """The source byte after its last, or None."""
        anchor = Locator.parse(self.locator).anchor
        return anchor.end if anchor and anchor.unit == "bytes" else None

    def to_json(self) -> Any:
        return {name: getattr(self, name) for name in (*Passages.columns, "source_name", "markdown")}

    def _title(self) -> str:
        subject = _STATEMENTS.get(self.statement or "") or (self.heading != self.section and self.heading)
        return f"{self.source_name}{f': {subject}' if subject else ''} ({self.ticker} {self.path})"

    def _tidy(self) -> str:
        lines = _WRAP.sub(" ", self.text).replace("$\t", "$").replace("\t%", "%").splitlines()
        return "\n".join(filter(None, (" ".join(line.replace("\t", " | ").split()) for line in lines)))

    def _excerpt(self) -> str:
        """The sentences or rows with the most matched words, in their own order."""
        text = self._tidy()
        if len(text) <= SHOWN_WHOLE:
            return text
        units = _UNIT_END.split(text)
        matched = [len({unit[start:end].lower() for start, end in self._marker(unit)}) for unit in units]
        # Figures mean nothing without the title, scale and dates above them.
        rows = (at for at, unit in enumerate(units[:LONGEST_HEAD]) if re.search(r"\d[,.]\d", unit))
        chosen = set(range(next(rows, USUAL_HEAD))) if self.statement else set()
        room = EXCERPT_CHARACTERS
        for at in sorted(range(len(units)), key=lambda at: -matched[at]):
            if room <= 0 or (not matched[at] and any(matched)):
                break
            chosen.add(at)
            room -= len(units[at])
            if " | " in units[at]:
                chosen.update([above for above in range(at) if _COLUMN_YEARS.search(units[above])][-1:])
        gap = "\n" if self.statement or " | " in text else " "
        return gap.join(
            unit if at in chosen else "…"
            for at, unit in enumerate(units)
            if at in chosen or not at or at - 1 in chosen
        )

    def _marked(self, text: str) -> RichCell:
        return marked(text, self._marker(text))

    def _view(self) -> SourceView | None:
        """With the matched words marked. One that was read back from JSON has no file at hand."""
        if not (whole := self.citation._view):
            return None
        document, start, end = whole.document, whole.start, whole.end
        marks = [
            (start + first, start + last) for first, last in self._marker(document.content.text[start:end])
        ]
        return SourceView(document, start, end, marks=marks)

    def _text_body(self, limit: int | None) -> str:
        return view.text(None) if (view := self._view()) else self._marked(self._tidy()).text

    def _whole(self, *, pictures: bool) -> Markup:
        return (
            view.html(None, pictures=pictures)
            if (view := self._view())
            else _TEXT.format(self._marked(self._tidy()))
        )

    def _html_body(self, limit: int) -> Markup:
        return STYLE + self._whole(pictures=True)


class Passages(PartialRows[Passage]):
    """Best first. `truncated` says that more passages match; `complete` that every file was searched."""

    _skipped_as = "Not searched"
    _cut_short = None
    _json_keys = ("version", "versions", "question", "matches")
    columns = dtypes(
        "ticker path form year section heading page start end score statement text locator",
        year="Int64",
        page="Int64",
        start="Int64",
        end="Int64",
        score="float64",
    )

    def __init__(
        self, passages: Iterable[Passage], question: str, versions: Mapping[str, str], **gaps: Any
    ) -> None:
        super().__init__(passages, **gaps)
        self.question, self.versions = question.encode(errors="replace").decode(), versions

    @property
    def ticker(self) -> str | None:
        """The company asked about. With several, see `versions`."""
        return next(iter(self.versions)) if len(self.versions) == 1 else None

    @property
    def version(self) -> str | None:
        """The version searched. With several tickers, see `versions`."""
        return self.ticker and self.versions[self.ticker]

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """Undo `to_json`. It then needs no file."""
        marker = partial(questions.matched_words, questions.read(record["question"], [], "", date.max.year))
        return cls(
            (Passage.from_json(passage, marker) for passage in record["matches"]),
            record["question"],
            record["versions"],
            skipped=map(Skipped.model_validate, record["skipped"]),
            truncated=record["truncated"],
            remarks=record["notes"],
        )

    def _title(self) -> str:
        question = shortened(" ".join(self.question[:1000].split()), 120)
        asked = (
            f"{self.ticker} at {self.version}" if self.ticker else shortened(", ".join(self.versions), 120)
        )
        return self._marked(f"{count(len(self), 'passage')} for “{question}” in {asked}")

    def _text_body(self, limit: int | None) -> str:
        return "\n".join(
            f"\n{rank}. {passage._title()}\n{passage._marked(passage._excerpt()).text}"
            for rank, passage in enumerate(self[:limit], 1)
        )

    def _html_body(self, limit: int) -> Markup:
        entry = Markup('<div style="margin:.7em 0"><div class="quiet">{}. {}</div>{}{}</div>')
        more = Markup('<details><summary class="quiet">Whole passage</summary>{}</details>')
        entries = []
        for rank, passage in enumerate(self[:limit], 1):
            excerpt = passage._excerpt()
            whole = more.format(passage._whole(pictures=False)) if excerpt != passage._tidy() else ""
            entries.append(
                entry.format(rank, passage._title(), _TEXT.format(passage._marked(excerpt)), whole)
            )
        return STYLE + Markup().join(entries)
