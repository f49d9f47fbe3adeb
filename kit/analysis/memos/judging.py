"""Judging each claim of a memo, once its sources are at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from kit.analysis.figures.formula import Arithmetic, split_target
from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.written import Written, read_number
from kit.analysis.memos import calculations
from kit.analysis.memos.calculations import Calculation, Miscalculated
from kit.analysis.memos.check import Check, CheckedInput
from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.constants import needing_a_source
from kit.analysis.memos.context import ContextCheck
from kit.analysis.memos.mentions import Mentions
from kit.analysis.memos.numbers import check_number, one_figure_at, passage_of
from kit.analysis.memos.quotes import check_quote
from kit.analysis.memos.support import Support, described
from kit.analysis.memos.uncited import Uncited
from kit.analysis.memos.unlinked import account_for, is_declared
from kit.analysis.quoting.locator import Locator, one_line
from kit.analysis.quoting.short import SCHEME, ShortLocator
from kit.documents import Anchor, fold
from kit.errors import InputError, KitError, NotFoundError
from kit.stopping import stop_if_abandoned
from kit.store.names import clean_ticker

NEARBY = 300
NUMBER_ALONE = "To cite the figure, put only its number in the link, and your own words outside."
OWN_CONSTANT = (
    "This constant of a formula is from no source. State it in the memo as an estimate, such as "
    "[{}](estimate:), or cite it and use its label."
)


class Citing:
    """One citation: its check, and the places that it names. A calculation has one for each label."""

    def __init__(self, link: MemoLink, unexpanded: Mapping[tuple[str, str], KitError]) -> None:
        self.link, self._unexpanded = link, unexpanded
        self.check = Check(link.quote, link.locator, link.where)
        self.arithmetic: Arithmetic | None = None
        self.targets: dict[str, tuple[Locator, Anchor]] = {}
        try:
            self._read(link)
        except KitError as error:
            self.check.status = "malformed" if isinstance(error, InputError) else "unavailable"
            self.check.reason = str(error)

    def _read(self, link: MemoLink) -> None:
        locators = {"": link.locator}
        if link.fault:
            raise InputError(link.fault)
        if link.kind == "calculation":
            self.check.kind = "calculation"
            self.arithmetic, locators = calculations.parse(link)
        for short in (locator for locator in locators.values() if locator.startswith(SCHEME)):
            ShortLocator.parse(short)
            if error := self._unexpanded.get((short, link.quote)) or self._unexpanded.get((short, "")):
                raise error
        targets = {label: _target(locator) for label, locator in locators.items()}
        if not any(map(fold, link.quote)):
            raise InputError("The link has no text. Put the quote between its square brackets.")
        self.targets = targets


def _target(address: str) -> tuple[Locator, Anchor]:
    locator = Locator.parse(address)
    clean_ticker(locator.ticker)
    if locator.anchor is None:
        raise InputError("The locator names a file but no place in it. Cite the quote to get one that does.")
    if locator.anchor.start > locator.anchor.end:
        raise InputError("The locator's range ends before it starts. Cite the quote again.")
    return replace(locator, anchor=None), locator.anchor


class Judge:
    """`files` has each cited file, or why it could not be had."""

    def __init__(self, files: Mapping[Locator, FileFigures | KitError], context: ContextCheck) -> None:
        self._files, self._context = files, context
        self._constants: list[tuple[Claim, MemoLink, Decimal]] = []

    def judge(self, claims: Sequence[Claim], citings: Sequence[Citing]) -> list[Uncited]:
        """Fill in each citation's check, and return the numbers that have no link."""
        by_link = {id(citing.link): citing for citing in citings}
        unlinked: list[Uncited] = []
        declared: list[Written] = []
        for claim in claims:
            stop_if_abandoned()
            mentions = Mentions(claim)
            own = [by_link[id(link)] for link in claim.links if link.kind != "estimate"]
            for citing in own:
                self._judge_link(mentions, citing)
            supports = [citing.check.support for citing in own if citing.check.support]
            unlinked += account_for(
                mentions, supports, self._context, vouched=bool(own) and len(supports) == len(own)
            )
            for link in claim.links:
                declared += mentions.within(link) if link.kind == "estimate" else []
            declared += [
                support.number for support in supports if support.kind == "number" and support.number
            ]
        for claim, link, constant in self._constants:
            if not is_declared(constant, declared):
                number = Written(f"{constant:,f}"[:40], link.start, link.end, constant)
                unlinked.append(
                    Uncited(claim, number, reason=OWN_CONSTANT.format(number.text), in_formula=True)
                )
        return unlinked

    def _judge_link(self, mentions: Mentions, citing: Citing) -> None:
        claim, link, check = mentions.claim, citing.link, citing.check
        number = mentions.stated_by(link)
        start, end = (
            (min(number.start, link.start), max(number.end, link.end)) if number else (link.start, link.end)
        )
        check.span = claim.position + start, claim.position + end
        if not citing.targets:
            return
        files = {}
        for label, (locator, anchor) in citing.targets.items():
            if isinstance(file := self._files[locator], KitError):
                check.status, check.reason = "unavailable", str(file)
                return
            files[label] = file, anchor
        try:
            if citing.arithmetic:
                supports = self._calculated(mentions, citing, citing.arithmetic, files)
            else:
                supports = _cited(mentions, citing, *files[""])
        except Miscalculated as error:
            check.status, check.reason = "miscalculated", str(error)
        except (InputError, NotFoundError) as error:
            check.status, check.reason = (
                "malformed",
                f"{error}{'' if citing.arithmetic else ' Cite the quote again.'}",
            )
        else:
            _judge_words(self._context, claim, citing, supports)

    def _calculated(
        self,
        mentions: Mentions,
        citing: Citing,
        arithmetic: Arithmetic,
        files: Mapping[str, tuple[FileFigures, Anchor]],
    ) -> list[Support]:
        link, check = citing.link, citing.check
        numbers = mentions.figures_within(link) or mentions.within(link)
        if len(numbers) != 1:
            raise InputError("A calculation's link must have one number as its text: the result, in digits.")
        inputs = {label: one_figure_at(*place, label) for label, place in files.items()}
        for label, place in inputs.items():
            passage = passage_of(place, files[label][1])
            check.inputs.append(CheckedInput(label, described(place), passage.locator, passage))
        calculation = Calculation(arithmetic, inputs)
        formula, figure = split_target(link.locator)[0].strip(), calculation.figure
        is_percentage = figure._about.is_percentage or (
            numbers[0].measure == "percent" and figure.unit == "pure"
        )
        check.description = f"{formula} = {figure._with(is_percentage=is_percentage)._spelled()}"
        support = calculation.support(mentions.spellings(numbers[0]))
        unsourced = needing_a_source(arithmetic, support.assumptions)
        self._constants += [(mentions.claim, link, constant) for constant in unsourced]
        check.status = "verified"
        return [support]


