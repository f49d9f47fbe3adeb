"""What a page's end cuts off a table: the rest of a comment, or one last row."""

from collections.abc import Container

from kit.documents.tables.grid import Grid, Kind
from kit.documents.tables.layout.bands import Band
from kit.documents.tables.layout.block import LineBlock
from kit.documents.tables.layout.lines import PrintedLine, joined_text
from kit.documents.tables.layout.regions import Region


def finish_comment(grid: Grid, bands: list[Band], region: Region, furniture: Container[int]) -> Region:
    """Add the lines that open `region` to the table's last comment if they end it, and return the others."""
    headings = " ".join(cell.text for row in grid.rows for cell in row if cell.heading).split()
    first = 0
    while first < len(region) and (
        region[first].start in furniture
        or (len(region[first].runs) > 1 and set(region[first].text.split()) <= set(headings))
    ):
        first += 1
    column = _column_of(region[first], bands) if first < len(region) else None
    cell = next((cell for cell in grid.rows[-1] if cell.first == column and cell.kind is Kind.TEXT), None)
    if cell is None:
        return region
    last = first + 1
    while last < len(region) and _column_of(region[last], bands) == column:
        last += 1
    runs = [line.runs[0] for line in region[first:last]]
    # The next row's own comment may start above its label, but is drawn after it.
    is_next_rows = any(line.start < runs[0].start for line in region[last:] if line.start not in furniture)
    if is_next_rows or not (runs[0].text[0].islower() or runs[-1].text.endswith(".")):
        return region
    cell.text, cell.end = f"{cell.text} {joined_text(runs)}", runs[-1].end
    return region[last:]


def is_last_row(block: LineBlock, bands: list[Band], region: Region, furniture: Container[int]) -> bool:
    """One row with no headings is no table, unless it opens the page and fills the last table's columns."""
    columns = [band for band in bands if not band.worded]
    return (
        len(columns) == len(block.figures) > 1
        and all(band.meets(run) for band, run in zip(columns, block.figures, strict=True))
        and all(line.start in furniture for line in region[: block.first])
    )


def _column_of(line: PrintedLine, bands: list[Band]) -> int | None:
    """The column of words that the whole line is flush with. The labels are column 0."""
    if len(line.runs) > 1 or line.runs[0].bold or line.runs[0].is_figure:
        return None
    flush = (
        at for at, band in enumerate(bands, 1) if band.worded and abs(band.left - line.left) < line.height
    )
    return next(flush, None)
