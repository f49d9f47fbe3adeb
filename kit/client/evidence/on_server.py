"""Screens, retrieval and comparisons on a team's server, which spares the client every download.

Each method gives None where the client has to do the work itself.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any

from kit import analysis
from kit.analysis.filings.choosing import FileFilter
from kit.client.download.fetch import newer_version
from kit.client.evidence.mirror import Mirror
from kit.client.transport.loop import gather
from kit.errors import ServerError, ServerTimeoutError
from kit.progress import progress_bar
from kit.wire.portfolio import (
    FIRST_WAIT_SECONDS,
    HITS_A_CALL,
    LONGEST_WAIT_SECONDS,
    ROWS_A_CALL,
    TOOL,
    Computed,
    Job,
)

MOST_HITS = 50_000
MOST_TURNS = 200
CALLS_AT_ONCE = 4


class OnServer:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror

    async def holdings(self) -> list[tuple[str, str, int, int]] | None:
        """Each ticker, with its current version and that version's files and bytes."""
        reply = await self._ask("holdings", None) if await self._is_offered() else None
        return [tuple(row) for row in reply.result] if reply else None

    async def screen(
        self,
        tickers: Sequence[str] | None,
        path: str | None,
        wanted: FileFilter,
        query: str,
        limit: int | None,
        section: str | None,
    ) -> "analysis.Screen | None":
        asked = _options(path, wanted, query, section)
        if (names := await self._pinned(tickers)) is None or not (
            first := await self._ask("screen", names, locked=True, **asked)
        ):
            return None
        record = first.result
        calls = _pages(record, MOST_HITS if limit is None else limit)
        with progress_bar("Listing hits", total=sum(size for *_, size in calls), unit="hit") as bar:

            async def page(names: list[str], start: int, size: int) -> list[Any]:
                reply = await self._ask("screen", names, start=start, limit=size, **asked)
                if reply is None:
                    raise ServerError("The server declined a screen that it had begun. Run it again.")
                bar.update(size)
                return list(reply.result["matches"])

            hits = list(chain(*await gather(*(page(*call) for call in calls), limit=CALLS_AT_ONCE)))
        found = analysis.Screen.from_json(
            record | {"matches": hits, "truncated": len(hits) < record["total"]}
        )
        if limit is None and found.truncated:
            found.remarks.append(f"A server lists {MOST_HITS:,} hits by default. For more, give a limit.")
        found.remarks += await self._used(found.versions, first)
        return found

    async def retrieve(
        self,
        names: Sequence[str],
        path: str | None,
        wanted: FileFilter,
        question: str,
        limit: int | None,
        section: str | None,
    ) -> "analysis.Passages | None":
        """A name that has its own version is not looked up in the lock file, or written to it."""
        is_pinned = all("@" in name for name in names)
        pinned = names if is_pinned and await self._is_offered() else await self._pinned(names)
        asked = _options(path, wanted, question, section) | {"limit": limit, "locked": not is_pinned}
        if not pinned or not (reply := await self._ask("retrieve", pinned, **asked)):
            return None
        found = analysis.Passages.from_json(reply.result)
        found.remarks += [] if is_pinned else await self._used(found.versions, reply)
        return found

    async def compare(self, tickers: Sequence[str], **asked: Any) -> "list[analysis.ComparedCompany] | None":
        from kit.analysis.financials.carried import unpack

        if not tickers or (names := await self._pinned(tickers)) is None:
            return None
        rows: list[analysis.ComparedCompany] = []
        with progress_bar("Comparing", total=len(names), unit="ticker") as bar:
            for first in range(0, len(names), ROWS_A_CALL):
                if not (
                    reply := await self._ask(
                        "compare", names[first : first + ROWS_A_CALL], locked=True, **asked
                    )
                ):
                    return None
                rows += map(unpack, reply.result)
                bar.update(len(reply.result))
        await self._used({row.ticker: row.version for row in rows if row.version}, Computed())
        return rows

    async def _is_offered(self) -> bool:
        return await self._mirror.caller.can_hand_over(TOOL)

    async def _pinned(self, tickers: Sequence[str] | None) -> list[str] | None:
        """None too where the lock file pins one for another server, which the client's own way explains."""
        lock = self._mirror.lock
        pins, named = lock.pins(), {ticker for ticker, _ in lock.all()}
        if not await self._is_offered() or (named - pins.keys()) & set(tickers or named):
            return None
        everything = [] if tickers else ["*"]
        return [*everything, *(f"{t}@{pins[t]}" if t in pins else t for t in tickers or pins)]

    async def _used(self, versions: Mapping[str, str], reply: Computed) -> list[str]:
        """Pin what was not pinned, and return the remarks on newer versions."""
        await self._mirror.pin_first_uses(versions)
        return [newer_version(*pair) for pair in reply.newer.items() if pair[0] in versions]

    async def _ask(self, job: Job, tickers: Sequence[str] | None, **options: Any) -> Computed | None:
        seconds = FIRST_WAIT_SECONDS
        # A number that was taken from a DataFrame is NumPy's.
        options = {name: int(v) if isinstance(v, Integral) else v for name, v in options.items()}
        with progress_bar("The server is reading files", unit="turn") as bar:
            for _ in range(MOST_TURNS):
                asked = {**options, "seconds": seconds}
                reply = await self._mirror.caller.ask(Computed, TOOL, job=job, tickers=tickers, options=asked)
                if not reply.pending:
                    return None if reply.declined else reply
                seconds = min(2 * seconds, LONGEST_WAIT_SECONDS)
                bar.update()
        raise ServerTimeoutError(f"The server has not finished this {job}. Name fewer tickers, or a path.")


def _options(path: str | None, wanted: FileFilter, text: str, section: str | None) -> dict[str, Any]:
    from kit.analysis.section_filter import section_name

    return {"path": path, **vars(wanted), "text": text, "section": section_name(section)}


def _pages(record: Mapping[str, Any], room: int) -> list[tuple[list[str], int, int]]:
    """For each call that lists hits: its tickers, its first hit among theirs, and how many."""
    pages: list[tuple[list[str], int, int]] = []
    for row in record["counts"]:
        name, listed = f"{row['ticker']}@{record['versions'].get(row['ticker'])}", min(row["hits"] or 0, room)
        room -= listed
        if listed and pages and (last := pages[-1])[2] + listed <= HITS_A_CALL:
            pages[-1] = [*last[0], name], last[1], last[2] + listed
        else:
            pages += [([name], at, min(HITS_A_CALL, listed - at)) for at in range(0, listed, HITS_A_CALL)]
    return pages
