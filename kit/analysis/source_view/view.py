"""A place in a source as a reader needs to see it. Nothing is worked out until it is shown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from markupsafe import Markup

from kit.analysis.source_name import SourceName
from kit.analysis.source_view.marking import Span
from kit.analysis.stored_text import StoredText
from kit.display import RichCell
from kit.documents import Anchor
from kit.errors import KitError
from kit.markdown import web_link

if TYPE_CHECKING:
    from kit.analysis.source_view.parts import Parts
    from kit.analysis.whereabouts import Whereabouts

# Of a place that is longer, the start is shown.
LONGEST_SHOWN = 6000
MOST_PICTURES = 3

STYLE = Markup(
    "<style>"
    ".kit .kit-source{margin:.4em 0!important;padding:.3em .9em!important;max-width:52em;"
    "border-left:3px solid #8888!important;background:#8881;overflow-wrap:anywhere}"
    ".kit .kit-source p{margin:.35em 0!important}"
    ".kit .kit-source img{display:block;max-width:100%;height:auto;margin:.5em 0!important;"
    "border:1px solid #8886}"
    ".kit .kit-source mark{background:#fc36;color:inherit;font-weight:600;box-shadow:0 2px #d98e04}"
    ".kit .kit-source .rows{overflow-x:auto}"
    ".kit .kit-source table{border-collapse:collapse;font-size:.95em;font-variant-numeric:tabular-nums}"
    ".kit .kit-source tr{background:none!important}"
    ".kit .kit-source :is(td,th){padding:.2em .6em;line-height:1.35;overflow-wrap:break-word;"
    "border-bottom:1px solid #8883}"
    ".kit .kit-source th{vertical-align:bottom!important}"
    ".kit .kit-source th.over{text-align:center!important}"
    ".kit .period{white-space:nowrap}"
    "</style>"
)


class SourceView:
    """`document.text[start:end]` in its table or paragraph, and in a PDF on its page.

    `marks` are the spans to highlight, by default the whole. `hidden` locates a fact that has no text.
    `context` is how many characters of other paragraphs, or their worth in rows, may show on each side.
    Many views of one file can share its `whereabouts`, which are then read once.
    """

    def __init__(
        self,
        document: StoredText,
        start: int,
        end: int,
        *,
        marks: Sequence[Span] | None = None,
        hidden: Anchor | None = None,
        context: int = 0,
        whereabouts: "Whereabouts | None" = None,
    ) -> None:
        self.document, self.start, self.end, self.hidden, self.context = document, start, end, hidden, context
        self.marks = [(start, end)] if marks is None else marks
        self._whereabouts = whereabouts

    @cached_property
    def name(self) -> SourceName:
        """Such as "NVIDIA 10-K, fiscal 2025, Item 8, page 52"."""
        from kit.analysis.whereabouts import Whereabouts

        is_whole_file = self.end - self.start == len(self.document.content.text)
        whereabouts = self._whereabouts or Whereabouts(self.document)
        return whereabouts.at(None if self.hidden or is_whole_file else self.start)

    def text(self, longest: int | None = LONGEST_SHOWN) -> str:
        """As plain text, with the marks between « and »."""
        return "\n\n".join(block.text for block in self._parts(longest).blocks)

    def html(self, longest: int | None = LONGEST_SHOWN, *, pictures: bool = True) -> Markup:
        """A block quotation, which reads rightly without STYLE too."""
        parts = self._parts(longest)
        images = list(self._pictures(parts)) if pictures and self.document.content.kind == "pdf" else []
        body = Markup().join([*images, *(block.html for block in parts.blocks)])
        return Markup('<blockquote class="kit-source">{}</blockquote>').format(body)

    def titled(self) -> Markup:
        """`html` under the source's name, which links to its public URL where that is known."""
        name = web_link(self.document.file.source_url, str(self.name))
        return Markup('<div class="quiet">{}</div>{}').format(name, self.html())

    def _parts(self, longest: int | None) -> "Parts":
        from kit.analysis.source_view.parts import Parts

        return Parts(self.document, (self.start, self.end), self.marks, self.hidden, self.context, longest)

    def _pictures(self, parts: "Parts") -> Iterator[Markup]:
        from kit.analysis.source_view.page_part import PagePart

        content = self.document.content
        first, last = (content.page_at(at) or 1 for at in (self.start, max(self.start, parts.end - 1)))
        rows = [span for block in parts.blocks for span in block.pictured]
        # The words are there as text, so a file that has gone from the store costs only its picture.
        with suppress(KitError):
            for number in range(first, min(last, first + MOST_PICTURES - 1) + 1):
                page = PagePart(self.document, number, self.marks)
                data = parts.file.data
                drawn = page.around(data, rows) if self.marks else page.whole(data)
                if drawn:
                    yield page.image(drawn)
                elif page.fault:
                    yield page.fault


def quoted(view: SourceView | None, words: RichCell) -> Markup:
    """A place in its source, or its words alone where the file is not at hand."""
    return STYLE + view.html() if view else Markup("<blockquote>{}</blockquote>").format(words)
