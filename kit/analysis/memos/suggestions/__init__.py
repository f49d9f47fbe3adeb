"""For a number with no source, a link that would give it one. Nothing here changes a memo."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from kit.analysis.figures.figure import Figure
from kit.analysis.financials.vocabulary import load
from kit.analysis.memos.claims import Claim
from kit.analysis.memos.context import ContextCheck
from kit.analysis.memos.context.known import known_companies
from kit.analysis.memos.judging import Citing, Judge
from kit.analysis.memos.mentions import Mentions
from kit.analysis.memos.sources import CitedFile, Sources
from kit.analysis.memos.suggestions import prose
from kit.analysis.memos.suggestions.company import CompanyFigures
from kit.analysis.memos.suggestions.files import files_to_search, learn_server_tickers
from kit.analysis.memos.suggestions.matching import Candidate, LineMatcher
from kit.analysis.memos.suggestions.sought import Sought, link_for, sought_in, with_links
from kit.analysis.memos.uncited import Uncited
from kit.analysis.quoting.locator import markdown_link, one_line
from kit.errors import KitError
from kit.stopping import stop_if_abandoned

MOST_NUMBERS = 1000
MOST_COMPANIES = 12
MOST_TRIED = 4


async def suggest(
    claims: Sequence[Claim], numbers: Sequence[Uncited], sources: Sources, cited: Sequence[CitedFile]
) -> list[str]:
    """Fill in the `suggestion` of each number that has one. Returns remarks on what was not searched."""
    remarks = [f"Only the first {MOST_NUMBERS:,} numbers get suggestions."] if numbers[MOST_NUMBERS:] else []
    documents = [file.document for file in cited]
    known = await asyncio.to_thread(known_companies, sources.store, sources._catalog, documents)
    context = ContextCheck(load(sources.store.home), known)
    if sources.is_remote and not cited:
        await learn_server_tickers(claims, sources, context)
    by_ticker = {file.document.ticker: file for file in cited}
    sought = await asyncio.to_thread(
        list, sought_in(claims, numbers[:MOST_NUMBERS], context, list(by_ticker))
    )
    sought = [each for each in sought if each.subject]
    tickers = list(dict.fromkeys(ticker for each in sought for ticker in each.tickers))
    if tickers[MOST_COMPANIES:]:
        remarks.append(f"Only the first {MOST_COMPANIES} companies' numbers get suggestions.")
    companies = {}
    for ticker in tickers[:MOST_COMPANIES]:
        years = {year for each in sought if ticker in each.tickers for year in each.timing.years}
        paths = [document.path for document in documents if document.ticker == ticker]
        try:
            own = by_ticker[ticker].sources if paths else sources
            inventory = by_ticker[ticker].document._inventory if paths else await own.in_use(ticker)
            files, remark = await files_to_search(own, inventory, years, paths)
        except KitError as error:
            remarks.append(f"No links are suggested for {ticker}. {error}")
        else:
            companies[ticker] = CompanyFigures(own.store, inventory, files, context.reader.topics)
            remarks += filter(None, [remark])
    await asyncio.to_thread(_Suggester(companies, context).run, sought)
    return remarks


class _Suggester:
    def __init__(self, companies: Mapping[str, CompanyFigures], context: ContextCheck) -> None:
        self._companies, self._context = companies, context

    def run(self, sought: Sequence[Sought]) -> None:
        earlier: dict[tuple[int, str], Candidate] = {}
        for each in sought:
            stop_if_abandoned()
            for ticker in (ticker for ticker in each.tickers if ticker in self._companies):
                key = each.uncited.claim.position, ticker
                if found := self._first_that_verifies(each, self._companies[ticker], earlier.get(key)):
                    # A row's change is that of its latest column, whichever way its columns run.
                    is_older = key in earlier and _end(found) < _end(earlier[key])
                    if found.span and not each.timing.is_base and not (each.wording.cell and is_older):
                        earlier[key] = found
                    break

    def _first_that_verifies(
        self, sought: Sought, company: CompanyFigures, earlier: Candidate | None
    ) -> Candidate | None:
        # A file that cannot be read gives no suggestion, and must not stop the check.
        with suppress(KitError):
            for _, found in zip(range(MOST_TRIED), self._candidates(sought, company, earlier), strict=False):
                if self._is_accepted(sought, found.figure, company):
                    return found
        return None

    def _candidates(
        self, sought: Sought, company: CompanyFigures, earlier: Candidate | None
    ) -> Iterator[Candidate]:
        matcher = LineMatcher(sought, company, earlier)
        if not sought.is_supposed:
            yield from matcher.candidates()
        if sought.is_supposed or not matcher.is_standard:
            yield from prose.stated(sought, company, self._context)

    def _is_accepted(self, sought: Sought, figure: Figure, company: CompanyFigures) -> bool:
        """By the checker itself, with the link alone in its sentence and with its neighbours linked too."""
        uncited, target = sought.uncited, figure.markdown.partition("](")[2].removesuffix(")")
        link = link_for(uncited, target.strip("<>"))
        alone, whole = with_links(uncited.claim, [link]), sought.wording.claim
        among = replace(whole, links=[link if other.start == link.start else other for other in whole.links])
        for claim in [alone, among] if len(among.links) > len(alone.links) else [alone]:
            citing = Citing(link, {})
            files = {file: company.open(file.path) for file, _ in citing.targets.values()}
            Judge(files, self._context)._judge_link(Mentions(claim), citing)
            if citing.check.status != "verified":
                return False
        check = citing.check
        inputs = [f"{given.label} is {given.description}" for given in check.inputs]
        uncited.suggestion = markdown_link(one_line(uncited.figure), target)
        uncited.description = "; ".join(filter(None, [check.description, *inputs])) or figure._title()
        return True


def _end(candidate: Candidate) -> str:
    return candidate.span.end if candidate.span else ""
