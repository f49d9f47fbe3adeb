"""Running a query over several companies' files."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from kit.analysis.long_rows import RowsOnDemand
from kit.analysis.portfolio import CompanyFiles, skipped_in, skipped_ticker
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.screening.counts import TickerCounts, YearCount
from kit.analysis.screening.hits import FileHits
from kit.analysis.screening.matching import FileMatcher
from kit.analysis.screening.query import QueryWords, ScreenQuery, parse_query
from kit.analysis.screening.results import Screen
from kit.analysis.screening.word_index import prepare_indexes, word_index
from kit.analysis.section_filter import lacks_section, ranges_named, section_name
from kit.errors import InputError, IntegrityError, NotFoundError, UnreadableError
from kit.progress import progress_bar
from kit.stopping import stop_if_turn_is_over
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

# Reading the hits of more files than this does not push other texts out of memory.
TEXTS_KEPT = 50


class _FileWithHits(NamedTuple):
    inventory: Inventory
    file: File
    within: list[tuple[int, int]] | None
    hits: int


def checked_screen(query: str, section: str | int | None, limit: int | None) -> ScreenQuery:
    """The query as it is read. Raises InputError, so call it before any slow work."""
    section_name(section)
    if limit is not None and not (hasattr(limit, "__index__") and limit >= 0):
        raise InputError(f"limit is {limit!r}. Give a whole number, or leave it out for every hit.")
    return parse_query(query)


def screen_files(
    store: Store,
    companies: Sequence[CompanyFiles],
    query: str,
    *,
    section: str | int | None = None,
    limit: int | None = None,
    failed: Iterable[Skipped] = (),
    remarks: Iterable[str] = (),
) -> Screen:
    """Count every hit now. Each is made when it is read, so the store must stay.

    `failed` names the tickers that could not be had.
    """
    run = _ScreenRun(store, checked_screen(query, section, limit), section_name(section), list(failed))
    counts = [TickerCounts(entry.path, {}) for entry in run.skipped]
    prepare_indexes(store, (file for company in companies for file in company.files))
    with progress_bar(
        "Screening", total=sum(len(company.files) for company in companies), unit="file"
    ) as bar:

        def next_file() -> None:
            stop_if_turn_is_over()
            bar.update()

        counts[:0] = [run.company(company, next_file) for company in companies]
    if run.section and companies and not run.has_section:
        raise NotFoundError(lacks_section(run.section))
    hits = RowsOnDemand((found.hits for found in run.found), partial(_file_hits, store, run.query, run.found))
    return Screen(
        hits[:limit],
        str(run.query),
        run.section,
        {company.inventory.ticker: company.inventory.version for company in companies},
        counts,
        skipped=run.skipped,
        truncated=limit is not None and len(hits) > limit,
        remarks=[*([] if hits else _if_nothing_matches(run.query, query)), *remarks],
    )


class _ScreenRun:
    def __init__(self, store: Store, query: ScreenQuery, section: str | None, skipped: list[Skipped]) -> None:
        self._store, self.query, self.section, self.skipped = store, query, section, skipped
        self.found: list[_FileWithHits] = []
        self.has_section = False

    def company(self, company: CompanyFiles, next_file: Callable[[], None]) -> TickerCounts:
        inventory, files, unjudged = company
        ticker = inventory.ticker
        counts = TickerCounts(ticker, {})
        self.skipped += [skipped_in(ticker, entry.path, entry.reason) for entry in unjudged]
        for file in sorted(files, key=_recency, reverse=True):
            next_file()
            try:
                numbers, gap = self._file(inventory, file)
            except (UnreadableError, NotFoundError, IntegrityError) as error:
                numbers, gap = None, str(error)
            if gap:
                self.skipped.append(skipped_in(ticker, file.path, gap))
            if numbers or gap:
                hits, words = numbers or (0, 0)
                counts._add(YearCount(file.fiscal_year, hits, words, 1 if numbers else 0, not gap))
        if self.section and not counts.years:
            self.skipped.append(skipped_ticker(ticker, lacks_section(self.section)))
        return counts

    def _file(self, inventory: Inventory, file: File) -> tuple[tuple[int, int] | None, str | None]:
        """Its hits and words, if any of it is to be screened, and what of it could not be."""
        within, doubt = None, None
        if self.section:
            within, doubt = ranges_named(self._store, file, self.section)
            if not within:
                return None, doubt
            self.has_section = True
        matcher = FileMatcher(word_index(self._store, file), within)
        if hits := matcher.count(self.query):
            self.found.append(_FileWithHits(inventory, file, within, hits))
        return (hits, matcher.words()), doubt or matcher.index.unread


def _recency(file: File) -> tuple[int, str]:
    return file.fiscal_year or 0, file.period_end or file.filed or ""


def _file_hits(store: Store, query: ScreenQuery, found: Sequence[_FileWithHits], number: int) -> FileHits:
    inventory, file, within, _ = found[number]
    document = PinnedText(store, inventory, file, keep=number < TEXTS_KEPT)
    return FileHits(document, file, FileMatcher(word_index(store, file), within), query)


def _if_nothing_matches(query: ScreenQuery, typed: str) -> list[str]:
    if not (isinstance(query, QueryWords) and " " in query.typed) or re.search('["“”]', typed):
        return []
    return [
        "Words side by side are one phrase. To find them apart, put AND, OR or NEAR between, in capitals."
    ]
