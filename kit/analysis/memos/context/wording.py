"""The words that govern one number of a memo: its sentence, or its row's label and its column's heading."""

import re
from functools import cached_property

from kit.analysis.memos.claims import Claim
from kit.analysis.memos.context import directions, governing
from kit.analysis.memos.context.governed import Governed
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD, Outline
from kit.analysis.memos.context.reading import SentenceReader
from kit.analysis.memos.context.topics import Topic
from kit.documents.fiscal import Period

_COMPARISON = re.compile(
    r"\b(?:vs|versus|peers?|rivals?|competit\w+|customers?|suppliers?|compar\w+|against)\b"
)
_OPENS_SUBJECT = re.compile(r"(?:\^|[NP:—–(|-]|\b(?:for|at|of|notes? on|memo on|update on)) (?:the )?$")
_NAMES_ROW = re.compile(r"(?i)period|(?:fiscal )?year|fy|quarter|as of|company|ticker|metric")
_FISCAL_COLUMN = re.compile("(?i)fy|fiscal(?: year)?")
_OUTLOOK = re.compile(r"\b(?:outlook|guidance|forecasts?|preview|estimates?|targets?|ahead|into|since)\b")


class Wording(Governed):
    """Adds what a table or a heading says, where the number's own words are silent."""

    def __init__(self, outline: Outline, at: int, claim: Claim, offset: int, reader: SentenceReader) -> None:
        super().__init__(outline, at)
        self.claim, self.reader = claim, reader
        self.cell = claim.cell_at(offset)

    @cached_property
    def _sentence_before(self) -> Outline:
        """Empty where what comes before is a caption."""
        lead = self.claim.lead
        is_caption = self.cell or lead.rstrip().endswith(":") or lead in self.claim.headings[-1:]
        return self.reader.outline("" if is_caption else lead)

    @cached_property
    def labels(self) -> list[Outline]:
        """In a table: the column's heading, and the cells before the row's first figure."""
        claim, cell = self.claim, self.cell
        if cell is None:
            return []
        first_link = min(link.start for link in claim.links)
        texts = [
            cell.heading,
            *(
                "FY " * bool(_FISCAL_COLUMN.fullmatch(other.heading)) + claim.text[other.start : other.end]
                for other in claim.cells
                if other.end <= first_link or _NAMES_ROW.fullmatch(other.heading)
            ),
        ]
        return [self.reader.outline(text) for text in texts if text.strip()]

    @cached_property
    def captions(self) -> list[Outline]:
        """What stands over the whole table or list, the nearest first."""
        claim = self.claim
        corner = [claim.cells[0].heading] if claim.cells else []
        lead = [claim.lead] if claim.cells or claim.lead.rstrip().endswith(":") else []
        return [
            self.reader.outline(text) for text in (*corner, *lead, *reversed(claim.headings)) if text.strip()
        ]

    @cached_property
    def _is_on_its_own(self) -> bool:
        """No comparison, and no sentence before it, may have turned away from the heading's subject."""
        before = self.outline.before(self.at, 30)
        return not governing.is_base(self.outline, self.at) and "from N " not in before

    @cached_property
    def periods(self) -> list[Period]:
        own = super().periods
        if (self.outline.places(PERIOD) and not own) or not (own or self._is_on_its_own):
            return []
        for label in self.labels if not self.outline.places(PERIOD) else ():
            if named := label.values(PERIOD):
                is_split = all(
                    bool(a.year) != bool(b.year) and _is_stated(a) and _is_stated(b)
                    for a in own
                    for b in named
                )
                own = [a.filled_from(b) for a in own for b in named] if own and is_split else own + named
        if own and all(when.year or not (when.quarter or when.months) for when in own):
            return own
        above = self._period_above()
        if above and not own and self._columns_differ_from(above[0]):
            return []
        return [when.filled_from(other) for when in own for other in above] if own and above else own or above

    def _columns_differ_from(self, above: Period) -> bool:
        """A table of years may stand under a quarter's heading, and its "Change" is then of those years."""
        headings = (self.reader.outline(cell.heading) for cell in self.claim.cells)
        dated = {
            (one.year, one.quarter) for heading in headings for one in heading.values(PERIOD) if one.year
        }
        return bool(dated) and (above.year, above.quarter) not in dated

    def _period_above(self) -> list[Period]:
        if PERIOD in self._sentence_before.words:
            return []
        if any(
            re.search(r"\b(?:prior|previous|last|ago|before|old|then)\b", label.lowered)
            for label in self.labels
        ):
            return []
        for caption in self.captions:
            if named := caption.values(PERIOD):
                # A title's date may be the memo's own, and a report on a quarter also gives the year so far.
                is_plain = len(named) == 1 and not named[0].day and not _OUTLOOK.search(caption.lowered)
                is_title = caption.text == (self.claim.headings or ("",))[0] and len(caption.words) > 3
                return named if is_plain and not is_title and NUMBER not in caption.words else []
        return []

    @cached_property
    def metrics(self) -> list[Topic]:
        if own := super().metrics:
            return own
        if not self._is_bare:
            return []
        named = [topic for label in self.labels for topic in _subject(label)]
        if named or any(METRIC in label.words for label in self.labels):
            return named
        # With a company or a period on each side, the metric is in the caption.
        is_silent = all(set(label.words) <= {COMPANY, PERIOD, "(", ")"} for label in self.labels)
        nearest = next((caption for caption in self.captions if METRIC in caption.words), None)
        return _subject(nearest) if nearest and is_silent and not self._names_ratio else []

    @cached_property
    def _names_ratio(self) -> bool:
        written = self.outline.written(self.at)
        return bool(written and written.measure)

    @cached_property
    def _is_bare(self) -> bool:
        """It has no words of its own but a period or a company."""
        return all(
            word in (NUMBER, PERIOD, COMPANY) or not word.isalpha() or word in ("up", "down")
            for word in self.outline.words
        )

    @cached_property
    def companies(self) -> list[frozenset[str]] | None:
        own = super().companies
        if own is not None or not self._is_on_its_own:
            return own
        if self._is_bare and (
            named := [tickers for label in self.labels for tickers in _companies_named(label)]
        ):
            return named
        if any(COMPANY in label.words for label in self.labels):
            return []
        lead = self._sentence_before
        if COMPANY in lead.words:
            return lead.values(COMPANY) if self._follows_on(lead) else []
        for caption in self.captions:
            if _COMPARISON.search(caption.lowered):
                return []
            if COMPANY in caption.words:
                opening = caption.before(caption.words.index(COMPANY))
                return caption.values(COMPANY) if _OPENS_SUBJECT.search(opening) else []
        return None

    def _follows_on(self, lead: Outline) -> bool:
        """ "Its revenue was…" after a sentence on one company, or "Revenue was…" after its figures."""
        opening = self.outline.words[0]
        follows = opening in ("it", "its") or (opening == METRIC and METRIC in lead.words)
        return follows and all(governing.is_owner(lead, place) for place in lead.places(COMPANY))

    @cached_property
    def change(self) -> int:
        if own := super().change:
            return own
        written = self.outline.written(self.at)
        if written and written.text.startswith("+"):
            return 1
        named = {directions.direction_of_word(word) for label in self.labels for word in label.words} - {0}
        return named.pop() if len(named) == 1 and self._is_bare and written and written.digits > 0 else 0

    @cached_property
    def sign_words(self) -> str:
        own = super().sign_words
        return (
            own if directions.polarities(own) else " ".join([own, *(label.lowered for label in self.labels)])
        )


def _is_stated(when: Period) -> bool:
    return bool(when.year or when.quarter or when.months)


def _subject(label: Outline) -> list[Topic]:
    """The metric that a label is, which "% of revenue" and "Inventory turns" only mention."""
    places = label.places(METRIC)
    if len(places) != 1 or re.search(
        r"\b(?:of|on|to|per|before|after|ex\w*|less) (?:\S+ )?$|/ $", label.before(places[0])
    ):
        return []
    ends = r"\s*$|[(,:—–NPC-]|(?:growth|change|y/y|yoy|cagr|in|for|by|was|attributable|net|usd"
    ends += r"|vs|trend|history) "
    return list(label.tokens[places[0]].values) if re.match(ends, label.after(places[0])) else []


def _companies_named(label: Outline) -> list[frozenset[str]]:
    """Not in "Sales to Apple"."""
    places = [
        at
        for at in label.places(COMPANY)
        if not re.search(r"\b(?:to|from|in|with|vs|ex\w*) $", label.before(at))
    ]
    return [tickers for at in places for tickers in label.tokens[at].values]
