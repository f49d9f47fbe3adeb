"""Finding a filing's primary financial statements, by their titles and by the rows that they hold."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kit.documents import Text
from kit.documents.tables.tidy import Tidy

MIN_CHARACTERS, MAX_CHARACTERS = 100, 6000
MIN_ROWS, MIN_PART_ROWS = 5, 3
# The merit of a titled table that has every row of its kind.
CONVINCING = 6
MAX_PERCENTAGES = 5
# A statement's further pages are looked for among so many titles and page tops, past running headers.
MAX_STOPS, PAGE_HEAD = 6, 400

_OF = r"statements? ?of ?(?:consolidated ?)?"
_TITLES = {
    "income": rf"{_OF}(?:net )?\(?(?:operations|income|earnings|loss|profit)|(?:income|earnings) statements?"
    r"|results of operations",
    "balance": rf"balance ?sheets?|{_OF}(?:financial ?)?(?:position|condition)|financial position",
    "cash": rf"{_OF}cash ?flows?|cash flows? statements?",
    "comprehensive": rf"{_OF}(?:other )?comprehensive|comprehensive income statements?",
    "equity": rf"{_OF}(?:changes in )?(?:common |total )?"
    r"(?:(?:stock|share)(?:holder|owner)s?.?s? ?)?\(?(?:equity|deficit)|equity statements?",
}
_TITLE = re.compile("|".join(f"(?P<{kind}>{title})" for kind, title in _TITLES.items()))
_FILLER = re.compile(r"\b(?:the|condensed|consolidated|unaudited)\b|[^\w&]")
_SHORT_NAMES = {
    **dict.fromkeys(
        ("p&l", "profit and loss", "profit and loss statement", "statement of profit or loss"), "income"
    ),
    **dict.fromkeys(("cash flow", "cash flows", "cashflow", "cashflow statement"), "cash"),
    **dict.fromkeys(("comprehensive income", "comprehensive income statement"), "comprehensive"),
    "equity statement": "equity",
}
_TITLE_WORD = re.compile(
    r"S(?:tatement|TATEMENT|heet|HEET)|[Bb]alance\s+sheet|statements?\s+of"
    r"|(?:[Ii]ncome|flows?) statement|Results\s+of|Position"
)
# Looking for these first is four times as quick.
_WORD_END = re.compile("tatement|TATEMENT|heet|HEET|Results|Position")
_REVENUE = r"revenue|sales|turnover|interest income|premiums|operating expenses"
_PROFIT = r"net \(?(?:income|earnings|loss)|profit|\(loss\)"
_ROWS = {
    kind: [re.compile(row) for row in rows]
    for kind, rows in {
        "income": (_REVENUE, _PROFIT, r"per (?:\w+ ){0,2}share|diluted|basic", r"before|income tax"),
        "balance": (
            r"total ?assets|net assets",
            r"cash",
            r"total ?(?:current )?liabilities",
            r"retained|deficit|reinvested|total (?:\S+ )?equity",
        ),
        "cash": (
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
    "cash": [
        re.compile(
            r"\bend(?:ing)? (?:of|balance)|\bat (?:the )?(?:\w+.)?end\b|closing"
            r"|(?:equivalents|cash),? (?:at|as of) (?:\d\d )?[a-z]+ \d"
        )
    ],
}
_TWO_FIGURES = re.compile(r"\d ?\)?\s[\s$€£(—\u200b]*\d")
_ONE_AMOUNT = re.compile(r"[a-z)][\s$€£(]+(?:\d{1,3}(?:,\d{3})+(?![\d,]| [a-z])|\d[\d.]*[\s)]*\n)")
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
    text, breaks = content.text, content.page_starts or content.page_breaks
    titles = _titles(text)
    stops = sorted({*breaks, *titles, len(text)})

    def part_from(start: int) -> tuple[int, int]:
        end = min(stops[min(bisect_right(stops, start), len(stops) - 1)], start + MAX_CHARACTERS)
        closing = _CLOSING.search(text, min(start + 300, end), end)
        return start, closing.end() if closing else end

    found: dict[int, StatementPart] = {}
    for kind in _TITLES:
        titled = [part_from(start) for start, named in titles.items() if named == kind]
        merits = {part: _merit(text, kind, *part, needed=2) for part in titled}
        if max(merits.values(), default=0) < CONVINCING and kind in ("income", "balance", "cash"):
            # A title may be an image, or come last in a PDF's reading order.
            pages = (start for start, end in pairwise([*breaks, len(text)]) if end - start > MIN_CHARACTERS)
            untitled = [part_from(start) for start in pages if start not in titles]
            merits |= {part: _merit(text, kind, *part, needed=4) for part in untitled}
        if not any(merits.values()):
            # A company's first report has one column.
            merits = {part: _merit(text, kind, *part, needed=3, figures=_ONE_AMOUNT) for part in titled}
        best = max(merits, key=merits.__getitem__, default=None)
        if best is None or not merits[best] or best[0] in found:
            continue
        found[best[0]] = StatementPart(kind, *best)
        for step in (1, -1):
            at = bisect_left(stops, best[0])
            for start in stops[at + step :: step][:MAX_STOPS] if at + step >= 0 else ():
                part = part_from(start)
                if start in found or titles.get(start, kind) != kind:
                    break
                if _is_table(text[slice(*part)], MIN_PART_ROWS):
                    known = " ".join(
                        text[each.start : each.end] for each in found.values() if each.kind == kind
                    )
                    if not _belongs(text, kind, part, known, titled=start in titles):
                        break
                    found[start] = StatementPart(kind, *part)
                elif part[1] - start > PAGE_HEAD:
                    break
    return [found[start] for start in sorted(found)]


def _lacking(kind: str, text: str) -> list[re.Pattern[str]]:
    plain = _plain(text)
    return [row for row in (*_ROWS[kind], *_LAST_ROWS.get(kind, ())) if not row.search(plain)]


def _belongs(text: str, kind: str, part: tuple[int, int], known: str, *, titled: bool) -> bool:
    """Whether a table next to a statement is more of it: it repeats the title, or has rows it lacked."""
    more = text[slice(*part)]
    if _SECONDARY.search(more[:300].lower()) or more.count("%") > MAX_PERCENTAGES + known.count("%"):
        return False
    repeats_title = titled and _plain(more.partition("\n")[0]).startswith(_plain(known.partition("\n")[0]))
    return repeats_title or _lacking(kind, f"{known} {more}") != _lacking(kind, known)


def statement_named(words: str) -> str | None:
    """The kind of statement that `words` ask for, if they ask for nothing else."""
    asked = " ".join(_FILLER.sub(" ", words.lower()).split())
    if asked in _SHORT_NAMES:
        return _SHORT_NAMES[asked]
    title = _TITLE.match(asked)
    return title.lastgroup if title and asked[title.end() :].strip() in ("", "income", "loss") else None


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
            if kind == "comprehensive" and _ROWS["income"][2].search(rows):
                kinds[number] = "income"
    return kinds


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _is_table(text: str, least_rows: int = MIN_ROWS, figures: re.Pattern[str] = _TWO_FIGURES) -> bool:
    pairs = len(figures.findall(text))
    return pairs >= least_rows and pairs * 200 > len(text)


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
        if not line.rstrip().endswith(".") and (title := _TITLE.search(_plain(line))):
            titles[start] = str(title.lastgroup)
    return titles


def _merit(
    text: str, kind: str, start: int, end: int, needed: int, figures: re.Pattern[str] = _TWO_FIGURES
) -> float:
    """How much a part looks like the statement itself rather than a digest of it; 0 if not at all."""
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
        - 3 * bool(_SECONDARY.search(text[max(0, start - 60) : start].lower() + lowered[:300]))
        - 2 * (lowered.count("%") > MAX_PERCENTAGES)
    )
    return max(merit, 0.1)
