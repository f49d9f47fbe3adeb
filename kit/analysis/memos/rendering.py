"""A verified memo as HTML: its prose with a mark at each citation and number, and its sources folded."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import TYPE_CHECKING

from markupsafe import Markup

from kit.analysis import source_view
from kit.analysis.memos.check import Check
from kit.analysis.memos.marks import Mark, legend
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.notes import SourceNotes, remark, suggestion
from kit.analysis.source_view.web_page import web_page
from kit.display import STYLE, shortened
from kit.markdown import render_tokens
from kit.progress import progress_bar

if TYPE_CHECKING:
    from markdown_it.token import Token

# Under a paragraph or table with more sources than this, each is only its number until it is opened.
NAMED_SOURCES = 6
QUOTED_IN_LIST = 32

_HOW_CHECKED = (
    "Each citation was checked against the exact bytes of its source. A check shows that the source has "
    "those words or that figure, and not that they support the argument."
)


def in_notebook(memo: Memo, marks: Sequence[Mark]) -> Markup:
    """A notebook may take away styles and ids, so each paragraph's sources are one folded line under it."""
    notes = SourceNotes()
    prose = _prose(memo, marks, lambda shown: _folded(notes, shown), linked=False)
    return source_view.STYLE + _style("marks") + legend(marks) + prose


def page(memo: Memo, marks: Sequence[Mark], headline: str, remarks: Sequence[str], outcome: str) -> str:
    """The sources are endnotes. A mark links to its own, which the styles then lift beside the text."""
    notes = SourceNotes()
    checks = [(mark, mark.about) for mark in marks if isinstance(mark.about, Check)]
    endnotes = []
    with progress_bar("Showing sources", total=len(checks), unit="source") as bar:
        for mark, check in checks:
            endnotes.append(_endnote(notes, mark, check))
            bar.update()
    sources = Markup().join(endnotes)
    suggestions = Markup().join(map(suggestion, marks))
    body = Markup(
        '<main class="kit"><header class="{}"><b>{}{}</b>{}{}{}</header><article>{}</article>{}{}'
        "<footer>{}</footer></main>"
    ).format(
        outcome,
        *headline.partition(":"),
        legend(marks),
        Markup().join(Markup('<div class="note">{}</div>').format(note) for note in remarks),
        _prose(memo, marks, lambda shown: Markup(), linked=True),
        sources and Markup("<section><h2>Sources</h2>{}</section>").format(sources),
        suggestions
        and Markup('<section class="suggested"><h2>Suggested links</h2>{}</section>').format(suggestions),
        _HOW_CHECKED,
    )
    headings = (inline for tag, inline in pairwise(memo.tokens) if tag.type == "heading_open")
    title = next(("".join(part.content for part in inline.children or ()) for inline in headings), "Memo")
    return web_page(title, STYLE + source_view.STYLE + _style("marks") + _style("page"), body)


def _style(name: str) -> Markup:
    rules = (files(__package__) / f"{name}.css").read_text(encoding="utf-8")
    return Markup(f"<style>{' '.join(rules.split())}</style>")


def _sign(mark: Mark, linked: bool) -> Markup:
    sign = Markup('<sup class="sign {}" title="{}">{}</sup>').format(mark.outcome, mark.title, mark.sign)
    link = Markup('<a class="to-source" id="cited-{0}" href="#source-{0}">{1}</a>')
    return link.format(mark.number, sign) if linked and mark.number else sign


def _folded(notes: SourceNotes, marks: Sequence[Mark]) -> Markup:
    checks = [(mark, mark.about) for mark in marks if isinstance(mark.about, Check)]
    fold = Markup(
        '<details class="source {}" style="display:inline-block;vertical-align:top;margin-right:1em">'
        '<summary><b class="sign">{}</b> <span class="when-open">{}</span>{}</summary>{}</details>'
    )
    folds, filing = [], None
    for mark, check in checks:
        name = notes.name(check)
        brief = name if len(checks) <= NAMED_SOURCES else ""
        # As in a footnote, a filing is named once.
        if check.passage and brief:
            source = check.passage.source
            brief = source.place if source.filing == filing else name
            filing = source.filing
        folds.append(fold.format(mark.outcome, mark.sign, name.removesuffix(brief), brief, notes.body(check)))
    body = Markup().join([*folds, *map(suggestion, marks)])
    return body and Markup('<div class="sources" style="font-size:85%;margin-bottom:1em">{}</div>').format(
        body
    )


