"""SEC EDGAR: a company's filings, and the exhibits that hold its results."""

import asyncio
import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import BeforeValidator, Field

from kit.documents import decode_text
from kit.errors import KitError, ServerError
from kit.sources import sec
from kit.sources.fetcher import Absent
from kit.sources.source import NothingThere, OfferedFile, Source, Visit, by_ticker, listed, provenance

FORMS = ["10-K", "10-Q", "8-K", "20-F", "DEF 14A"]
_KINDRED = {"10K": ("10K405", "10KT"), "10Q": ("10QT",), "DEF14A": ("DEFM14A", "DEFC14A", "DEFR14A")}
# Results of operations were item 12 until August 2004.
_EARNINGS_ITEMS = {"2.02", "12"}
# These forms may be only a cover, with the financial statements in an exhibit of one of these numbers.
_REPORT_EXHIBITS = {"10-K": {"13"}, "20-F": {"15", "99"}, "40-F": {"99"}, "6-K": {"99"}}
_EXHIBIT = re.compile(r"EX-(\d+)", re.IGNORECASE)
_DOCUMENT_SUFFIXES = (".htm", ".html", ".txt", ".pdf")
TICKER_LIST_SECONDS = 24 * 3600


@dataclass(frozen=True, order=True)
class ListedFiling:
    filed: str
    accepted: str
    accession: str
    form: str
    period_end: str | None
    document: str
    reports_earnings: bool

    @property
    def results_exhibits(self) -> set[str]:
        """The numbers of the exhibits that may hold its results."""
        return {"99"} if self.reports_earnings else _REPORT_EXHIBITS.get(self.form[:4].rstrip("/"), set())


class Edgar(Source):
    identity: str | None = None
    url: str | None = None
    forms: Annotated[list[str], BeforeValidator(listed), Field(min_length=1)] = FORMS
    years: Annotated[int, Field(ge=0, le=100)] = 3
    exhibits: Literal["results", "all", "none"] = "results"
    ciks: Annotated[dict[str, int], BeforeValidator(by_ticker)] = {}

    async def items(self, visit: Visit) -> list[OfferedFile]:
        return await _Company(self, visit).items()

    def wants(self, form: str) -> bool:
        def plain(name: str) -> str:
            return re.sub(r"[^A-Z0-9/]", "", name.upper())

        wanted = {kin for name in map(plain, self.forms) for kin in (name, *_KINDRED.get(name, ()))}
        return plain(form) in wanted or plain(form).removesuffix("/A") in wanted


