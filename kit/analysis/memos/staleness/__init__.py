"""Whether later filings have overtaken a verified citation: restated, superseded or dropped."""

import asyncio
from collections.abc import Mapping, Sequence

from kit.analysis.memos.claims import Claim
from kit.analysis.memos.context import ContextCheck
from kit.analysis.memos.judging import Citing
from kit.analysis.memos.sources import CitedFile
from kit.analysis.memos.staleness.later import LaterFiles, NewestVersion, NotOpened
from kit.analysis.quoting.locator import Locator
from kit.errors import KitError
from kit.progress import progress_bar


async def flag_stale(
    claims: Sequence[Claim],
    citings: Sequence[Citing],
    cited: Mapping[Locator, CitedFile],
    context: ContextCheck,
) -> set[str]:
    """Set `stale` and `newer` on the verified checks. Returns remarks on what could not be compared."""
    waiting = [citing for citing in citings if citing.check.status == "verified" and citing.check.support]
    companies: dict[tuple[int, str], NewestVersion] = {}
    later: dict[str, LaterFiles] = {}
    remarks = set()
    for locator in dict.fromkeys(file for citing in waiting for file, _ in citing.targets.values()):
        document, sources, _ = cited[locator]
        try:
            if (key := (id(sources), document.ticker)) not in companies:
                newest = await sources.inventory(document.ticker, None)
                companies[key] = NewestVersion(sources, newest, await sources.described(newest))
            later[document.locator] = await companies[key].after(document)
        except KitError as error:
            remarks.add(f"Could not compare with the newest version of {document.ticker}. {error}")
    if any(files.files for files in later.values()):
        await _judge_all(claims, waiting, later, context)
    return remarks.union(*(company.remarks for company in companies.values()))


async def _judge_all(
    claims: Sequence[Claim], citings: list[Citing], later: Mapping[str, LaterFiles], context: ContextCheck
) -> None:
    from kit.analysis.memos.staleness.deciding import StalenessJudge

    judge = StalenessJudge(claims, citings, later, context)
    with progress_bar("Comparing with later filings", total=len(citings), unit="citation") as bar:
        for citing in citings:
            while True:
                try:
                    await asyncio.to_thread(judge.decide, citing)
                    break
                except NotOpened as wanted:
                    await wanted.company.open(wanted.file)
            bar.update()