def _endnote(notes: SourceNotes, mark: Mark, check: Check) -> Markup:
    summary = Markup('<summary><b class="sign">{}</b> {} <span class="quiet">{}</span></summary>').format(
        mark.sign, notes.name(check), check.quote and f"“{shortened(check.quote, QUOTED_IN_LIST)}”"
    )
    back = Markup('<a href="#cited-{}" class="back">Back to the text</a>').format(mark.number)
    body = Markup('<div id="source-{}"><a href="#closed" class="close">Close</a>{}{}</div>').format(
        mark.number, notes.body(check), back if mark.span else ""
    )
    note = Markup('<details class="source {}" data-locator="{}">{}{}</details>')
    return note.format(mark.outcome, check.locator, summary, body)


def _prose(
    memo: Memo,
    marks: Sequence[Mark],
    under_block: Callable[[Sequence[Mark]], Markup],
    *,
    linked: bool,
) -> Markup:
    """Remarks follow their paragraph or list item, and what `under_block` gives follows a whole block."""
    waiting = deque(sorted((mark for mark in marks if mark.span), key=lambda mark: mark.end))
    tokens: list[Token] = []
    shown: list[Mark] = []
    remarked = 0
    for token in memo.tokens:
        if token.children:
            token = token.copy(
                children=[new for old in token.children for new in _marked(old, waiting, shown, linked)]
            )
        ends_block = token.level == 0 and token.nesting <= 0
        notes = []
        if shown and (ends_block or token.type == "list_item_close"):
            notes, remarked = [_html(Markup().join(map(remark, shown[remarked:])))], len(shown)
        if shown and ends_block:
            notes.append(_html(under_block(shown)))
            shown, remarked = [], 0
        tokens += [token, *notes] if ends_block else [*notes, token]
    unplaced = [mark for mark in marks if not mark.span]
    return render_tokens([*tokens, _html(Markup().join(map(remark, unplaced)) + under_block(unplaced))])


def _html(markup: Markup) -> Token:
    from markdown_it.token import Token

    return Token("html_inline", "", 0, content=str(markup))


def _marked(token: Token, waiting: deque[Mark], shown: list[Mark], linked: bool) -> Iterator[Token]:
    """A mark may run across links and emphasis, so each piece of text is wrapped by itself."""
    first, last = token.meta["span"]
    is_text, done = token.type == "text", first
    if not is_text:
        inside = token.type == "code_inline" and waiting and waiting[0].start < last
        yield from _wrapped(token, waiting[0], linked) if inside else [token]
    while waiting and (waiting[0].start < last or waiting[0].end <= last):
        mark = waiting[0]
        start, end = max(done, mark.start), min(last, mark.end)
        if is_text and start < end:
            yield token.copy(content=token.content[done - first : start - first])
            yield from _wrapped(token.copy(content=token.content[start - first : end - first]), mark, linked)
            done = end
        if mark.end > last:
            break
        shown.append(waiting.popleft())
        yield _html(_sign(mark, linked))
    if is_text:
        yield token.copy(content=token.content[done - first :])


def _wrapped(token: Token, mark: Mark, linked: bool) -> list[Token]:
    is_link = linked and mark.number
    tag, target = (
        ("a", Markup(' href="#source-{}" tabindex="-1"').format(mark.number)) if is_link else ("span", "")
    )
    opening = Markup('<{}{} class="quote {}" title="{}">').format(tag, target, mark.outcome, mark.title)
    return [_html(opening), token, _html(Markup("</{}>").format(tag))]
