"""SEC EDGAR: a company's filings, and the exhibits that hold its results."""

import asyncio
import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from kit.documents import decode_text
from kit.errors import KitError, ServerError
from kit.sources import sec
from kit.sources.as_filed import ARCHIVE, is_viewer
from kit.sources.edgar_lists import ListedFiling, list_filings, understood
from kit.sources.fetcher import Absent
from kit.sources.source import NothingThere, OfferedFile, Source, Visit, by_ticker, listed, provenance

FORMS = ["10-K", "10-Q", "8-K", "20-F", "DEF 14A"]
_KINDRED = {"10K": ("10K405", "10KT"), "10Q": ("10QT",), "DEF14A": ("DEFM14A", "DEFC14A", "DEFR14A")}
_EXHIBIT = re.compile(r"EX-(\d+)", re.IGNORECASE)
_DOCUMENT_SUFFIXES = (".htm", ".html", ".txt", ".pdf")
_OWN_PATH = re.compile(r"[^/]+/\d{4}-\d\d-\d\d")
_INSTANCE = "EX-101.INS"
TICKER_LIST_SECONDS = 24 * 3600

_Ciks = Annotated[list[PositiveInt], BeforeValidator(listed), Field(min_length=1)]


class Edgar(Source):
    identity: str | None = None
    url: str | None = None
    forms: Annotated[list[str], BeforeValidator(listed), Field(min_length=1)] = FORMS
    years: Annotated[int, Field(ge=0, le=100)] = 3
    exhibits: Literal["results", "all", "none"] = "results"
    ciks: Annotated[dict[str, _Ciks], BeforeValidator(by_ticker)] = {}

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
        # A listed URL may have brought a second copy of a filing. The one at this source's own path wins.
        held = sorted(visit.held.values(), key=lambda file: bool(_OWN_PATH.match(file.path)))
        self._paths = {provenance(f.source_url): f.path for f in held if not is_viewer(f.source_url)}
        self._taken = {path for source, path in self._paths.items() if source and source.startswith("/")}

    async def items(self) -> list[OfferedFile]:
        ciks = self._options.ciks.get(self._visit.ticker) or [await self._cik()]
        since, filings = await list_filings(
            self._data, self._visit, ciks, self._options.years, self._options.wants
        )
        if not filings:
            raise NothingThere(
                f"EDGAR has no {', '.join(self._options.forms)} from {self._visit.ticker} since {since}. "
                "Change `forms` or `years` in sources.toml."
            )
        # A joint filing is listed for each of its filers. A copy that is held wins.
        preferred = sorted(filings, key=lambda filing: (not self._held(filing), ciks.index(filing.cik)))
        filings = sorted({filing.accession: filing for filing in reversed(preferred)}.values())
        stems = list(self._stems(filings))
        exhibits = await asyncio.gather(*map(self._exhibits, filings, stems))
        items = []
        for filing, stem, attached in zip(filings, stems, exhibits, strict=True):
            references = [held] if (held := self._held(filing)) else filing.references
            main, *others = (self._item(filing, reference, stem) for reference in references)
            items.append(replace(main, fallbacks=tuple(others)))
            seen: Counter[str] = Counter()
            for ending, name in attached:
                seen[ending] += 1
                repeat = f"-{seen[ending]}" if seen[ending] > 1 else ""
                item = self._item(filing, filing.reference(name), stem + ending + repeat)
                # An 8-K's date of report is the day of the news, and not the period that its release covers.
                undated = {"period_end": None} if filing.form.startswith("8-K") else {}
                items.append(replace(item, details={**item.details, **undated}, may_be_absent=filing.is_old))
        return items[::-1]

    def _held(self, filing: ListedFiling) -> str | None:
        """Where the snapshot's copy of the filing came from."""
        return next((reference for reference in filing.references if reference in self._paths), None)

    def _stems(self, filings: list[ListedFiling]) -> Iterator[str]:
        """FORM/DATE for the day's first filing. A later one adds its accession number, so none ever moves."""
        taken = {path.rpartition(".")[0] for path in self._taken if not path.endswith(".xml")}
        for filing in filings:
            stem = f"{_slug(filing.form)}/{filing.filed}"
            held = self._paths[reference] if (reference := self._held(filing)) else ""
            if held.rpartition(".")[0] != stem and stem in taken:
                stem = f"{stem}-{filing.accession}"
            taken.add(stem)
            yield stem

    def _item(self, filing: ListedFiling, reference: str, stem: str) -> OfferedFile:
        suffix = PurePosixPath(reference).suffix.lower() or ".txt"
        path = self._paths.get(reference) or stem + suffix
        details = {"form": filing.form, "filed": filing.filed, "period_end": filing.period_end}
        return OfferedFile(
            path, self._site.origin + reference, partial(self._site.open, reference, path), details
        )

    async def _cik(self) -> int:
        spelling = self._visit.ticker.replace(".", "-")
        kept = self._cached("tickers") or {}
        ciks: dict[str, int] = kept["ciks"] if time.time() < kept.get("expires", 0) else {}
        if spelling not in ciks:
            with understood("list of tickers"):
                companies = json.loads(await self._site.read("/files/company_tickers.json")).values()
                ciks = {company["ticker"].upper(): int(company["cik_str"]) for company in companies}
            self._keep("tickers", {"ciks": ciks, "expires": time.time() + TICKER_LIST_SECONDS})
        if spelling not in ciks:
            raise NothingThere(
                f"EDGAR lists no company as {spelling}. If it files under another ticker, or is delisted, "
                "give its CIK under `ciks` in sources.toml."
            )
        return ciks[spelling]

    async def _exhibits(self, filing: ListedFiling, stem: str) -> list[tuple[str, str]]:
        """What each exhibit adds to the filing's path, such as -ex99.1, and its file name."""
        wanted = filing.results_exhibits | ({"99"} if self._options.exhibits == "all" else set())
        has_instance = filing.is_periodic and filing.has_separate_xbrl
        if self._options.exhibits == "none" or not (filing.document and (wanted or has_instance)):
            return []
        if self._held(filing) in filing.references[1:]:
            # The whole submission is held, with its exhibits in it.
            return []
        if (documents := self._cached(filing.accession)) is None:
            try:
                page = await self._site.read(f"{ARCHIVE}{filing.cik}/{filing.accession}-index.html")
                documents = _documents(decode_text(page))
            except KitError as error:
                # Most reports have no such exhibit, so a mirror that lacks their index pages is still of use.
                tolerable = isinstance(error, Absent) and (filing.is_old or not filing.reports_earnings)
                notes = self._visit.unchecked if tolerable else self._visit.failures
                notes[f"the exhibits of {stem}"] = str(error)
                return []
            self._keep(filing.accession, documents)
        # SEC extracts NAME_htm.xml from inline XBRL, so it holds nothing new.
        instances = [
            ("", name)
            for kind, name in documents
            if filing.is_periodic and kind.upper() == _INSTANCE and re.search(r"(?i)(?<!_htm)\.xml$", name)
        ]
        return instances + [
            ("-" + _slug(kind).lower().replace("ex-", "ex"), name)
            for kind, name in documents
            if (exhibit := _EXHIBIT.match(kind))
            and exhibit[1] in wanted
            and name.lower().endswith(_DOCUMENT_SUFFIXES)
            and name != filing.document
        ]

    def _cached(self, name: str) -> Any:
        data = None if self._visit.force else self._visit.store.disposable.read(self._cache / f"{name}.json")
        return json.loads(data) if data else None

    def _keep(self, name: str, value: object) -> None:
        self._visit.store.disposable.write(self._cache / f"{name}.json", json.dumps(value).encode())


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
