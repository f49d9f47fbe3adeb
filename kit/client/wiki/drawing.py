"""Boxes, arrows and labels, as SVG or as PNG. The ground is white, so it reads the same in every theme."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

MARGIN = 10
PIXELS_PER_POINT = 2
MOST_PIXELS = 16_000_000
INK, LINE, FILL, FIRST_FILL, GROUND = "#1c2430", "#4a78b8", "#e6eefa", "#ffe9a8", "#ffffff"
HEAD = 7
DASHES = "4 3"
# Near enough to Helvetica's and Arial's widths, in ems.
_NARROW, _WIDE = "iIjlft.,:;'!()/ r-", "mwMW…&@"

Point = tuple[float, float]


def width_of(text: str, size: float) -> float:
    def ems(letter: str) -> float:
        if letter in _WIDE or unicodedata.east_asian_width(letter) in "WF":
            return 0.95
        return 0.29 if letter in _NARROW else 0.7 if letter.isupper() else 0.555

    return size * sum(map(ems, text))


class LabelBox(NamedTuple):
    """`x` and `y` are its centre, as they are a label's."""

    x: float
    y: float
    width: float
    height: float
    text: str
    size: float
    is_first: bool


class Label(NamedTuple):
    x: float
    y: float
    text: str
    size: float

    @property
    def box(self) -> LabelBox:
        """It hides the lines behind it."""
        return LabelBox(
            self.x, self.y, width_of(self.text, self.size) + 4, self.size + 2, self.text, self.size, False
        )


class Arrow(NamedTuple):
    points: tuple[Point, ...]
    """A line to the second, a Bézier curve to the fifth, and a line to the sixth."""
    heading: int
    dashed: bool

    @property
    def head(self) -> list[Point]:
        x, y = self.points[-1]
        return [(x, y), (x - self.heading * HEAD, y - HEAD / 2), (x - self.heading * HEAD, y + HEAD / 2)]


class Drawing(NamedTuple):
    arrows: list[Arrow]
    boxes: list[LabelBox]
    labels: list[Label]

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        xs = [box.x + side * box.width / 2 for box in self.boxes for side in (-1, 1)]
        ys = [box.y + side * box.height / 2 for box in self.boxes for side in (-1, 1)]
        left, top = int(min(xs)) - MARGIN, int(min(ys)) - MARGIN
        return left, top, int(max(xs)) + MARGIN - left, int(max(ys)) + MARGIN - top

    def _texts(self) -> Iterator[tuple[LabelBox, str, str]]:
        """Each with its fill and its outline."""
        yield from ((label.box, GROUND, GROUND) for label in self.labels)
        yield from ((box, FIRST_FILL if box.is_first else FILL, LINE) for box in self.boxes)

    def svg(self) -> str:
        shapes = [
            Markup('<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>').format(*self.bounds, GROUND)
        ]
        for arrow in self.arrows:
            path = "M{} L{} C{} {} {} L{}".format(*(f"{x:.1f} {y:.1f}" for x, y in arrow.points))
            head = " ".join(f"{x:.1f},{y:.1f}" for x, y in arrow.head)
            shapes.append(
                Markup(
                    '<path d="{0}" fill="none" stroke="{1}" stroke-dasharray="{2}"/>'
                    '<polygon points="{3}" fill="{1}"/>'
                ).format(path, LINE, DASHES if arrow.dashed else "none", head)
            )
        for (x, y, width, height, text, size, _), fill, outline in self._texts():
            shapes.append(
                Markup(
                    '<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}" fill="{}" stroke="{}"/>'
                    '<text x="{:.1f}" y="{:.1f}" font-size="{}">{}</text>'
                ).format(
                    x - width / 2, y - height / 2, width, height, fill, outline, x, y + size / 3, size, text
                )
            )
        frame = Markup(
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="{0} {1} {2} {3}" width="{2}" role="img" '
            'font-family="Helvetica,Arial,sans-serif" text-anchor="middle" fill="{4}">{5}</svg>'
        )
        return str(frame.format(*self.bounds, INK, Markup().join(shapes)))

    def png(self) -> bytes:
        """Drawn by PDFium, which the kit has already and which brings its own Helvetica."""
        from kit.documents.pdf.sketch import drawn_png

        left, top, width, height = self.bounds
        steps = [f"1 0 0 -1 {-left} {height + top} cm {_colour(LINE)} RG {_colour(LINE)} rg"]
        for arrow in self.arrows:
            points = [f"{x:.1f} {y:.1f}" for x, y in (*arrow.points, *arrow.head)]
            path = "{} m {} l {} {} {} c {} l S {} m {} l {} l f".format(*points)
            steps.append(f"[{DASHES if arrow.dashed else ''}] 0 d {path}")
        for (x, y, wide, high, text, size, _), fill, outline in self._texts():
            letters = "".join(map(_latin, text)).encode("cp1252", errors="replace").hex()
            steps.append(
                f"[] 0 d {_colour(fill)} rg {_colour(outline)} RG "
                f"{x - wide / 2:.1f} {y - high / 2:.1f} {wide:.1f} {high} re B {_colour(INK)} rg "
                f"BT /F {size} Tf 1 0 0 -1 {x - width_of(text, size) / 2:.1f} {y + size / 3:.1f} Tm "
                f"<{letters}> Tj ET"
            )
        scale = min(PIXELS_PER_POINT, (MOST_PIXELS / (width * height)) ** 0.5)
        return drawn_png("\n".join(steps), width, height, scale)


def _colour(hexadecimal: str) -> str:
    return " ".join(f"{part / 255:.2f}" for part in bytes.fromhex(hexadecimal[1:]))


def _latin(letter: str) -> str:
    """Without an accent that the font lacks."""
    return letter if letter.encode("cp1252", errors="ignore") else unicodedata.normalize("NFKD", letter)[0]
