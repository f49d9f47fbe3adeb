"""How each citation and number of a memo is marked."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.mentions import Mentions
from kit.analysis.memos.uncited import Uncited

# Each outcome has its own sign and words, so colour is never all that tells them apart.
_OUTCOMES = {
    "verified": ("✓", "verified"),
    "calculated": ("ƒ", "calculated"),
    "assumed": ("†", "calculated with the author's own number"),
    "estimate": ("est.", "the author's estimate"),
    "stale": ("↻", "verified, but stale"),
    "gone": ("⚠", "verified, but since gone"),
    "wrong": ("✗", "wrong"),
    "uncited": ("○", "uncited"),
    "unavailable": ("?", "unavailable"),
    "malformed": ("!", "malformed"),
}
_WRONG = ("misquoted", "miscalculated", "contradicted")


@dataclass
class Mark:
    span: tuple[int, int] | None
    """Among the memo's words. A locator that Markdown drops has no place."""
    outcome: str
    about: Check | Uncited | None = None
    number: int | None = None

    @property
    def start(self) -> int:
        return self.span[0] if self.span else 0

    @property
    def end(self) -> int:
        return self.span[1] if self.span else 0

    @property
    def sign(self) -> str:
        return f"{_OUTCOMES[self.outcome][0]}{self.number or ''}"

    @property
    def label(self) -> str:
        """The outcome in words."""
        if isinstance(self.about, Check) and self.outcome in ("wrong", "stale"):
            return self.about.status if self.outcome == "wrong" else f"stale, {self.about.stale}"
        return _OUTCOMES[self.outcome][1]

    @property
    def title(self) -> str:
        """What shows under the pointer."""
        about = self.about
        if isinstance(about, Check):
            source = f"({about.passage.source})" if about.passage else None
            return " ".join(filter(None, [f"{self.label.capitalize()}.", about.description, source]))
        return (about and about.reason) or self.label


def marks_of(memo: Memo, checks: Sequence[Check], unlinked: Sequence[Uncited]) -> list[Mark]:
    marks = [Mark(check.span, _outcome(check), check, number) for number, check in enumerate(checks, 1)]
    for claim in memo.claims:
        estimates = [link for link in claim.links if link.kind == "estimate"]
        mentions = Mentions(claim) if estimates else None
        for link in estimates:
            parts = [link, *(mentions.within(link) if mentions else ())]
            span = claim.position + min(p.start for p in parts), claim.position + max(p.end for p in parts)
            marks.append(Mark(span, "estimate"))
    for number in unlinked:
        outcome = {"sourced": "verified", "unsupported": "wrong", "uncited": "uncited"}[number.standing]
        at = number.claim.position
        marks.append(Mark((at + number.number.start, at + number.number.end), outcome, number))
    return marks


def legend(marks: Sequence[Mark]) -> Markup:
    used = {mark.outcome for mark in marks}
    entry = Markup('<span class="{}"><b class="sign">{}</b>&nbsp;{}</span>')
    entries = (entry.format(outcome, *words) for outcome, words in _OUTCOMES.items() if outcome in used)
    return Markup('<p class="legend">{}</p>').format(Markup(" &ensp; ").join(entries))


def _outcome(check: Check) -> str:
    if check.status != "verified":
        return "wrong" if check.status in _WRONG else check.status
    if check.stale or check.gone:
        return "stale" if check.stale else "gone"
    if check.kind == "calculation":
        return "assumed" if check.support and check.support.assumptions else "calculated"
    return "verified"
