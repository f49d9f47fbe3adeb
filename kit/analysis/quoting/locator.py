"""Locators: addresses of exact places in pinned files, and the Markdown links that carry them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from urllib.parse import quote, unquote

from kit.documents import Anchor, Area
from kit.documents.dates import YEAR
from kit.documents.numerals import SYMBOL
from kit.documents.places import MAX_BOXES, Box
from kit.errors import InputError
from kit.terminal import printable

HASH_DIGITS = 32
_BOX = r"[0-9]{1,5}(?:,[0-9]{1,5}){3}"
_BOXES = rf"{_BOX}(?:\+{_BOX}){{0,{MAX_BOXES - 1}}}"
PLACE = (
    r"(?P<unit>[a-z]+)=(?P<start>[0-9]{1,15})(?:-(?P<end>[0-9]{1,15}))?"
    rf"(?:@(?P<boxes>{_BOXES})(?:/(?P<last_boxes>{_BOXES}))?)?"
)
LOCATOR = re.compile(
    r"evidence://(?P<ticker>[^/?#\s]+)/(?P<version>[^/?#\s]+)/(?P<path>[^?#\s]+)"
    rf"\?sha256=(?P<hash>[0-9a-fA-F]{{{HASH_DIGITS},64}})(?:#{PLACE})?"
)
# Filings give a figure's "$", "%" and ")" cells of their own. After a year, "%" opens a heading.
_CELL_OF_A_SYMBOL = re.compile(rf"(?<={SYMBOL})\t(?=[\d(])|(?<=[\d)])(?<!\b{YEAR})\t(?=[%)]+(?:[\t\n]|$))")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>$|~]|&(?=#?\w+;)")


@lru_cache(4096)
def file_address(ticker: str, version: str, path: str, sha256: str) -> str:
    """The locator of a whole file."""
    parts = f"{quote(ticker, safe='')}/{quote(version, safe='')}/{quote(path)}"
    return f"evidence://{parts}?sha256={sha256[:HASH_DIGITS]}"


def fragment(anchor: Anchor) -> str:
    if not isinstance(anchor, Area):
        return _range(anchor)
    pages = (
        "+".join(",".join(map(str, box)) for box in boxes) for boxes in (anchor.boxes, anchor.last_boxes)
    )
    return f"{_range(anchor)}@{'/'.join(filter(None, pages))}"


def _boxes(written: str | None) -> list[Box]:
    return [Box(*map(int, box.split(","))) for box in written.split("+")] if written else []


def anchor_in(parts: re.Match[str]) -> Anchor | None:
    """The place that `PLACE` matched, if any."""
    if not parts["unit"]:
        return None
    start, end = int(parts["start"]), int(parts["end"] or parts["start"])
    if parts["boxes"]:
        return Area(start, end, _boxes(parts["boxes"]), _boxes(parts["last_boxes"]))
    return Anchor(parts["unit"], start, end)


def _is_whole(parts: re.Match[str]) -> bool:
    """Bytes need an end, and boxes need a page: one list for one page, two for a range."""
    if parts["boxes"]:
        return parts["unit"] == "page" and bool(parts["last_boxes"]) == (parts["end"] is not None)
    return parts["unit"] != "bytes" or parts["end"] is not None


def _range(anchor: Anchor) -> str:
    unit, start, end = anchor
    return f"#{unit}={start}" if start == end and unit != "bytes" else f"#{unit}={start}-{end}"


@dataclass(frozen=True)
class Locator:
    ticker: str
    version: str
    path: str
    sha256: str
    """The leading digits of the file's hash."""
    anchor: Anchor | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = LOCATOR.fullmatch(text.strip())
        if parts is None or not _is_whole(parts):
            raise InputError(
                f"{text[:200]!r} is not a locator. One looks like "
                "evidence://TICKER/VERSION/PATH?sha256=HASH#bytes=START-END. Copy it whole from a result."
            )
        ticker, version, path = map(unquote, parts.group("ticker", "version", "path"))
        return cls(ticker.upper(), version, path, parts["hash"].lower(), anchor_in(parts))

    @classmethod
    def within(cls, text: str) -> Self:
        """Like `parse`, but `text` may also be a whole citation."""
        if "calc:" in text and len(LOCATOR.findall(text)) > 1:
            raise InputError(
                "A calculation has several sources. Open one of its locators, or verify it to see them all."
            )
        found = LOCATOR.search(text) if text.rstrip().endswith(")") else None
        return cls.parse(found[0] if found and text[found.end() :].strip() == ")" else text)

    def __str__(self) -> str:
        address = file_address(self.ticker, self.version, self.path, self.sha256)
        return address + fragment(self.anchor) if self.anchor else address

    def in_words(self) -> str:
        """The place, for a reader."""
        place = ", " + _range(self.anchor)[1:].replace("=", " ").replace("-", "–") if self.anchor else ""
        return f"{self.path}{place}, in {self.ticker} at {self.version}"


def one_line(text: str) -> str:
    """`text` as a citation spells it."""
    text = _CELL_OF_A_SYMBOL.sub("", text) if "\t" in text else text
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(printable(line).split())


def markdown_link(text: str, locator: str) -> str:
    """A citation: a link whose text is the quote, escaped so that it stays text."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))
    return f"[{escaped}]({locator})"


def locator_of(result: object) -> object:
    """The place that a hit, a passage or a figure stands for. Anything else is given back as it is."""
    match getattr(result, "sources", None):
        case [source]:
            result = source
        case [_, *_] as sources:
            raise InputError(
                f"This figure rests on {len(sources)} others. Display it to see them all, or open one of "
                "its .sources."
            )
    return getattr(result, "locator", result)
