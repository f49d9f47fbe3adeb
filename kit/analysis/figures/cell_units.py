"""The unit and scale of each cell of a table: from its own symbol, its column, its row, or the captions."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from kit.analysis.figures import units
from kit.analysis.figures.cell_currencies import TableCurrencies
from kit.analysis.figures.cell_quantities import TableQuantities, label_of
from kit.analysis.figures.quantities import Quantity
from kit.analysis.figures.scales import Scales, note_on_page, scales_in, standing_note
from kit.analysis.figures.written import read_number
from kit.documents import Text
from kit.documents.numerals import places_in
from kit.documents.tables.grid import Cell
from kit.documents.tables.tidy import Column, Line, Tidy

# No company has more, so a count that would pass it is not in the table's scale.
MOST_SHARES = 2 * 10**11
FEWEST_SHARES = 10**6


class Measure(NamedTuple):
    unit: str
    power: int | None
    """The power of ten of its scale, or None where the table does not say."""
    is_percentage: bool = False


_WHOLE_COUNT = re.compile(r"average|basic|diluted|shares outstanding", re.I)
_SUBUNITS = re.compile(r"\b(?:cents|pence)\b|\(p\)", re.I)


class TableUnits:
    """`captions` are the lines over the whole table."""

    def __init__(self, tidy: Tidy, statement: str | None, captions: Sequence[str], content: Text) -> None:
        self._tidy, self._statement, self._content = tidy, statement, content
        self._currencies = TableCurrencies(tidy, captions, content)

    def of(self, line: Line, column: Column, cell: Cell) -> Measure:
        heading, label = " ".join(column.header), label_of(line, cell)
        if cell.unit == "%":
            return Measure(units.PURE, -2, is_percentage=True)
        currency = self._currencies.of(cell, column)
        own, per_share = read_number(cell.text), f"{currency}/shares" if currency else ""
        if own and own.measure == "cents":
            return Measure(per_share, own.power)
        if cell.unit in ("p", "c"):
            return Measure(per_share, -2)
        if own and own.measure:
            return Measure(units.PURE, own.power, is_percentage=own.measure != "times")
        quantity = self._quantities.of(line, column, cell)
        notes = [scales_in(text) for text in (label, heading, line.section or "")]
        if quantity is Quantity.PERCENT:
            return Measure(units.PURE, -2, is_percentage=True)
        if quantity is Quantity.PER_SHARE:
            above = self._quantities.words_above(line, column)
            in_cents = _SUBUNITS.search(f"{label} {heading} {line.section} {above}")
            return Measure(per_share, -2 if in_cents else 0)
        if own and own.scale:
            return Measure(units.SHARES if quantity is Quantity.SHARES else currency, own.scale)
        if quantity is Quantity.OTHER:
            return Measure("", notes[0].money)
        if quantity is Quantity.SHARES:
            return Measure(
                units.SHARES, _share_power([*notes, self._scales], cell, f"{line.section} {label}")
            )
        return Measure(currency, next((n.money for n in (*notes, self._scales) if n.money is not None), None))

    @cached_property
    def _quantities(self) -> TableQuantities:
        return TableQuantities(self._tidy, self._statement, is_scaled=bool(self._scales.money))

    @cached_property
    def _scales(self) -> Scales:
        tidy = self._tidy
        power = len(str(tidy.scale)) - 1 if tidy.scale else None
        if (
            power is None
            and self._statement
            and (note := note_on_page(self._content.text, tidy.start, tidy.end))
        ):
            return scales_in(note)
        if power is None and self._currencies.printed and (note := standing_note(self._content, tidy.start)):
            general = scales_in(note)
            return general if general.shares != general.money else general._replace(names_money=True)
        stated = scales_in(f"({tidy.scale_note})") if tidy.scale_note and power else Scales()
        return stated if any(stated) else Scales(power, power)


def _share_power(notes: list[Scales], cell: Cell, subject: str) -> int | None:
    note = next((note for note in notes if note.shares is not None), None)
    if not (note and note.shares and isinstance(cell.value, Decimal)):
        return note.shares if note else None
    # A company's own count runs to millions, so a small one is scaled. A count of options may be in full.
    is_scaled = places_in(cell.value) or (_WHOLE_COUNT.search(subject) and abs(cell.value) < FEWEST_SHARES)
    is_possible = abs(cell.value) * 10**note.shares <= MOST_SHARES
    return note.shares if is_possible and (is_scaled or not note.names_money) else None
