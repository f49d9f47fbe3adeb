"""A number in a source's sentence, as a figure."""

import re
from decimal import Decimal
from functools import cached_property

from kit.analysis.figures import units
from kit.analysis.figures.about import About
from kit.analysis.figures.figure import SourceFigure
from kit.analysis.figures.headings import sentence_period
from kit.analysis.figures.period_ends import period_ends
from kit.analysis.figures.written import Written, quantities_in
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.documents.furniture import ENDS_IN_FIGURE
from kit.documents.numerals import CURRENCIES, EXACT, SCALE_WORD

WORDS_BEFORE, WORDS_AFTER = 12, 8
LABEL_REACH = 300
FOOTNOTE_MARK = re.compile(r"(?<=[A-Za-z]{2})\(\d\)")
_CLAUSE_END = re.compile(r"[;:]|,(?!\d| \d{4})|\.\s*$|\b(?:and|or|but|while|compared|versus|vs|from|to)\b")
_PHRASE_END = re.compile(r"[;:]|,(?!\d| \d{4})|\.\s*$")
_LISTED_AFTER = re.compile(r"(?:,|,?\s+(?:and|or))\s+\W?\d")
_LISTED_BEFORE = re.compile(rf"(?:[\d%]|{SCALE_WORD})(?:,|,?\s+(?:and|or))\s+\Z")
_AFTER_NUMBER = re.compile(r"\d[.,]\d+%? +\Z")
_LAST_JOINT = re.compile(r".*(?=\b(?:and|or|but|while|compared|versus|vs|from|to)\b)", re.S)
_PER_SHARE = re.compile(r"\s*(?:per|a|/)\s*(?:\w+\s+){0,3}(?:share|ADS)\b")
_SHARES = re.compile(r"\s+(?:(?:common|ordinary|diluted|basic|preferred|treasury)\s+)*shares\b")
_NAMES_PER_SHARE = re.compile(r"\bper\s+(?:\w+\s+){0,2}share\b|\bEPS\b", re.I)


class SentenceFigure(SourceFigure):
    """Its label quotes its own clause. It has a period only if its sentence states just one."""

    def __init__(self, document: PinnedText, sentence: tuple[int, int], number: Written) -> None:
        self._document, self._sentence, self.written = document, sentence, number

    @property
    def value(self) -> Decimal:
        """Exact and fully scaled, so 12% is 0.12."""
        return self.printed.scaleb(self.written.power, EXACT)

    @property
    def printed(self) -> Decimal:
        """Unscaled. Brackets around an amount with its scale are an aside, unless it is in a row."""
        number = self.written
        is_aside = number.may_be_aside and number.scale and not self._in_columns
        return number.digits.copy_abs() if is_aside else number.digits

    @property
    def scale_known(self) -> bool:
        """A bare number among others, in a row that was not read as a table, may be in thousands."""
        return bool(self.written.scale or self.written.measure) or not self._in_columns

    @cached_property
    def _in_columns(self) -> bool:
        text = self._document.text[slice(*self._sentence)]
        return bool("\t" in text or ENDS_IN_FIGURE.search(text[-60:]))

    @property
    def span(self) -> tuple[int, int]:
        """Its place in the document's text."""
        return self.written.start, self.written.end

    @property
    def _pinned(self) -> PinnedText:
        return self._document

    @property
    def path(self) -> str:
        """The file that has the sentence."""
        return self._document.path

    @cached_property
    def citation(self) -> Citation:
        """The number as printed, and its place."""
        return citation_at(self._document, *self.span)

    @cached_property
    def _about(self) -> About:  # type: ignore[override]
        text, (first, last) = self._document.text, self._sentence
        before, after = text[first : self.written.start], text[self.written.end : last]
        period = sentence_period(period_ends(self._document.content), text[first:last])
        start, end = (day.isoformat() if day else None for day in (period.start, period.end))
        # In a list, the nearest words may be those of another number.
        is_listed = "respectively" in after and (_LISTED_AFTER.match(after) or _LISTED_BEFORE.search(before))
        label = "" if is_listed else self._own_words()
        unit = self._unit(before, after)
        return About(unit, start, end, self._document.ticker, label, is_percentage=self.written.is_percentage)

    def _own_words(self) -> str:
        """In quotes, with "…" for the number. Those that go with the number before or after are left out."""
        text, (first, last), number = self._document.text, self._sentence, self.written
        first, last = max(first, number.start - LABEL_REACH), min(last, number.end + LABEL_REACH)
        is_row = self._in_columns or bool(_AFTER_NUMBER.search(text, first, number.start))
        if is_row:
            first = max(first, text.rfind("\n", 0, number.start) + 1)
        others = [n for n in quantities_in(text, first, last) if not FOOTNOTE_MARK.match(text, n.start)]
        earlier = [other for other in others if other.end <= number.start]
        later = [other for other in others if other.start >= number.end]
        if is_row and (earlier or later):
            # It is a row, whose label stands before its first number.
            return " ".join(text[first : (earlier or [number])[0].start].split()[-WORDS_BEFORE:])
        if earlier:
            joint = _CLAUSE_END.search(text, earlier[-1].end, number.start)
            first = joint.start() if joint else number.start
        if end := _PHRASE_END.search(text, number.end, later[0].start if later else last):
            last = end.start()
        elif later:
            own = _LAST_JOINT.match(text, number.end, later[0].start)
            last = own.end() if own else number.end
        before = text[first : number.start].lstrip(",;: ").split()[-WORDS_BEFORE:]
        words = [*before, "…", *text[number.end : last].split()[:WORDS_AFTER]]
        return f"“{' '.join(words)}”" if any(len(word) > len("from") for word in words) else ""

    def _unit(self, before: str, after: str) -> str:
        number = self.written
        if number.measure and number.measure != "cents":
            return units.PURE
        if not (number.currency or number.measure):
            return units.SHARES if _SHARES.match(after) else ""
        currency = CURRENCIES.get(number.currency, number.currency)
        if number.currency in ("$", ""):
            currency = units.dollar_of(self._document.content)
        is_per_share = _PER_SHARE.match(after) or (not number.scale and _NAMES_PER_SHARE.search(before))
        return f"{currency}/shares" if is_per_share else currency


def sentence_figures(document: PinnedText, start: int, end: int) -> list[SentenceFigure]:
    return [SentenceFigure(document, (start, end), n) for n in quantities_in(document.text, start, end)]
