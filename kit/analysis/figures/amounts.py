"""How a table writes its numbers: amounts and shares in one scale, and the rest unscaled."""

from collections.abc import Iterable
from decimal import Decimal

from kit.analysis.figures import units
from kit.analysis.figures.figure import Figure
from kit.documents.numerals import EXACT, SCALE_NAMES, places_in, to_places

TABLE_SCALES = {0: "", **{power: f"{SCALE_NAMES[power]}s" for power in (3, 6, 9)}}
MAX_DIGITS = 8
# With no unit to go by, a number under this that has cents is taken for a per-share figure.
MAX_PER_SHARE = 10_000


class Scale:
    """The largest that loses nothing, which is usually the filing's own, unless the numbers get too long."""

    def __init__(self, figures: Iterable[Figure], *, scaled: bool = True) -> None:
        present = [figure for figure in figures if figure.value is not None]
        self._kinds = {_kind(figure) for figure in present}
        self.currencies = sorted({code for f in present if (code := units.currency_of(f.unit))})
        leading = "amount" if "amount" in self._kinds else "shares"
        sizes = [abs(f.value) for f in present if scaled and f.value and _kind(f) == leading]
        # One decimal place is allowed, since many filings print millions that way.
        exact = [power for power in (3, 6) if sizes and all(_places(v.scaleb(-power)) <= 1 for v in sizes)]
        self.power = max((power for power in exact if max(sizes) >= 10**power), default=0)
        while sizes and max(sizes).scaleb(-self.power) >= 10**MAX_DIGITS and self.power < max(TABLE_SCALES):
            self.power += 3
        self._places = {
            kind: self._places_for([abs(f.value) for f in present if f.value and _kind(f) == kind])
            for kind in ("amount", "shares")
        }
        unscaled = (f for f in present if _kind(f) in ("per share", "ratios") and len(f.sources) == 1)
        printed = [_places(figure.sources[0].value or Decimal(0)) for figure in unscaled]
        self._printed_places = min(max([2, *printed]), units.MAX_PLACES)

    def _places_for(self, sizes: list[Decimal]) -> int:
        needed = max((_places(size.scaleb(-self.power)) for size in sizes), default=0)
        return min(needed, 1 if self.power else 2)

    @property
    def caption(self) -> str:
        """Such as "USD in millions, except per share"."""
        money = self.currencies[0] if len(self.currencies) == 1 else "Amounts"
        scaled = [name for kind, name in (("amount", money), ("shares", "shares")) if kind in self._kinds]
        exempt = [kind for kind in ("per share", "percentages", "ratios") if kind in self._kinds]
        if not scaled:
            return f"{money} per share" if "per share" in exempt and self.currencies else ""
        caption = " and ".join(scaled) + (f" in {TABLE_SCALES[self.power]}" if self.power else "")
        if exempt and self.power:
            caption += f", except {' and '.join(exempt)}"
        if len(self.currencies) > 1:
            caption += ". Currencies differ, and are not converted"
        return caption[0].upper() + caption[1:]

    def written(self, figure: Figure) -> str:
        """A negative number is in brackets. Where currencies differ, each amount has its own."""
        if (value := figure.value) is None:
            return "n/a"
        size, places, percent = self._shown(figure)
        text = f"{to_places(size, places):,f}{percent}"
        return self._currency(figure) + (f"({text})" if value < 0 else text)

    def number_format(self, figure: Figure) -> str:
        """What makes a spreadsheet show it as `written` does."""
        _, places, percent = self._shown(figure)
        digits = f"#,##0.{'0' * places}".rstrip(".") + percent
        before = f'"{currency}"' if (currency := self._currency(figure)) else ""
        return f"{before}{digits}_);{before}({digits})"

    def power_of(self, figure: Figure) -> int:
        return self.power if _kind(figure) in self._places else 0

    def unit_of(self, figure: Figure) -> str:
        """Such as "USD millions"."""
        unit = "ratio" if figure.unit == units.PURE else figure.unit.replace("/shares", " per share")
        return f"{unit} {TABLE_SCALES[self.power_of(figure)]}".strip() or "units"

    def _shown(self, figure: Figure) -> tuple[Decimal, int, str]:
        """Its size, its decimal places and any percent sign."""
        kind, size = _kind(figure), abs(figure.value or Decimal(0))
        if kind in self._places:
            size, places = size.scaleb(-self.power), self._places[kind]
        elif kind == "percentages":
            size, places = size.scaleb(2), 1
        else:
            places = self._printed_places
        if size and size < Decimal(5).scaleb(-places - 1):
            # A small number must not pass for zero.
            places = -size.adjusted()
        return size, places, "%" if kind == "percentages" else ""

    def _currency(self, figure: Figure) -> str:
        currency = units.currency_of(figure.unit) if len(self.currencies) > 1 else None
        return f"{currency} " if currency else ""


def _places(value: Decimal) -> int:
    return places_in(value.normalize(EXACT))


def _kind(figure: Figure) -> str:
    unit, value = figure.unit, figure.value or Decimal(0)
    if figure._about.is_percentage:
        return "percentages"
    if unit.endswith("/shares") or (not unit and abs(value) < MAX_PER_SHARE and _places(value)):
        return "per share"
    if unit == units.SHARES:
        return "shares"
    return "amount" if not unit or unit == units.currency_of(unit) else "ratios"
