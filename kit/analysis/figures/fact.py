"""One tagged number, and the way back to it."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, ClassVar

from kit.analysis.fact_cache import tagged_in
from kit.analysis.figures.about import About
from kit.analysis.figures.figure import SourceFigure, json_number
from kit.analysis.figures.results import PinnedRows
from kit.analysis.figures.written import as_printed
from kit.analysis.filings.spans import period_kind
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.locator import fragment
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_view import SourceView
from kit.display import dtypes
from kit.documents import Anchor
from kit.documents.forms import kind_of
from kit.documents.xbrl import Context, TaggedNumber
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


def hidden_fact_at(document: PinnedText, anchor: Anchor) -> Excerpt | None:
    """The markup at `anchor`, if that is exactly one XBRL fact that the page does not show."""
    packed, _ = tagged_in(document._store, document._inventory, document.file)
    if anchor.unit != "bytes" or (anchor.start, anchor.end) not in packed.hidden:
        return None
    excerpt = Excerpt(document, 0, 0, 0)
    excerpt.before, excerpt.text, excerpt.after = "", _markup_at(document, anchor), ""
    excerpt.locator = document.locator + fragment(anchor)
    excerpt._view = SourceView(document, 0, 0, hidden=anchor)
    return excerpt


def _markup_at(document: PinnedText, anchor: Anchor) -> str:
    data = document._store.blobs.read_range(document.file, anchor.start, anchor.end - anchor.start)
    return data.decode(document.content.encoding or "utf-8", "replace")


class TaggedFile:
    """The file that facts came from. Its text is loaded only when one of them is cited."""

    def __init__(self, store: Store, inventory: Inventory, file: File, main: File | None = None) -> None:
        self.store, self.inventory = store, inventory
        self.file = file if file.form else store.texts.described(file)
        if main:
            # An exhibit's form and dates are those of its filing.
            own = {
                "path": file.path,
                "size": file.size,
                "sha256": file.sha256,
                "recorded_url": file.recorded_url,
            }
            self.file = store.texts.described(main).model_copy(update=own)
        self.quarter_end = self.file.period_end if kind_of(self.file.form) == "quarterly" else None

    @cached_property
    def document(self) -> PinnedText:
        return PinnedText(self.store, self.inventory, self.file)


class Fact(SourceFigure):
    """One number that a filing tags with XBRL. An instant has no `period_start`.

    `decimals` is the stated precision: -6 for millions, None if exact. A quarterly `period` has 12 to 17
    weeks, and an annual one 51 to 53.
    """

    def __init__(self, source: TaggedFile, number: TaggedNumber, context: Context) -> None:
        self._source, self._number, self._context = source, number, context
        self.concept, self.decimals = number.concept, number.decimals

    @cached_property
    def _about(self) -> About:  # type: ignore[override]
        start, end, dimensions = self._context
        label = ", ".join([self.concept, *(member for _, member in dimensions)])
        return About(self._number.unit, start, end, self._source.inventory.ticker, label)

    @property
    def value(self) -> Decimal | None:
        """Exact and fully scaled, or None where the filer tagged it as nil."""
        return None if self._number.value is None else Decimal(self._number.value)

    @property
    def dimensions(self) -> dict[str, str]:
        """Each axis with its member. Empty for the company as a whole."""
        return dict(self._context.dimensions)

    @property
    def period(self) -> str:
        """Its kind: annual, quarterly, instant, 6-months, 9-months, trailing-year, or N-days."""
        return period_kind(self.period_start, self.period_end, self._source.quarter_end)

    @property
    def _pinned(self) -> PinnedText:
        return self._source.document

    @property
    def path(self) -> str:
        """The file that tags it."""
        return self._source.file.path

    @property
    def start(self) -> int:
        """Its place in the document's text."""
        return self._number.start

    @property
    def span(self) -> tuple[int, int]:
        """Its place in the document's text, which is empty if it is hidden."""
        return self._number.start, self._number.end

    @cached_property
    def printed(self) -> Decimal | None:
        """The number as printed: unscaled, and with the printed sign."""
        if self.value is None or self.hidden:
            return self.value
        return as_printed(self._source.document.text, *self.span, self.value)

    @property
    def hidden(self) -> bool:
        """The page shows no text for it, so its citation quotes the markup."""
        return self._number.start == self._number.end

    @cached_property
    def citation(self) -> Citation:
        """The number as printed, and its place."""
        number, document = self._number, self._source.document
        if not self.hidden:
            return citation_at(document, number.start, number.end)
        anchor = Anchor("bytes", number.first_byte, number.last_byte)
        markup = _markup_at(document, anchor)
        view = partial(SourceView, document, 0, 0, hidden=anchor)
        return Citation(markup, document.locator + fragment(anchor), view=view)

    def to_json(self) -> Any:
        record = {name: getattr(self, name) for name in FactRows.columns if name != "period"}
        return {**record, "value": json_number(self.value), **({"hidden": True} if self.hidden else {})}

    @property
    def amount(self) -> str:
        """The value as text, with thousands separators."""
        return "nil" if self.value is None else f"{self.value:,f}"

    @property
    def when(self) -> str:
        """The period as text."""
        return " to ".join(filter(None, (self.period_start, self.period_end))) or "forever"

    def _title(self) -> str:
        parts = [f"{self.concept} = {self.amount} {self.unit}", self.when, *self.dimensions.values()]
        return ", ".join(parts)


class FactRows(PinnedRows[Fact]):
    _json_keys: ClassVar[Sequence[str]] = ("version", "facts")
    columns = dtypes(
        "concept value unit period period_start period_end dimensions decimals path locator markdown",
        value="float64",
        period_start="datetime64[s]",
        period_end="datetime64[s]",
        dimensions="object",
        decimals="Int64",
    )
