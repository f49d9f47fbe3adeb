"""Checking a memo against its pinned bytes. Every way of verifying comes here."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from kit.analysis.figures.places import FileFigures
from kit.analysis.memos.check import Check
from kit.analysis.memos.context import ContextCheck
from kit.analysis.memos.expanding import expand
from kit.analysis.memos.judging import Citing, Judge
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.quotes import has_gone
from kit.analysis.memos.sources import CitedFile, Sources
from kit.analysis.memos.staleness import flag_stale
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import Locator, fragment, one_line
from kit.errors import KitError
from kit.progress import with_progress

FILES_AT_ONCE = 8


@with_progress("Verifying")
async def verify(
    memo: Memo, sources: Sources, *, strict: bool = False, suggesting: bool = True, staleness: bool = True
) -> Verdict:
    """Each file is fetched, hashed and read once, however many citations point to it."""
    text, faults = await expand(memo.source, sources)
    if text != memo.source:
        memo = await asyncio.to_thread(Memo.of_notebook if memo.is_notebook else Memo, text)
    citings = await asyncio.to_thread(lambda: [Citing(link, faults) for link in memo.links])
    uses: dict[Locator, list[tuple[Citing, str]]] = defaultdict(list)
    for citing in citings:
        for label, (file, _) in citing.targets.items():
            uses[file].append((citing, label))
    run = _Run(sources)
    async with asyncio.TaskGroup() as group:
        for file in uses:
            group.create_task(run.open(file))
    cited = [pinned.document for pinned in run.pinned.values()]
    context = await asyncio.to_thread(ContextCheck.for_memo, sources, cited)
    unlinked = await asyncio.to_thread(Judge(run.files, context).judge, memo.claims, citings)
    async with asyncio.TaskGroup() as group:
        for file, pinned in run.pinned.items():
            group.create_task(run.compare_with_newest(pinned, uses[file]))
    if staleness:
        run.remarks |= await flag_stale(memo.claims, citings, run.pinned, context)
    unsourced = [n for n in unlinked if n.standing != "sourced" and not n.in_formula]
    if suggesting and unsourced:
        from kit.analysis.memos.suggestions import suggest

        run.remarks.update(await suggest(memo.claims, unsourced, sources, list(run.pinned.values())))
    return Verdict(memo, [citing.check for citing in citings], unlinked, sorted(run.remarks), strict=strict)


class _Run:
    def __init__(self, sources: Sources) -> None:
        self.remarks: set[str] = set()
        self.pinned: dict[Locator, CitedFile] = {}
        self.files: dict[Locator, FileFigures | KitError] = {}
        self._sources = sources
        self._slots = asyncio.Semaphore(FILES_AT_ONCE)

    async def open(self, file: Locator) -> None:
        async with self._slots:
            try:
                self.pinned[file] = await self._sources.pinned(file)
            except KitError as error:
                self.files[file] = error
                return
        document = self.pinned[file].document
        self.files[file] = FileFigures(document)

    async def compare_with_newest(self, pinned: CitedFile, uses: Sequence[tuple[Citing, str]]) -> None:
        if verified := [(citing.check, label) for citing, label in uses if citing.check.status == "verified"]:
            try:
                async with self._slots:
                    await _flag_gone(pinned, verified)
            except KitError as error:
                ticker = pinned.document.ticker
                self.remarks.add(f"Could not compare with the newest version of {ticker}. {error}")
        for citing, label in uses if pinned.moved and pinned.remark else ():
            check = citing.check
            if not label:
                check.found_at = pinned.document.locator + fragment(citing.targets[label][1])
            if str(pinned.remark) not in (check.reason or ""):
                check.reason = " ".join(filter(None, [pinned.remark, check.reason]))


async def _flag_gone(pinned: CitedFile, uses: Sequence[tuple[Check, str]]) -> None:
    document, sources, _ = pinned
    newest = await sources.inventory(document.ticker, None)
    same = (file for file in newest.files if file.sha256 == document.file.sha256)
    file = newest.by_path.get(document.path) or next(same, None)
    gone = [file is None] * len(uses)
    if file and file.sha256 != document.file.sha256:
        revised = await sources.document(newest, file)
        gone = await asyncio.to_thread(lambda: [has_gone(revised, _source_words(*use)) for use in uses])
    for (check, _), is_gone in zip(uses, gone, strict=True):
        check.gone = check.gone or is_gone
        if is_gone:
            what = "quote" if check.kind == "quote" else "figure"
            what = f"The {what} is no longer in this file" if file else "This file is no longer"
            check.reason = f"{what} in the newest version, {newest.version}."


def _source_words(check: Check, label: str) -> str:
    """A rounded number is not in its source as the memo writes it."""
    passage = next((given.passage for given in check.inputs if given.label == label), check.passage)
    return check.quote if check.kind == "quote" or passage is None else one_line(passage.text)
