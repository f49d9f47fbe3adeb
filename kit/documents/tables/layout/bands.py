"""The columns of a table's body."""

from dataclasses import dataclass

from kit.documents.tables.layout.block import LineBlock
from kit.documents.tables.layout.lines import WordRun
from kit.documents.tables.values import is_symbol


@dataclass(slots=True)
class Band:
    """The stretch of the page's width that a column's values take."""

    left: float
    right: float
    worded: bool = False

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def shared(self, left: float, right: float) -> float:
        return min(self.right, right) - max(self.left, left)

    def meets(self, other: "Band | WordRun") -> bool:
        return self.shared(other.left, other.right) > 0


def find_bands(block: LineBlock) -> list[Band]:
    """Full rows go first, so that a cell which spans two columns cannot join them."""
    bands: list[Band] = []
    for runs in sorted(map(block.values, block.body), key=len, reverse=True):
        for run in runs:
            if is_symbol(run.text):
                continue
            met = [band for band in bands if band.shared(run.digits_left, run.right) > 0]
            if not met:
                bands.append(Band(run.digits_left, run.right, not run.is_figure))
            elif len(met) == 1:
                met[0].left, met[0].right = min(met[0].left, run.digits_left), max(met[0].right, run.right)
                met[0].worded &= not run.is_figure
    bands.sort(key=lambda band: band.left)
    return _with_empty_columns(_joined(bands, block), block)


def _with_empty_columns(bands: list[Band], block: LineBlock) -> list[Band]:
    """A heading with no values under it, between neighbours that have their own, keeps its place."""
    runs = block.values(block.header[-1]) if block.header else []
    headed = [any(band.meets(run) for run in runs) for band in bands]
    empty = []
    for run in runs:
        at = sum(band.right <= run.left for band in bands)
        if (at == len(bands) or run.right <= bands[at].left) and at and all(headed[at - 1 : at + 1]):
            empty.append(Band(run.left, run.right, worded=True))
    return sorted([*bands, *empty], key=lambda band: band.left)


def _joined(bands: list[Band], block: LineBlock) -> list[Band]:
    """Dashes may be centred where figures are flush right, and a total may be set off a little."""
    used = [{band_of(run, bands) for run in block.values(line)} for line in block.body] if bands else []
    headings = [run for line in block.header for run in line.runs]
    joined = bands[:1]
    for index, band in enumerate(bands[1:], 1):
        last = joined[-1]
        headed = all(
            any(one.meets(run) and not other.meets(run) for run in headings)
            for one, other in ((last, band), (band, last))
        )
        near = band.left - last.right < 2 * block.body[0].height
        if near and not headed and not any({index - 1, index} <= row for row in used):
            last.right = band.right
            used = [row | {index} if index - 1 in row else row for row in used]
        else:
            joined.append(band)
    return joined


def band_of(run: WordRun, bands: list[Band]) -> int:
    return max(range(len(bands)), key=lambda index: bands[index].shared(run.digits_left, run.right))
