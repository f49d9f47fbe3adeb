"""One tagged number, and the way back to it."""

from __future__ import annotations

from decimal import Decimal
from functools import cached_property
from typing import Any

from kit.analysis.document import Document
from kit.analysis.figures.cache import tagged_in
from kit.analysis.figures.periods import period_kind
from kit.analysis.quoting.citation import Citable, Citation, citation_at
from kit.analysis.quoting.locator import fragment
from kit.documents import Anchor
from kit.documents.xbrl import Context, TaggedNumber
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


def json_number(value: Decimal | None) -> int | float | None:
    if value is None:
        return None
    return int(value) if value == value.to_integral_value() else float(value)


def hidden_fact_quote(document: Document, anchor: Anchor) -> str | None:
    """How a fact that the page does not show is quoted: as its markup. None if `anchor` is no such fact."""
    hidden = tagged_in(document.store, document.file).hidden
    if anchor.unit != "bytes" or (anchor.start, anchor.end) not in hidden:
        return None
    return _markup_at(document, anchor)


def _markup_at(document: Document, anchor: Anchor) -> str:
    data = document.store.blobs.read_range(document.file, anchor.start, anchor.end - anchor.start)
    return data.decode(document.content.encoding or "utf-8", "replace")


class Filing:
    """The file that facts came from. Its text is loaded only when one of them is cited."""

    def __init__(self, store: Store, inventory: Inventory, file: File) -> None:
        self._store, self._inventory = store, inventory
        self.file = file if file.form else store.texts.described(file)
        self.quarter_end = self.file.period_end if (self.file.form or "").startswith("10-Q") else None

    @cached_property
    def document(self) -> Document:
        return Document(self._store, self._inventory, self.file)


class Fact(Citable):
    """`value` is exact, or None where the filer tagged it as nil. An instant has no `period_start`."""

    def __init__(self, filing: Filing, number: TaggedNumber, context: Context) -> None:
        self.filing, self._number, self._context = filing, number, context
        self.concept, self.unit, self.decimals = number.concept, number.unit, number.decimals
        self.period_start, self.period_end, _ = context

    @property
    def value(self) -> Decimal | None:
        return None if self._number.value is None else Decimal(self._number.value)

    @property
    def dimensions(self) -> dict[str, str]:
        return dict(self._context.dimensions)

    @property
    def period(self) -> str:
        """Its kind: annual, quarterly, instant, 6-months, 9-months, trailing-year, or N-days."""
        return period_kind(self.period_start, self.period_end, self.filing.quarter_end)

    @property
    def path(self) -> str:
        return self.filing.file.path

    @property
    def start(self) -> int:
        """Its place in the document's text."""
        return self._number.start

    @property
    def hidden(self) -> bool:
        """The page shows no text for it, so its citation quotes the markup."""
        return self._number.start == self._number.end

    @cached_property
    def citation(self) -> Citation:
        number, document = self._number, self.filing.document
        if not self.hidden:
            return citation_at(document, number.start, number.end)
        anchor = Anchor("bytes", number.first_byte, number.last_byte)
        return Citation(_markup_at(document, anchor), document.locator + fragment(anchor))

    def to_json(self) -> Any:
        return {
            "concept": self.concept,
            "value": json_number(self.value),
            "unit": self.unit,
            "period_start": self.period_start,
            "period_end": self.period_end,
            "dimensions": self.dimensions,
            "decimals": self.decimals,
            "path": self.path,
            "locator": self.locator,
            "markdown": self.markdown,
            **({"hidden": True} if self.hidden else {}),
        }

    @property
    def amount(self) -> str:
        return "nil" if self.value is None else f"{self.value:,f}"

    @property
    def when(self) -> str:
        return " to ".join(filter(None, (self.period_start, self.period_end))) or "forever"

    def _title(self) -> str:
        parts = [f"{self.concept} = {self.amount} {self.unit}", self.when, *self.dimensions.values()]
        return ", ".join(parts)
