"""EDGAR's lists of what a company has filed."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import quote

from kit.errors import KitError, ServerError
from kit.sources.as_filed import ARCHIVE
from kit.sources.fetcher import Fetcher
from kit.sources.source import Visit

# Results of operations were item 12 until August 2004.
_EARNINGS_ITEMS = {"2.02", "12"}
# These forms may be only a cover, with the financial statements in an exhibit of one of these numbers.
_REPORT_EXHIBITS = {"10-K": {"13"}, "20-F": {"15", "99"}, "40-F": {"99"}, "6-K": {"99"}}
_ANNUAL_FORMS = ("10-K", "20-F", "40-F")
_SUCCESSION_FORMS = ("8-K12B", "8-K12G3", "8-K15D5")
_XBRL_BEGAN, _ALL_XBRL_INLINE = "2009", "2022"


@dataclass(frozen=True, order=True)
class ListedFiling:
    filed: str
    accepted: str
    accession: str
    cik: int
    form: str
    period_end: str | None
    document: str
    reports_earnings: bool
    has_separate_xbrl: bool

    @property
    def results_exhibits(self) -> set[str]:
        """The numbers of the exhibits that may hold its results."""
        return {"99"} if self.reports_earnings else _REPORT_EXHIBITS.get(self.form[:4].rstrip("/"), set())

    @property
    def is_periodic(self) -> bool:
        return self.form.startswith((*_ANNUAL_FORMS, "10-Q"))

    @property
    def is_old(self) -> bool:
        """EDGAR's lists name documents of some old filings that it holds only as one text file."""
        return self.filed < _XBRL_BEGAN

    @property
    def references(self) -> list[str]:
        """Where its main document is, and then where else to look."""
        whole = [f"{ARCHIVE}{self.cik}/{self.accession}.txt", self.reference(f"{self.accession}.txt")]
        if not self.document:
            return whole
        return [self.reference(self.document), *(whole if self.is_old else [])]

    def reference(self, name: str) -> str:
        return f"{ARCHIVE}{self.cik}/{self.accession.replace('-', '')}/{quote(name, safe='')}"


async def list_filings(
    data: Fetcher, visit: Visit, ciks: Sequence[int], years: int, wants: Callable[[str], bool]
) -> tuple[str, list[ListedFiling]]:
    """The first day covered, and the wanted filings since, oldest first. A joint one comes once a filer."""

    def matters(form: str) -> bool:
        return wants(form) or form.startswith((*_ANNUAL_FORMS, *_SUCCESSION_FORMS))

    with understood("list of filings"):
        indexes = {
            cik: json.loads(await data.read(f"/submissions/CIK{cik:010}.json"))["filings"] for cik in ciks
        }
        filings = {f for cik, index in indexes.items() for f in _rows(cik, index["recent"], matters)}
        # Years count back from the latest filing, for delisted companies.
        latest = max((f.filed for f in filings if wants(f.form)), default=None) or max(
            (day for index in indexes.values() for day in index["recent"]["filingDate"]),
            default=date.today().isoformat(),
        )
        since = f"{int(latest[:4]) - years}-01-01"
        pages = [(cik, page) for cik, index in indexes.items() for page in index.get("files", ())]
        for cik, page in pages:
            if page["filingTo"] >= since:
                try:
                    columns = json.loads(await data.read(f"/submissions/{quote(page['name'], safe='')}"))
                    filings.update(_rows(cik, columns, matters))
                except KitError as error:
                    visit.failures[f"filings up to {page['filingTo']}"] = str(error)
        goes_further_back = any(page["filingTo"] < since for _, page in pages)
    if not goes_further_back and (gap := _predecessor_gap(sorted(filings), since, visit.ticker, ciks)):
        visit.gaps.append(gap)
    return since, sorted(f for f in filings if f.filed >= since and wants(f.form))


def _predecessor_gap(filings: list[ListedFiling], since: str, ticker: str, ciks: Sequence[int]) -> str | None:
    """A company that keeps its CIK may file the same notice, but has annual reports before it."""
    first = next((f for f in filings if f.form.startswith((*_ANNUAL_FORMS, *_SUCCESSION_FORMS))), None)
    if first is None or not first.form.startswith(_SUCCESSION_FORMS) or first.filed <= since:
        return None
    years = ", ".join(map(str, range(int(since[:4]), int(first.filed[:4]) + 1)))
    return (
        f"{ticker} is a successor issuer ({first.form} of {first.filed}), so its predecessor's filings "
        f"before that day are missing: {years}. That notice names the predecessor. Find its CIK on EDGAR, "
        f"add it in sources.toml as ciks.{ticker} = [{', '.join(map(str, ciks))}, ITS_CIK], and gather again."
    )


def _rows(cik: int, columns: dict[str, list[Any]], wants: Callable[[str], bool]) -> Iterator[ListedFiling]:
    wanted = set(filter(wants, set(columns["form"])))
    for position, form in enumerate(columns["form"]):
        if form not in wanted:
            continue
        row = {name: column[position] for name, column in columns.items()}
        if not re.fullmatch(r"\d{10}-\d\d-\d{6}", row["accessionNumber"]):
            raise ValueError
        filed = date.fromisoformat(row["filingDate"]).isoformat()
        yield ListedFiling(
            filed=filed,
            accepted=row.get("acceptanceDateTime") or "",
            accession=row["accessionNumber"],
            cik=cik,
            form=form,
            period_end=row.get("reportDate") or None,
            # A folder before the name asks for SEC's rendering, not for what was filed.
            document=(row["primaryDocument"] or "").rpartition("/")[2],
            reports_earnings=form.startswith("8-K")
            and not _EARNINGS_ITEMS.isdisjoint((row.get("items") or "").split(",")),
            has_separate_xbrl=bool(row.get("isXBRL", _XBRL_BEGAN < filed < _ALL_XBRL_INLINE))
            and not row.get("isInlineXBRL"),
        )


@contextmanager
def understood(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ServerError(
            f"EDGAR's {what} is not in the shape that the kit knows. Gather again later, or upgrade the kit."
        ) from None
