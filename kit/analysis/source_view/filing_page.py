"""A whole file as one web page that opens at a place. The file is untrusted: it runs and loads nothing."""

from collections.abc import Iterator

from markupsafe import Markup

from kit.analysis.source_view.facts import all_facts
from kit.analysis.source_view.marking import shown, with_marks
from kit.analysis.source_view.parts import facts_at, read_file
from kit.analysis.source_view.view import STYLE, SourceView
from kit.analysis.source_view.web_page import web_page
from kit.display import STYLE as RESULT_STYLE
from kit.documents import Anchor
from kit.documents.extraction import markup_of
from kit.documents.html.defusing import defused

PICTURED_PAGES = 21
# Of a file that is not HTML or a PDF, so many characters or facts show on each side of the place.
TEXT_REACH, FACT_REACH = 1_000_000, 10_000

# Focus scrolls a page with no script. The styles are inline and important, so that the file's own yield.
_MARK_STYLE = (
    "background:#ffe26e!important;color:#000!important;outline:2px solid #c46e00!important;"
    "scroll-margin:45vh!important"
)
_BAR = Markup(
    '<header style="position:sticky!important;top:0!important;z-index:2147483647!important;'
    "display:flex!important;gap:1em;justify-content:space-between;padding:.6em 1em;"
    "background:#1f2937!important;"
    'color:#fff!important;font:14px/1.4 system-ui,sans-serif!important"><b>{name}</b>{jump}</header>'
)
_JUMP = Markup('<a href="#{}" style="color:#ffe26e;white-space:nowrap">Go to the highlight</a>')
_PAGE_STYLE = Markup(
    "<style>:root{color-scheme:only light}body{margin:0;background:#fff;color:#000}"
    "main{position:relative;isolation:isolate;max-width:62em;margin:auto;padding:1em}"
    ".kit{font:15px/1.5 system-ui,sans-serif}.kit pre{font-size:13px}.kit .kit-source{max-width:none}"
    ".kit>table{border-collapse:collapse;font-size:13px}"
    ".kit>table td{padding:.15em .6em;border-bottom:1px solid #ddd}"
    ".kit section{margin:0 0 2em}.kit h2{font-size:13px;color:#666;border-top:1px solid #ccc}"
    ".kit .sheet{position:relative;width:fit-content;max-width:100%;box-shadow:0 1px 5px #0005}"
    ".kit .sheet img{display:block;max-width:100%}"
    "@media print{header{display:none}}</style>"
)


def filing_page(view: SourceView) -> str:
    document = view.document
    # No file can hold its own hash, so none can pass something else off as the highlight.
    target = f"cited-{document.file.sha256[:16]}"
    focus = {"id": target, "tabindex": "-1", "autofocus": ""}
    if document.content.kind == "html":
        source = markup_of(read_file(document).data, document.content)
        body = Markup(defused(source, document.content, view.marks, {"style": _MARK_STYLE}, focus))
    else:
        body = _framed(_pdf(view) if document.content.kind == "pdf" else _other(view), focus)
    is_cited = bool(view.hidden) or any(start < end for start, end in view.marks)
    # The place may be where no page shows it, as a hidden fact is.
    if is_cited and f'id="{target}"' not in body:
        body = _framed(view.html(), focus) + body
    bar = _BAR.format(name=view.name, jump=_JUMP.format(target) if f'id="{target}"' in body else "")
    return web_page(str(view.name), _PAGE_STYLE, bar + Markup("<main>{}</main>").format(body))


def _framed(body: Markup, focus: dict[str, str]) -> Markup:
    """The page opens at the first mark. `body` is escaped, so a tag in it is the kit's own."""
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in focus.items())
    first = Markup('<mark{} style="{}">').format(attributes, _MARK_STYLE)
    return Markup('<div class="kit">{}{}{}</div>').format(
        RESULT_STYLE, STYLE, body.replace(Markup("<mark>"), first, 1)
    )


def _other(view: SourceView) -> Markup:
    document, text = view.document, view.document.content.text
    if document.content.kind == "xml" and (numbers := read_file(document).facts[0]):
        cited = facts_at(document, (view.start, view.end), view.hidden) if view.marks else []
        middle = numbers.index(cited[0]) if cited else 0
        near = numbers[max(0, middle - FACT_REACH) : middle + FACT_REACH]
        table = all_facts(near, read_file(document).facts[1], set(cited))
        return _part_note(len(near), len(numbers), "facts") + table
    start, end = max(0, view.start - TEXT_REACH), min(len(text), view.start + TEXT_REACH)
    note = _part_note(end - start, len(text), "characters")
    if document.content.kind in ("csv", "xlsx", "docx"):
        if view.marks or view.start == start:
            return note + SourceView(document, start, end, marks=view.marks).html(None)
        # A whole sheet is not highlighted, but the page must still open there.
        spans = ((start, view.start), (view.start, end))
        before, after = (SourceView(document, *span, marks=[]).html(None) for span in spans)
        return note + before + Markup("<p><mark>The cited place starts here.</mark></p>") + after
    return note + Markup("<pre>{}</pre>").format(shown(with_marks(text, start, end, view.marks)))


def _part_note(part: int, total: int, noun: str) -> Markup:
    note = Markup('<p class="note">The file has {:,} {}. These are the {:,} around the place.</p>')
    return note.format(total, noun, part) if part < total else Markup()


def _pdf(view: SourceView) -> Markup:
    content = view.document.content
    numbers, cited = range(1, len(content.page_starts) + 1), content.page_at(view.start) or 1
    pictured = sorted(numbers, key=lambda number: abs(number - cited))[:PICTURED_PAGES]
    section = Markup("<section><h2>Page {}</h2>{}</section>")
    pages = (section.format(n, Markup().join(_page(view, n, n in pictured, n == cited))) for n in numbers)
    note = Markup('<p class="note">Pages {} to {} are pictures. The others show only their text.</p>')
    opening = note.format(min(pictured), max(pictured)) if len(pictured) < len(numbers) else Markup()
    return opening + Markup().join(pages)


def _page(view: SourceView, number: int, is_pictured: bool, is_cited: bool) -> Iterator[Markup]:
    from kit.analysis.source_view.page_part import PagePart

    content = view.document.content
    span = content.span(Anchor("page", number, number))
    words = Markup("<pre>{}</pre>").format(shown(with_marks(content.text, *span, view.marks)))
    page = PagePart(view.document, number, view.marks) if is_pictured else None
    if page and (drawn := page.whole(read_file(view.document).data)):
        # The highlight is part of the picture, so an empty mark at its depth takes the focus.
        spot = Markup('<div style="position:absolute;top:{:.1%};opacity:0"><mark>&nbsp;</mark></div>')
        marker = spot.format(drawn.mark_depth or 0) if is_cited else ""
        yield Markup('<div class="sheet">{}{}</div>').format(page.image(drawn), marker)
        words = Markup("<details><summary>This page's text</summary>{}</details>").format(words)
    elif page:
        yield page.fault
    yield words
