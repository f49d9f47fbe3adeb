"""Deciding on one citation, and making sure that the newer one verifies."""

from collections.abc import Mapping, Sequence

from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.written import quantities_in
from kit.analysis.filings.spans import SAME_DAY
from kit.analysis.memos.check import Newer
from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.context import ContextCheck, quoted
from kit.analysis.memos.judging import Citing, Judge
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.staleness import tense
from kit.analysis.memos.staleness.dropping import dropped
from kit.analysis.memos.staleness.figures import CitedFigures
from kit.analysis.memos.staleness.finding import StaleFinding
from kit.analysis.memos.staleness.later import LaterFiles
from kit.analysis.memos.staleness.lines import CitedLine, latest_line
from kit.analysis.memos.staleness.reworking import ONLY_INPUT
from kit.analysis.memos.staleness.statements import CitedStatement
from kit.analysis.memos.support import CitedPlace, Support
from kit.errors import KitError

CLAIMS_CARRIED = 6
MOST_QUOTED_FIGURES = 12


class StalenessJudge:
    """`later` has the files after each cited one, by its locator."""

    def __init__(
        self,
        claims: Sequence[Claim],
        citings: Sequence[Citing],
        later: Mapping[str, LaterFiles],
        context: ContextCheck,
    ) -> None:
        self._claims, self._later, self._context = claims, later, context
        self._claim_number = {id(link): at for at, claim in enumerate(claims) for link in claim.links}
        self._supports = {id(citing.link): citing.check.support for citing in citings}

    def decide(self, citing: Citing) -> None:
        """Raises NotOpened."""
        check, link, support = citing.check, citing.link, citing.check.support
        assert support
        laters = [self._later.get(place.document.locator) for place in support.places]
        if not (all(laters) and any(later and later.files for later in laters)):
            return
        try:
            finding = (
                self._of_quote(link, support) if support.kind == "quote" else self._of_number(link, support)
            )
        except KitError as error:
            own = self._later_of(support.places[0])
            own.company.not_compared(own.files[0] if own.files else own.cited, str(error))
            return
        if finding:
            markdown = next((text for text in finding.links if text and self._verifies(text, support)), "")
            check.stale, check.newer = finding.stale, Newer(finding.note, markdown, finding.locator)

    def _of_number(self, link: MemoLink, support: Support) -> StaleFinding | None:
        lines = {place.label or ONLY_INPUT: self._line(place) for place in support.places}
        if not support.number or (support.arithmetic and len(lines) < len(support.arithmetic.labels)):
            return None
        figures, [line, *others] = CitedFigures(support, link.locator, lines), lines.values()
        statement = self._statement(line.place, support)
        if not (others or line.origin.tags) and statement.is_guidance:
            return self._of_guidance(link, statement)
        stands_alone = not (support.arithmetic or line.span) and line.origin.sentence
        judged = statement if stands_alone else figures
        return self._restated(link, support, judged) or (
            judged.superseded() if self._is_given_as_latest(link, support, list(lines.values())) else None
        )

    def _of_quote(self, link: MemoLink, support: Support) -> StaleFinding | None:
        [place], claim = support.places, self._claim(link)
        statement = self._statement(place, support)
        if statement.is_guidance and (finding := self._of_guidance(link, statement)):
            return finding
        for number in list(quoted.figures_of(claim, link, support))[:MOST_QUOTED_FIGURES]:
            if finding := self._of_number(link, number):
                return finding
        if tense.dates_the_telling(quoted.own_words(claim)):
            return None
        return dropped(place, self._later_of(place), self._context.reader)

    def _of_guidance(self, link: MemoLink, statement: CitedStatement) -> StaleFinding | None:
        claim = self._claim(link)
        if tense.dates_the_telling(quoted.own_words(claim)) or self._cites_later(claim, statement.later):
            return None
        return statement.newer_guidance()

    def _restated(
        self, link: MemoLink, support: Support, judged: CitedFigures | CitedStatement
    ) -> StaleFinding | None:
        claim = self._claim(link)
        cell = claim.cell_at(link.start)
        return None if tense.knows_of_restatement(claim, cell.heading if cell else "") else judged.restated()

    def _is_given_as_latest(self, link: MemoLink, support: Support, lines: Sequence[CitedLine]) -> bool:
        at = self._claim_number[id(link)]
        lead = latest_line(lines)
        words = self._context.wording(self._claims[at], support.number) if support.number else None
        if words is None or self._cites_later(self._claims[at], lead.later):
            return False
        # What a company once paid or charged stays true. Only a balance or a running measure has a newer one.
        is_balance = lead.span and not lead.span.start and lead.origin.sentence is None
        is_measure = is_balance or words.metrics or words.cell or lead.origin.topics or support.arithmetic
        # A quoted row or sentence is the source's account of its own period.
        is_quoted = (self._supports[id(link)] or support).kind == "quote"
        is_account = is_quoted and not (is_balance and len(quantities_in(link.quote)) == 1)
        is_running = tense.says_latest(words) or tense.counts(words) or (is_measure and not is_account)
        earlier = self._claims[max(0, at - CLAIMS_CARRIED) : at]
        return bool(is_running) and tense.speaks_of_now(words, lead.origin, earlier)

    def _cites_later(self, claim: Claim, own: LaterFiles) -> bool:
        """A sentence that also cites a later period gives the earlier one as history."""
        supports = filter(None, (self._supports.get(id(link)) for link in claim.links))
        others = (self._later.get(place.document.locator) for support in supports for place in support.places)
        return any(
            other and other.company is own.company and own.days_on(other.cited) > SAME_DAY for other in others
        )

    def _claim(self, link: MemoLink) -> Claim:
        return self._claims[self._claim_number[id(link)]]

    def _later_of(self, place: CitedPlace) -> LaterFiles:
        return self._later[place.document.locator]

    def _line(self, place: CitedPlace) -> CitedLine:
        return CitedLine(self._context.origin(place), self._later_of(place))

    def _statement(self, place: CitedPlace, support: Support) -> CitedStatement:
        return CitedStatement(place, support.number, self._later_of(place), self._context.reader)

    def _verifies(self, markdown: str, support: Support) -> bool:
        """By the checker itself."""
        memo = Memo(markdown)
        citings = [Citing(link, {}) for link in memo.links]
        at_hand: list[FileFigures | None] = [place.file for place in support.places]
        at_hand += [
            file for place in support.places for file in self._later_of(place).company.opened.values()
        ]
        by_hash = {file.document.file.sha256: file for file in at_hand if file}
        files = {
            locator: next(file for sha256, file in by_hash.items() if sha256.startswith(locator.sha256))
            for citing in citings
            for locator, _ in citing.targets.values()
        }
        unlinked = Judge(files, self._context).judge(memo.claims, citings)
        is_right = len(citings) == 1 and citings[0].check.status == "verified"
        return is_right and all(number.in_formula for number in unlinked)