def _cited(mentions: Mentions, citing: Citing, file: FileFigures, anchor: Anchor) -> list[Support]:
    citing.check.source_url = file.document.file.source_url
    if number := mentions.stated_by(citing.link):
        return check_number(file, anchor, mentions, citing.link, number, citing.check)
    place = check_quote(file, citing.check, anchor, _around(mentions.claim, citing.link))
    if not place and _is_a_figure(citing.check) and mentions.figures_within(citing.link):
        citing.check.reason = f"{citing.check.reason} {NUMBER_ALONE}"
    return [Support("quote", (place,))] if place else []


def _is_a_figure(check: Check) -> bool:
    return bool(check.passage and read_number(one_line(check.passage.text)))


def _around(claim: Claim, link: MemoLink) -> tuple[str, str]:
    return claim.text[max(0, link.start - NEARBY) : link.start], claim.text[link.end : link.end + NEARBY]


def _judge_words(context: ContextCheck, claim: Claim, citing: Citing, supports: Sequence[Support]) -> None:
    """A page may print a number several times. The link stands if the words fit any of them."""
    if not supports:
        return
    check, reasons = citing.check, []
    for support in supports:
        if not (reason := context.contradiction(claim, citing.link, support)):
            break
        reasons.append(reason)
    else:
        support, check.status, check.reason = supports[0], "contradicted", reasons[0]
        if support.kind == "number" and support.number and (support.value or 0) < 0 < support.number.digits:
            check.status = "misquoted"  # It has lost its sign, and no word stands for that.
    check.support = support
    if support.kind == "number":
        check.description = described(support.places[0])
        if support is not supports[0]:
            check.passage = passage_of(support.places[0], citing.targets[""][1])