class _Company:
    def __init__(self, options: Edgar, visit: Visit) -> None:
        self._options, self._visit = options, visit
        base = sec.stand_in(options.url)
        self._site = sec.SecFetcher(visit, base or sec.SITE, options.identity)
        self._data = self._site if base else sec.SecFetcher(visit, sec.DATA_SITE, options.identity)
        self._cache = visit.store.cache / "edgar-1" / _slug(self._site.origin)
        self._paths = {provenance(file.source_url): path for path, file in visit.held.items()}
        self._taken = {path for source, path in self._paths.items() if source and source.startswith("/")}

    async def items(self) -> list[OfferedFile]:
        cik = self._options.ciks.get(self._visit.ticker) or await self._cik()
        since, filings = await self._filings(cik)
        if not filings:
            raise NothingThere(
                f"EDGAR has no {', '.join(self._options.forms)} from {self._visit.ticker} since {since}. "
                "Change `forms` or `years` in sources.toml."
            )
        stems = list(self._stems(cik, filings))
        exhibits = await asyncio.gather(*map(partial(self._exhibits, cik), filings, stems))
        items = []
        for filing, stem, attached in zip(filings, stems, exhibits, strict=True):
            items.append(self._item(cik, filing, filing.document, stem))
            seen: Counter[str] = Counter()
            for kind, name in attached:
                seen[kind] += 1
                repeat = f"-{seen[kind]}" if seen[kind] > 1 else ""
                items.append(self._item(cik, filing, name, f"{stem}-{kind}{repeat}"))
        return items[::-1]

    def _stems(self, cik: int, filings: list[ListedFiling]) -> Iterator[str]:
        """FORM/DATE for the day's first filing. A later one adds its accession number, so none ever moves."""
        taken = {path.rpartition(".")[0] for path in self._taken}
        for filing in filings:
            stem = f"{_slug(filing.form)}/{filing.filed}"
            held = self._paths.get(_reference(cik, filing, filing.document), "").rpartition(".")[0]
            if held != stem and stem in taken:
                stem = f"{stem}-{filing.accession}"
            taken.add(stem)
            yield stem

    def _item(self, cik: int, filing: ListedFiling, name: str, stem: str) -> OfferedFile:
        reference = _reference(cik, filing, name)
        suffix = PurePosixPath(reference).suffix.lower() or ".txt"
        path = self._paths.get(reference) or stem + suffix
        details = {"form": filing.form, "filed": filing.filed, "period_end": filing.period_end}
        return OfferedFile(
            path, self._site.origin + reference, partial(self._site.open, reference, path), details
        )

    async def _cik(self) -> int:
        spelling = self._visit.ticker.replace(".", "-")
        ciks: dict[str, int] = self._cached("tickers", TICKER_LIST_SECONDS) or {}
        if spelling not in ciks:
            with _understood("list of tickers"):
                companies = json.loads(await self._site.read("/files/company_tickers.json")).values()
                ciks = {company["ticker"].upper(): int(company["cik_str"]) for company in companies}
            self._keep("tickers", ciks)
        if spelling not in ciks:
            raise NothingThere(
                f"EDGAR lists no company as {spelling}. If it files under another ticker, or is delisted, "
                "give its CIK under `ciks` in sources.toml."
            )
        return ciks[spelling]

    async def _filings(self, cik: int) -> tuple[str, list[ListedFiling]]:
        """The wanted filings, oldest first. Years count back from the latest one, for delisted companies."""
        with _understood("list of filings"):
            index = json.loads(await self._data.read(f"/submissions/CIK{cik:010}.json"))["filings"]
            filings = set(self._wanted(index["recent"]))
            latest = max((f.filed for f in filings), default=None) or max(
                index["recent"]["filingDate"], default=date.today().isoformat()
            )
            since = f"{int(latest[:4]) - self._options.years}-01-01"
            for page in index.get("files", ()):
                if page["filingTo"] >= since:
                    reference = f"/submissions/{quote(page['name'], safe='')}"
                    try:
                        filings.update(self._wanted(json.loads(await self._data.read(reference))))
                    except KitError as error:
                        self._visit.failures[f"filings up to {page['filingTo']}"] = str(error)
        return since, sorted({f.accession: f for f in sorted(filings) if f.filed >= since}.values())

    def _wanted(self, columns: dict[str, list[Any]]) -> Iterator[ListedFiling]:
        wanted = {form for form in set(columns["form"]) if self._options.wants(form)}
        for position, form in enumerate(columns["form"]):
            if form not in wanted:
                continue
            row = {name: column[position] for name, column in columns.items()}
            if not re.fullmatch(r"\d{10}-\d\d-\d{6}", row["accessionNumber"]):
                raise ValueError
            yield ListedFiling(
                filed=date.fromisoformat(row["filingDate"]).isoformat(),
                accepted=row.get("acceptanceDateTime") or "",
                accession=row["accessionNumber"],
                form=form,
                period_end=row.get("reportDate") or None,
                # A folder before the name asks for SEC's rendering, not for what was filed.
                document=(row["primaryDocument"] or "").rpartition("/")[2],
                reports_earnings=form.startswith("8-K")
                and not _EARNINGS_ITEMS.isdisjoint((row.get("items") or "").split(",")),
            )

    async def _exhibits(self, cik: int, filing: ListedFiling, stem: str) -> list[tuple[str, str]]:
        """Each exhibit's kind, such as ex99.1, and file name."""
        wanted = filing.results_exhibits | ({"99"} if self._options.exhibits == "all" else set())
        if self._options.exhibits == "none" or not (filing.document and wanted):
            return []
        if (documents := self._cached(filing.accession)) is None:
            try:
                page = await self._site.read(f"/Archives/edgar/data/{cik}/{filing.accession}-index.html")
                documents = _documents(decode_text(page))
            except KitError as error:
                # Most reports have no such exhibit, so a mirror that lacks their index pages is still of use.
                tolerable = isinstance(error, Absent) and not filing.reports_earnings
                notes = self._visit.unchecked if tolerable else self._visit.failures
                notes[f"the exhibits of {stem}"] = str(error)
                return []
            self._keep(filing.accession, documents)
        return [
            (_slug(kind).lower().replace("ex-", "ex"), name)
            for kind, name in documents
            if (exhibit := _EXHIBIT.match(kind))
            and exhibit[1] in wanted
            and name.lower().endswith(_DOCUMENT_SUFFIXES)
            and name != filing.document
        ]

    def _cached(self, name: str, seconds: float = float("inf")) -> Any:
        file = self._cache / f"{name}.json"
        with suppress(OSError, ValueError):
            if not self._visit.force and time.time() - file.stat().st_mtime < seconds:
                return json.loads(self._visit.store.disposable.read(file) or b"")
        return None

    def _keep(self, name: str, value: object) -> None:
        self._visit.store.disposable.write(self._cache / f"{name}.json", json.dumps(value).encode())


def _reference(cik: int, filing: ListedFiling, name: str) -> str:
    # Until 2000 a filing was one text file, with no documents of its own.
    file = (
        f"{filing.accession.replace('-', '')}/{quote(name, safe='')}" if name else f"{filing.accession}.txt"
    )
    return f"/Archives/edgar/data/{cik}/{file}"


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", text).strip("-.")


def _documents(index_page: str) -> list[tuple[str, str]]:
    """The type and file name of each document on a filing's index page."""
    from turbohtml import parse

    documents = []
    for row in parse(index_page).select("tr"):
        cells = row.select("td")
        if len(cells) >= 4 and (link := cells[2].select_one("a[href]")):
            documents.append((cells[3].text.strip(), str(link.attrs["href"]).rpartition("/")[2]))
    if not documents:
        raise ServerError("EDGAR's index page for the filing lists no documents. Gather again later.")
    return documents


@contextmanager
def _understood(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ServerError(
            f"EDGAR's {what} is not in the shape that the kit knows. Gather again later, or upgrade the kit."
        ) from None
