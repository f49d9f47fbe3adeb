"""Work on many companies, done where their files are, for the kit's own client."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from kit.analysis.filings.choosing import FileFilter
from kit.errors import BucketError, InputError, KitError
from kit.server.tool import tool
from kit.server.workspace import Call
from kit.stopping import TurnOverError, stop_if_turn_is_over, turn_of
from kit.store.storage import overlapped
from kit.wire.portfolio import HITS_A_CALL, LONGEST_WAIT_SECONDS, Job, JobOptions

if TYPE_CHECKING:
    from kit.research.evidence import Evidence


@tool(read_only=True)
async def kit_compute(
    call: Call, job: Job, tickers: list[str] | None = None, options: dict[str, Any] | None = None
) -> dict[str, Any]:
    """For the kit's Python client only: its replies are long. Agents use the research tools."""
    from kit.analysis.memos.sources import LockedSources, Sources
    from kit.research.evidence import Evidence

    try:
        asked = JobOptions.model_validate(options or {})
    except ValidationError:
        return {"declined": True}
    if job == "holdings":
        return {"result": await asyncio.to_thread(_holdings, call)}
    sources = (LockedSources if asked.locked else Sources)(call.store, call.catalog)
    try:
        with turn_of(min(asked.seconds, LONGEST_WAIT_SECONDS)):
            reply = await _JOBS[job](Evidence(sources), tickers, asked)
    except TurnOverError:
        return {"pending": True}
    pins = dict(name.split("@", 1) for name in tickers or () if "@" in name)
    return {**reply, "newer": await asyncio.to_thread(_newer, call, pins)}


def _newer(call: Call, pins: dict[str, str]) -> dict[str, str]:
    def current(ticker: str) -> str | None:
        with suppress(KitError):
            return call.catalog.current(ticker)
        return None

    versions = zip(pins, overlapped(current, pins, remote=call.store.storage.remote), strict=True)
    return {ticker: version for ticker, version in versions if version and version != pins[ticker]}


def _holdings(call: Call) -> list[tuple[str, str, int, int]]:
    def holding(ticker: str) -> tuple[str, str, int, int] | None:
        if not (version := call.catalog.current(ticker)):
            return None
        files = call.catalog.inventory(ticker, version).files
        return ticker, version, len(files), sum(file.size for file in files)

    tickers = call.catalog.ticker_folders()
    return list(filter(None, overlapped(holding, tickers, remote=call.store.storage.remote)))


async def _screen(evidence: "Evidence", tickers: list[str] | None, asked: JobOptions) -> dict[str, Any]:
    from kit.analysis.screening.screener import screen_files

    companies = await evidence.each_chosen(tickers, asked.path, _filter(asked))

    def work() -> Any:
        found = screen_files(
            evidence.store, companies, asked.text, section=asked.section, failed=evidence.skipped
        )
        return found._only(found._rows[asked.start :][: min(asked.limit or 0, HITS_A_CALL)]).to_json()

    return {"result": await asyncio.to_thread(work)}


async def _retrieve(evidence: "Evidence", tickers: list[str] | None, asked: JobOptions) -> dict[str, Any]:
    from kit.analysis.retrieval.retriever import retrieve_files

    companies = await evidence.each_chosen(tickers, asked.path, _filter(asked))

    def work() -> Any:
        return retrieve_files(
            evidence.store, companies, asked.text, asked.limit, section=asked.section, failed=evidence.skipped
        ).to_json()

    return {"result": await asyncio.to_thread(work)}


async def _compare(evidence: "Evidence", tickers: list[str] | None, asked: JobOptions) -> dict[str, Any]:
    from kit.analysis.financials import asking, carried, vocabulary
    from kit.analysis.financials.comparison import metrics_named, not_compared

    names = await asyncio.to_thread(vocabulary.load, evidence.store.home)
    if asked.vocabulary not in (None, names.digest):
        return {"declined": True}
    if not tickers:
        raise InputError("Name at least one ticker.")
    metrics, rows = metrics_named(asked.metrics, names), []
    for name in tickers:
        stop_if_turn_is_over()
        try:
            row = await asking.comparison_row(evidence, await evidence.inventory(name), metrics, asked.period)
        except BucketError:
            raise
        except KitError as error:
            row = not_compared(name.partition("@")[0], metrics, error)
        rows.append(await asyncio.to_thread(carried.pack, row))
    return {"result": rows}


def _filter(asked: JobOptions) -> FileFilter:
    return FileFilter(asked.form, asked.year, asked.quarter)


_JOBS = {"screen": _screen, "retrieve": _retrieve, "compare": _compare}
