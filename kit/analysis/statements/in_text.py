"""Finding the statements in a filing's text and tables, by their titles and by the rows that they hold."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kit.analysis.statements.names import MAIN_KINDS, PRINTED_TITLE, TITLES
from kit.documents import Text
from kit.documents.numerals import SYMBOLS
from kit.documents.tables.tidy import Tidy

MIN_CHARACTERS, MAX_CHARACTERS = 100, 6000
MIN_ROWS, MIN_PART_ROWS = 5, 3
# The merit of a titled table that has every row of its kind.
CONVINCING = 6
MAX_PERCENTAGES = 5
# A statement's further pages are looked for among so many titles and page tops, past running headers.
MAX_STOPS, PAGE_HEAD = 6, 400
# In characters: a table has a row of figures in every so many, and its captions stand within so many.
CHARACTERS_A_ROW, CAPTIONS = 200, 300

_TITLE_WORD = re.compile(
    r"S(?:tatement|TATEMENT|heet|HEET)|[Bb]alance\s+sheet|statements?\s+of"
    r"|(?:[Ii]ncome|flows?) statement|Results\s+of|Position"
)
# Looking for these first is four times as quick.
_WORD_END = re.compile("tatement|TATEMENT|heet|HEET|Results|Position")
_REVENUE = r"revenue|sales|turnover|interest income|premiums|operating expenses"
_PROFIT = r"net \(?(?:income|earnings|loss)|profit|\(loss\)"
_PER_SHARE = r"per (?:\w+ ){0,2}share|diluted|basic"
_ROWS = {
    kind: [re.compile(row) for row in rows]
    for kind, rows in {
        "income": (_REVENUE, _PROFIT, _PER_SHARE, r"before|income tax"),
        "balance": (
            r"total ?assets|net assets",
            r"cash",
            r"total ?(?:current )?liabilities",
            r"retained|deficit|reinvested|total (?:\S+ )?equity",
        ),
        "cash_flow": (
            r"operating ?activities|operations",
            r"investing",
            r"financing",
            r"depreciation|amortization",
        ),
        "comprehensive": (r"comprehensive", _PROFIT, r"translation|unrealized|hedg|pension", r"tax"),
        "equity": (r"balance", _PROFIT, r"retained|deficit|reinvested", r"stock|shares"),
    }.items()
}
_LAST_ROWS = {
    "balance": [
        re.compile(
            r"liabilities(?:,| and| &) [^\d]{0,90}(?:equity|deficit|capital|investment)\W{0,9}\d"
            r"|equity and liabilities|total (?:\S+ )?equity"
        )
    ],
    "cash_flow": [
        re.compile(
            r"\bend(?:ing)? (?:of|balance)|\bat (?:the )?(?:\w+.)?end\b|closing"
            r"|(?:equivalents|cash),? (?:at|as of) (?:\d\d )?[a-z]+ \d"
        )
    ],
}
_TWO_FIGURES = re.compile(rf"\d ?\)?\s[\s{SYMBOLS}(—\u200b]*\d")
_ONE_AMOUNT = re.compile(rf"[a-z)][\s{SYMBOLS}(]+(?:\d{{1,3}}(?:,\d{{3}})+(?![\d,]| [a-z])|\d[\d.]*[\s)]*\n)")
_NOTES_FOOTER = re.compile(r"accompanying|integral part|(?:see|refer to) (?:the )?notes")
_SECONDARY = re.compile(
    r"parent company|parent only|guarantor|consolidating|selected|summar|pro forma"
    r"|supplemental(?! (?:cash|disclos|non|schedule of non))"
    r"|reconciliation|non-gaap|as a percent|quarterly (?:financial|results|data)|previously reported"
    r"|discussion and analysis"
)
# The footer that points to the notes, or a paragraph of prose.
_CLOSING = re.compile(r"\n\W*(?:See|The|Refer)\s[^\n]{0,40}?(?i:notes)\b[^\n]*|\n(?=[^\n\t$]{400})")


class StatementPart(NamedTuple):
    kind: str
    start: int
    end: int


def find_statements(content: Text) -> list[StatementPart]:
    """The one best statement of each kind, in as many parts as it has pages. They do not overlap."""
    finder = _StatementFinder(content)
    for kind in TITLES:
        finder.find(kind)
    return [finder.found[start] for start in sorted(finder.found)]


def main_parts(parts: Sequence[StatementPart]) -> list[StatementPart]:
    """Those that may be main statements. That of comprehensive income may be the only income statement."""
    has_income = any(part.kind == "income" for part in parts)
    kinds = MAIN_KINDS if has_income else (*MAIN_KINDS, "comprehensive")
    return [part for part in parts if part.kind in kinds]


def statement_tables(
    content: Text, tables: Sequence[Tidy], parts: Sequence[StatementPart] | None = None
) -> dict[int, str]:
    """The kind of each of `tables` that is a primary statement, or a part of one, by its position.

    A statement is the first table with its rows on each of its pages, and those that supply what it lacks.
    """
    kinds: dict[int, str] = {}
    known = dict.fromkeys(_ROWS, "")
    for kind, start, end in (parts or find_statements(content)) if tables else ():
        is_first = True
        for number, table in enumerate(tables):
            if table.start < end and table.end > start and len(table.lines) >= MIN_PART_ROWS:
                rows = content.text[table.start : table.end]
                supplies = _lacking(kind, known[kind] + rows) != _lacking(kind, known[kind])
                if supplies or (is_first and known[kind]):
                    kinds.setdefault(number, kind)
                    known[kind], is_first = f"{known[kind]}{rows} ", False
    if "income" not in kinds.values():
        # A company may report its income and its other comprehensive income in one statement.
        for number, kind in kinds.items():
            rows = _plain(content.text[tables[number].start : tables[number].end])
            if kind == "comprehensive" and re.search(_PER_SHARE, rows):
                kinds[number] = "income"
    return kinds


class _StatementFinder:
    """A part of the text runs from one stop, which is a title or a page's top, to the next at most."""

    def __init__(self, content: Text) -> None:
        self._text, self._pages = content.text, content.page_edges
        self._titles = _titles(self._text)
        self._stops = sorted({*self._pages, *self._titles, len(self._text)})
        self.found: dict[int, StatementPart] = {}

    def find(self, kind: str) -> None:
        best = self._best(kind)
        if best is None or best.start in self.found:
            return
        self.found[best.start] = best
        at = bisect_left(self._stops, best.start)
        self._extend(kind, self._stops[at + 1 : at + 1 + MAX_STOPS])
        self._extend(kind, self._stops[:at][::-1][:MAX_STOPS])

    def _best(self, kind: str) -> StatementPart | None:
        text = self._text
        titled = [self._part(kind, start) for start, named in self._titles.items() if named == kind]
        merits = {part: _merit(text, part, needed=2) for part in titled}
        if max(merits.values(), default=0) < CONVINCING and kind in MAIN_KINDS:
            # A title may be an image, or come last in a PDF's reading order.
            merits |= {part: _merit(text, part, needed=4) for part in self._untitled_pages(kind)}
        if not any(merits.values()):
            # A company's first report has one column.
            merits = {part: _merit(text, part, needed=3, figures=_ONE_AMOUNT) for part in titled}
        return max(merits, key=merits.__getitem__) if any(merits.values()) else None

    def _untitled_pages(self, kind: str) -> Iterator[StatementPart]:
        for start, end in pairwise([*self._pages, len(self._text)]):
            if end - start > MIN_CHARACTERS and start not in self._titles:
                yield self._part(kind, start)

    def _extend(self, kind: str, stops: Sequence[int]) -> None:
        """Take the parts at these stops, the nearest first, for as long as they are more of the statement."""
        text = self._text
        for start in stops:
            part = self._part(kind, start)
            if start in self.found or self._titles.get(start, kind) != kind:
                return
            if _is_table(text[start : part.end], MIN_PART_ROWS):
                known = " ".join(text[one.start : one.end] for one in self.found.values() if one.kind == kind)
                if not _belongs(kind, text[start : part.end], known, titled=start in self._titles):
                    return
                self.found[start] = part
            elif part.end - start > PAGE_HEAD:
                return

    def _part(self, kind: str, start: int) -> StatementPart:
        following = self._stops[min(bisect_right(self._stops, start), len(self._stops) - 1)]
        end = min(following, start + MAX_CHARACTERS)
        closing = _CLOSING.search(self._text, min(start + CAPTIONS, end), end)
        return StatementPart(kind, start, closing.end() if closing else end)


