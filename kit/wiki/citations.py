"""How the citations of pages and edges stand. The memo checker decides, and loads only if there are any."""

from __future__ import annotations

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from kit.display import count
from kit.errors import KitError
from kit.progress import progress_bar

if TYPE_CHECKING:
    from kit.analysis.memos.check import Check
    from kit.analysis.memos.sources import Sources
    from kit.analysis.memos.uncited import Uncited
    from kit.analysis.memos.verdict import Verdict

CITATIONS_AT_ONCE = 200
NOT_A_CITATION = "It is not a link to evidence, so it cannot be checked. Write [quote](locator)."
_MAY_CITE = re.compile(r"evidence(?::\S|[/\\]{2})|evidence: ?/|calc:|\bev:\S|\?sha256=", re.IGNORECASE)


class CitationStanding(NamedTuple):
    """`status` is a check's, or `unsupported`, `unchecked` for what is no link, or `uncited` for nothing."""

    status: str = "uncited"
    reason: str | None = None
    stale: str | None = None
    newer: str | None = None
    """The citation of what a later filing says."""

    @classmethod
    def of(cls, checks: Sequence[Check], unsupported: Sequence[Uncited] = ()) -> CitationStanding:
        """The worst of some checks."""
        if not checks:
            return cls("unchecked", NOT_A_CITATION)
        if failed := [check for check in checks if check.status != "verified"]:
            worst = min(failed, key=lambda check: check.status == "unavailable")
            return cls(worst.status, worst.reason)
        if unsupported:
            return cls("unsupported", unsupported[0].reason)
        for check in checks:
            if check.stale and check.newer:
                return cls("verified", check.newer.note, check.stale, check.newer.markdown or None)
        gone = next((check for check in checks if check.gone), None)
        return cls("verified", gone.reason, "dropped") if gone else cls("verified")

    @property
    def fails(self) -> bool:
        return self.status not in ("verified", "uncited")


class PageCitation(NamedTuple):
    where: str
    citation: str
    standing: CitationStanding

    def to_json(self) -> dict[str, Any]:
        return {"where": self.where, "citation": self.citation, **self.standing._asdict()}


class CheckedPage(NamedTuple):
    edges: list[CitationStanding]
    verdict: Verdict | None
    """Of the thesis, drivers and body, if they have citations."""
    citations: list[PageCitation]

    @property
    def warning(self) -> str | None:
        failed = [cited.where for cited in self.citations if cited.standing.fails]
        if not failed:
            return None
        places = "; ".join(failed[:5]) + ("; and others" if failed[5:] else "")
        return f"{len(failed):,} of {count(len(self.citations), 'citation')} did not verify: {places}."

    def to_json(self) -> dict[str, Any]:
        """What a write's reply adds."""
        return {
            "citations_ok": self.warning is None,
            "failed_citations": [cited.to_json() for cited in self.citations if cited.standing.fails],
            "stale_citations": [cited.to_json() for cited in self.citations if cited.standing.stale],
            **({"warning": f"The page is saved, but {self.warning}"} if self.warning else {}),
        }


def may_cite(text: str) -> bool:
    """False only where the checker would find no citation, sound or broken."""
    return bool(_MAY_CITE.search(text))


async def check_page(
    thesis: str | None,
    drivers: Sequence[str],
    body: str | None,
    edges: Sequence[tuple[str, str | None]],
    sources: Callable[[], Sources],
) -> CheckedPage:
    """Each of `edges` is a company and its citation."""
    standings = await check_citations([citation for _, citation in edges], sources)
    citations = [
        PageCitation(f"the edge to {company}", citation, standings[citation])
        for company, citation in edges
        if citation
    ]
    parts = [
        (f"**Thesis.** {thesis}" if thesis else "", "thesis, "),
        ("**Drivers**" if drivers else "", ""),
        ("".join(f"- {' '.join(driver.split())}\n" for driver in drivers), "drivers, "),
        (body or "", "body, "),
    ]
    verdict = None
    if any(may_cite(text) for text, _ in parts):
        try:
            verdict = await _verify(parts, sources())
            citations += _in_prose(verdict)
        except KitError as error:
            citations.append(PageCitation("the page's text", "", CitationStanding("unavailable", str(error))))
    of_edges = [standings[citation] for _, citation in edges]
    return CheckedPage(of_edges, verdict if verdict is not None and len(verdict) else None, citations)


async def check_citations(
    citations: Iterable[str | None], sources: Callable[[], Sources]
) -> dict[str | None, CitationStanding]:
    """Each is judged alone, but a file is read once for many."""
    standings = {text: CitationStanding.of([]) if text else CitationStanding() for text in citations}
    links = [text for text in standings if text and may_cite(text)]
    if not links:
        return standings
    shared = sources()
    with progress_bar("Checking citations", total=len(links), unit="citation") as bar:
        for start in range(0, len(links), CITATIONS_AT_ONCE):
            batch = links[start : start + CITATIONS_AT_ONCE]
            standings.update(zip(batch, await _each_alone(batch, shared), strict=True))
            bar.update(len(batch))
    return standings


async def _each_alone(citations: Sequence[str], sources: Sources) -> list[CitationStanding]:
    # The empty heading keeps one citation from being read as the context of the next.
    parts = [(f"#\n{' '.join(text.split())}", f"{number}, ") for number, text in enumerate(citations)]
    try:
        verdict = await _verify(parts, sources)
    except KitError as error:
        return [CitationStanding("unavailable", str(error))] * len(citations)
    checks, numbers = defaultdict(list), defaultdict(list)
    for check in verdict:
        checks[int(check.where.partition(",")[0])].append(check)
    for number in verdict.unsupported:
        numbers[int(number.where.partition(",")[0])].append(number)
    return [CitationStanding.of(checks[at], numbers[at]) for at in range(len(citations))]


async def _verify(parts: Sequence[tuple[str, str]], sources: Sources) -> Verdict:
    from kit.analysis.memos import checking
    from kit.analysis.memos.expanding import expand
    from kit.analysis.memos.memo import Memo

    # The checker expands short locators in a memo's source, which one made of parts does not have.
    parts = [((await expand(text, sources)).text, place) for text, place in parts]
    return await checking.verify(await asyncio.to_thread(Memo.of_parts, parts), sources)


def _in_prose(verdict: Verdict) -> list[PageCitation]:
    from kit.analysis.quoting.locator import markdown_link

    beside = [
        PageCitation(n.where, n.figure, CitationStanding("unsupported", n.reason))
        for n in verdict.unsupported
    ]
    links = (
        PageCitation(c.where, markdown_link(c.quote, c.locator), CitationStanding.of([c])) for c in verdict
    )
    return [*links, *beside]
