"""Whether a sheet's captions still state the scale and the currency that its cells are in."""

from collections import defaultdict
from collections.abc import Iterator

from kit.analysis.export.excel.finding import CitedCells
from kit.analysis.figures import units
from kit.analysis.figures.amounts import TABLE_SCALES
from kit.analysis.figures.workbook.notes import CellNote
from kit.documents.office.saved_cells import CellAddress
from kit.documents.tables.captions import stated_scale


def wrong_captions(found: CitedCells) -> Iterator[tuple[CellAddress, CellNote, str]]:
    """Each caption that misstates a cell under it, with that cell's note and the reason.

    A sheet may have several tables, so a cell is content with any caption above it.
    """
    labels = {text for note in found.cited.values() for text in (note.row, note.column)}
    captions: dict[str, list[tuple[CellAddress, str]]] = defaultdict(list)
    for at, cell in found.cells.items():
        if isinstance(text := cell.value, str) and text not in labels and stated_scale(text) is not None:
            captions[at.sheet].append((at, text))
    blamed = set()
    for at, note in found.cited.items():
        shrunk = found.cells[at].format_power
        above = [(place, text) for place, text in captions[at.sheet] if place.row < at.row]
        if not above or shrunk is None or not (measure := _measure(note)):
            continue
        power, nearest = note.powers[0] + shrunk, above[-1][0]
        if nearest not in blamed and not any(_states(text, measure, power) for _, text in above):
            blamed.add(nearest)
            shown = f"{measure} {TABLE_SCALES.get(power, f'× 10^{power}')}".strip()
            yield nearest, note, f"{at.letters} shows {shown}, which this caption misstates. Correct it."


def _measure(note: CellNote) -> str | None:
    """Its currency, or shares. A caption's scale is not that of a ratio or a per-share figure."""
    measure = (note.unit or "").removesuffix(TABLE_SCALES[note.powers[0]]).strip()
    return measure if measure in (units.SHARES, units.currency_of(measure)) else None


def _states(caption: str, measure: str, power: int) -> bool:
    currency = units.currency_named(caption, measure if units.sign_fits("$", measure) else "USD")
    return stated_scale(caption) == power and (measure == units.SHARES or currency in (None, measure))