def _lacking(kind: str, text: str) -> list[re.Pattern[str]]:
    plain = _plain(text)
    return [row for row in (*_ROWS[kind], *_LAST_ROWS.get(kind, ())) if not row.search(plain)]


def _belongs(kind: str, more: str, known: str, *, titled: bool) -> bool:
    """Whether a table next to a statement is more of it: it repeats the title, or has rows it lacked."""
    if _SECONDARY.search(more[:CAPTIONS].lower()) or more.count("%") > MAX_PERCENTAGES + known.count("%"):
        return False
    repeats_title = titled and _plain(more.partition("\n")[0]).startswith(_plain(known.partition("\n")[0]))
    return repeats_title or _lacking(kind, f"{known} {more}") != _lacking(kind, known)


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _is_table(text: str, least_rows: int = MIN_ROWS, figures: re.Pattern[str] = _TWO_FIGURES) -> bool:
    pairs = len(figures.findall(text))
    return pairs >= least_rows and pairs * CHARACTERS_A_ROW > len(text)


def _titles(text: str) -> dict[int, str]:
    """Where each line that is a statement's title starts, and its kind."""
    titles = {}
    near = (
        _TITLE_WORD.search(text, max(0, end.start() - 20), end.end() + 20) for end in _WORD_END.finditer(text)
    )
    for word in filter(None, near):
        window = max(0, word.start() - 90)
        start = max(text.rfind("\n", window, word.start()), text.rfind("\f", window, word.start())) + 1
        if window and not start:
            continue
        line = text[start : word.end() + 70].partition("\n")[0]
        lead = text[start : word.start()].split()
        if sum(part.islower() and part not in ("and", "consolidated") for part in lead) > 1:
            continue
        if not line.rstrip().endswith(".") and (title := PRINTED_TITLE.search(_plain(line))):
            titles[start] = str(title.lastgroup)
    return titles


def _merit(text: str, part: StatementPart, needed: int, figures: re.Pattern[str] = _TWO_FIGURES) -> float:
    """How much a part looks like the statement itself rather than a digest of it; 0 if not at all."""
    kind, start, end = part
    lowered = text[start:end].lower().replace("\xa0", " ")
    rows = sum(bool(row.search(lowered)) for row in _ROWS[kind])
    if rows < needed or not _is_table(lowered, figures=figures):
        return 0
    title = lowered[:120].partition("\n")[0]
    merit = (
        rows
        + ("consolidated" in title)
        + 1.5 * ("statement" in title or "sheet" in title)
        + 2 * bool(_NOTES_FOOTER.search(lowered[:200] + lowered[-400:]))
        - 3 * bool(_SECONDARY.search(text[max(0, start - 60) : start].lower() + lowered[:CAPTIONS]))
        - 2 * (lowered.count("%") > MAX_PERCENTAGES)
    )
    return max(merit, 0.1)
