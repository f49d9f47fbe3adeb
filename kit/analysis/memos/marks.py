"""How each citation and number of a memo is marked, and the note that explains it."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.mentions import Mentions
from kit.analysis.memos.uncited import Uncited
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import Locator
from kit.markdown import web_link

# Each outcome has its own sign and words, so colour is never all that tells them apart.
_OUTCOMES = {
    "verified": ("✓", "verified"),
    "calculated": ("ƒ", "calculated"),
    "assumed": ("†", "calculated with the author's own number"),
    "estimate": ("est.", "the author's estimate"),
    "gone": ("⚠", "verified, but since gone"),
    "wrong": ("✗", "wrong"),
    "uncited": ("○", "uncited"),
    "unavailable": ("?", "unavailable"),
    "malformed": ("!", "malformed"),
}
_WRONG = ("misquoted", "miscalculated", "contradicted")
STYLE = Markup(
    "<style>"
    ".kit .kit-markdown{max-width:52em;line-height:1.6;margin-top:.6em;overflow-wrap:break-word}"
    ".kit .verified,.kit .calculated{--tone:#2a9d55;--wash:#2b53}"
    ".kit .estimate,.kit .assumed{--tone:#4a86e8;--wash:#48e3;--line:dashed}"
    ".kit .wrong,.kit .malformed{--tone:#e5484d;--wash:#f443}"
    ".kit .gone,.kit .unavailable,.kit .uncited{--tone:#c98200;--wash:#e903}"
    ".kit .uncited{--line:dotted}"
    ".kit .quote{background:var(--wash);border-bottom:2px var(--line,solid) var(--tone)}"
    ".kit .sign{color:var(--tone);font-weight:700;white-space:nowrap}"
    ".kit sup.sign{line-height:0;margin-left:.15em}"
    ".kit .legend{font-size:.86em}.kit .legend>span{margin-right:1em;white-space:nowrap}"
    ".kit .source{border-left:3px solid var(--tone);background:#8881;font-size:.86em;"
    "margin:.3em 0 .3em 1em;padding:.2em .7em;overflow-wrap:anywhere}"
    ".kit .source summary{cursor:pointer;display:list-item}"
    ".kit .source div{margin-top:.25em}"
    ".kit .passage{white-space:pre-wrap;tab-size:3}"
    ".kit .input .passage{margin-left:1.2em;opacity:.85}"
    "</style>"
)


@dataclass
class Mark:
    span: tuple[int, int] | None
    """Among the memo's words. A locator that Markdown drops has no place."""
    outcome: str
    title: str
    number: str = ""
    note: Markup = Markup()  # noqa: RUF009

    @property
    def start(self) -> int:
        return self.span[0] if self.span else 0

    @property
    def end(self) -> int:
        return self.span[1] if self.span else 0

    @property
    def sign(self) -> Markup:
        sign = _OUTCOMES[self.outcome][0] + self.number
        return Markup('<sup class="sign {}" title="{}">{}</sup>').format(self.outcome, self.title, sign)


def marks_of(memo: Memo, checks: Sequence[Check], unlinked: Sequence[Uncited]) -> list[Mark]:
    marks = [_of_check(number, check) for number, check in enumerate(checks, 1)]
    for claim in memo.claims:
        estimates = [link for link in claim.links if link.kind == "estimate"]
        mentions = Mentions(claim) if estimates else None
        for link in estimates:
            parts = [link, *(mentions.within(link) if mentions else ())]
            span = claim.position + min(p.start for p in parts), claim.position + max(p.end for p in parts)
            marks.append(Mark(span, "estimate", _OUTCOMES["estimate"][1]))
    return marks + [_of_number(number) for number in unlinked]


def legend(marks: Sequence[Mark]) -> Markup:
    used = {mark.outcome for mark in marks}
    entry = Markup('<span class="{}"><span class="sign">{}</span> {}</span> ')
    entries = (entry.format(outcome, *words) for outcome, words in _OUTCOMES.items() if outcome in used)
    return Markup('<div class="legend">{}</div>').format(Markup().join(entries))


def _of_number(unlinked: Uncited) -> Mark:
    outcome = {"sourced": "verified", "unsupported": "wrong", "uncited": "uncited"}[unlinked.standing]
    at = unlinked.claim.position
    mark = Mark((at + unlinked.number.start, at + unlinked.number.end), outcome, unlinked.reason or outcome)
    if outcome != "verified" and (unlinked.reason or unlinked.suggestion):
        paste = Markup(
            "<details><summary>Suggested link: {}</summary>"
            '<pre style="user-select:all;white-space:pre-wrap">{}</pre></details>'
        ).format(unlinked.description, unlinked.suggestion)
        mark.note = Markup('<div class="source {}"><span class="sign">{} {}</span> · {}{}</div>').format(
            outcome,
            _OUTCOMES[outcome][0],
            unlinked.figure,
            unlinked.reason or "It has no citation.",
            paste if unlinked.suggestion else "",
        )
    return mark


def _of_check(number: int, check: Check) -> Mark:
    outcome: str = "gone" if check.gone else "wrong" if check.status in _WRONG else check.status
    if outcome == "verified" and check.kind == "calculation":
        outcome = "assumed" if check.support and check.support.assumptions else "calculated"
    sign, label = _OUTCOMES[outcome]
    label = check.status if outcome == "wrong" else label
    has_place = check.status != "malformed" and check.kind != "calculation"
    place = web_link(check.source_url, Locator.parse(check.locator).in_words()) if has_place else check.where
    parts = [Markup("<div>{}</div>").format(part) for part in (check.reason, check.difference) if part]
    if check.description and has_place:
        parts.append(Markup('<div class="quiet">{}</div>').format(place))
    for given in check.inputs:
        source = web_link(given.passage.source_url, given.passage.path)
        line = Markup('<div class="input"><b>{}</b> = {} · {}{}</div>')
        parts.append(line.format(given.label, given.description, source, _passage(given.passage)))
    if check.passage:
        parts.append(_passage(check.passage))
    elif not check.inputs:
        parts.append(Markup('<div class="quiet">{}</div>').format(check.locator))
    note = Markup(
        '<details {}class="source {}" data-locator="{}">'
        '<summary><span class="sign">{}{} {}</span> · {}</summary>{}</details>'
    ).format(
        "open " if check.reason or not check.description else "",
        outcome,
        check.locator,
        sign,
        number,
        label,
        check.description or place,
        Markup().join(parts),
    )
    return Mark(check.span, outcome, ": ".join(filter(None, [label, check.description])), str(number), note)


def _passage(passage: Excerpt) -> Markup:
    return Markup('<div class="passage">{}</div>').format(passage.in_context())
