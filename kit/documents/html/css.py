"""What CSS declarations mean for whether text can be seen, and whether it stands apart."""

import re
from functools import lru_cache
from typing import NamedTuple

# Red, green and blue; or a name that is only compared with others; or None where it cannot be known.
Colour = tuple[int, int, int] | str | None

TRANSPARENT = "transparent"
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
# Lengths are in points.
DEFAULT_SIZE = 12.0
TOO_SMALL = 1.0
SPACE_IN_EMS = 0.25
_FAR_BEFORE, _FAR_AFTER = -700, 5000
_PAGE = 600
_FAINTEST = 0.02
_SAME_SHADE = 12

_POINTS = {"pt": 1, "px": 0.75, "": 0.75, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12, "rem": DEFAULT_SIZE}
_NAMED = {"white": "fff", "black": "000", "red": "f00", "blue": "00f", "navy": "000080", "silver": "c0c0c0"}
_NAMED |= {"gray": "808080", "grey": "808080", "snow": "fffafa", "whitesmoke": "f5f5f5", "yellow": "ff0"}
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_DECLARATION = re.compile(r"(?:^|(?<=;))\s*+([\w-]++)\s*+:((?:\([^()]*+\)|[^;])*+)")
_LENGTH = re.compile(r"([-+]?(?:\d{1,9}(?:\.\d*)?|\.\d+))([a-z%]*)")
_HEX = re.compile(r"#?([0-9a-f]{6}|[0-9a-f]{3})([0-9a-f]{1,2})?")
_RGB = re.compile(r"rgba?\( *(\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3})(?:[,/ ]+(\d*\.?\d+)(%?))? *\)")
_SIZE_IN_FONT = re.compile(r"(?<![\w./])(?:[\d.]+(?:[a-z]+|%)|0)(?![\w.])")
_CLIPPED = re.compile(r"rect\((?:[, ]*[01](?:px)?){4} *\)|inset\((?:50|100)%\)|scale[xy]?\(0(?:, ?0)?\)")


class Look(NamedTuple):
    """What an element's own style says. An empty string leaves a property as it is inherited."""

    display: str
    gone: bool
    """It and all inside it are clear, clipped away or off the page."""
    shut: bool
    """Its box has no room, and hides what overflows."""
    visibility: str
    size: str
    colour: Colour
    background: Colour
    positioned: bool
    before: float
    after: float
    """The room that it keeps on each side."""


def _declarations(style: str) -> dict[str, str]:
    """The last value of each property, unless an earlier one is important. Shorthands are taken apart."""
    values = {}
    written = _DECLARATION.findall(_COMMENT.sub("", style.lower()))
    if "!" in style:
        written.sort(key=lambda pair: "!" in pair[1])
    for name, whole in written:
        value = whole.partition("!")[0].strip()
        if name in ("margin", "padding") and (sides := value.split()):
            right = sides[:2][-1]
            values[f"{name}-right"], values[f"{name}-left"] = right, sides[3] if len(sides) > 3 else right
        elif name == "font":
            values["font-size"] = size[0] if (size := _SIZE_IN_FONT.search(value)) else "medium"
        else:
            values["background-color" if name == "background" else name] = value
    return values


@lru_cache(1024)
def points(length: str, em: float = DEFAULT_SIZE) -> float | None:
    if not (parts := _LENGTH.fullmatch(length)):
        return None
    unit = {"em": em, "%": em / 100}.get(parts[2], _POINTS.get(parts[2]))
    return None if unit is None else float(parts[1]) * unit


@lru_cache(1024)
def _colour(value: str) -> Colour:
    if value in ("", "inherit"):
        return ""
    if digits := _HEX.fullmatch(_NAMED.get(value, value)):
        red, green, blue = bytes.fromhex(
            digits[1] if len(digits[1]) == 6 else re.sub(".", r"\g<0>" * 2, digits[1])
        )
        return TRANSPARENT if digits[2] in ("0", "00") else (red, green, blue)
    if parts := _RGB.fullmatch(value):
        opacity = float(parts[4] or 1) / (100 if parts[5] else 1)
        return TRANSPARENT if opacity <= _FAINTEST else (int(parts[1]), int(parts[2]), int(parts[3]))
    return value if value.isalpha() and value not in ("initial", "unset", "currentcolor") else None


def same_colour(one: Colour, other: Colour) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return all(abs(a - b) <= _SAME_SHADE for a, b in zip(one, other, strict=True))
    return one is not None and one == other


@lru_cache(4096)
def look_of(style: str) -> Look:
    values = _declarations(style)
    get = values.get
    colour, background = _colour(get("color", "")), _colour(get("background-color", ""))
    if get("background-image", "none") != "none":
        background = None
    if background in (TRANSPARENT, "none"):
        background = ""
    if "-webkit-background-clip" in values or "background-clip" in values:
        colour = None
    display, positioned = get("display", ""), get("position") in ("absolute", "fixed")
    before = sum(_lengths(values, "margin-left", "padding-left"))
    after = sum(_lengths(values, "margin-right", "padding-right"))
    if display == "inline-block":
        after += max(_lengths(values, "width", "min-width"), default=0)
    if positioned or display == "table-cell":
        before = after = float("inf")
    sides = (
        _lengths(values, "width", "height", "max-width", "max-height") if get("overflow") == "hidden" else ()
    )
    shut = min(sides, default=DEFAULT_SIZE) <= TOO_SMALL
    visibility, size = get("visibility", ""), get("font-size", "")
    return Look(
        display, _is_gone(values), shut, visibility, size, colour, background, positioned, before, after
    )


def _lengths(values: dict[str, str], *names: str) -> list[float]:
    """Those that are given. A percentage of an unknown width is counted as of a usual one."""
    lengths = []
    for name in names:
        if (value := values.get(name)) and (
            length := points(value, _PAGE if "%" in value else DEFAULT_SIZE)
        ) is not None:
            lengths.append(length)
    return lengths


def _is_gone(values: dict[str, str]) -> bool:
    shifts = _lengths(values, "text-indent", "margin-left")
    if "position" in values and values["position"] != "static":
        shifts += _lengths(values, "left", "top", "right")
        if max(_lengths(values, "left"), default=0) >= _FAR_AFTER:
            return True
    if (opacity := _LENGTH.fullmatch(values.get("opacity", ""))) and float(opacity[1]) <= _FAINTEST:
        # It may fade in.
        return not any(name.startswith(("animation", "transition")) for name in values)
    clipping = values.get("clip") or values.get("clip-path") or values.get("transform", "")
    return min(shifts, default=0) <= _FAR_BEFORE or bool(_CLIPPED.fullmatch(clipping))
