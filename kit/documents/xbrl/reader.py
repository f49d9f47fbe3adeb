"""Reads each ix:nonFraction with its context and unit. What cannot be read for certain is listed."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from kit.documents.markup import PREFIX, Tags, attributes, content, visible_span
from kit.documents.text import Text
from kit.documents.xbrl import formats

MAX_SCALE = 100
MAX_MARKUP = 20_000

_SPLIT = "If the filing keeps that in another file, read this number from `tables`."
_PARTS = Tags(rf"{PREFIX}(?:nonFraction|fraction|context|unit)")
_LEAF = re.compile(rf"<{PREFIX}(instant|startDate|endDate|measure|unitDenominator)\b[^<>]*+>([^<]*+)", re.I)
_MEMBER = re.compile(
    rf"<{PREFIX}(?:explicit|typed)Member\b([^<>]*+)>(.*?)(?:</{PREFIX}(?:explicit|typed)Member|\Z)",
    re.I | re.S,
)
_SHOWN_ELSEWHERE = re.compile(r"-sec-ix-hidden\s*:\s*([\w.-]+)[^<>]*+>((?:\s*<[^/<>][^<>]*+>){0,5}[^<]*+)")
_NAMESPACE = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']*)""")


class Context(NamedTuple):
    period_start: str | None
    period_end: str | None
    dimensions: tuple[tuple[str, str], ...]


class TaggedNumber(NamedTuple):
    concept: str
    value: str | None
    """Exact, in plain digits. None where the filer tagged it as nil."""
    unit: str
    context: int
    decimals: int | None
    """The places to which it is accurate: -6 for millions. None if it is exact."""
    start: int
    end: int
    """Its place in the visible text. Empty if the page does not show it."""
    first_byte: int
    last_byte: int
    """The whole element in the source, the last byte excluded."""


class Unread(NamedTuple):
    concept: str
    text: str
    reason: str
    first_byte: int
    last_byte: int


class Tagged(NamedTuple):
    contexts: list[Context]
    numbers: list[TaggedNumber]
    unread: list[Unread]


class _Element(NamedTuple):
    start: int
    end: int
    name: str
    attributes: dict[str, str]
    content_start: int
    content_end: int | None
    """None if it is never closed."""


class _CannotRead(Exception):
    pass


def read_tagged(source: str, text: Text) -> Tagged:
    """The numeric facts in `source`, which is the decoded file that `text` was extracted from."""
    elements = list(_elements(source))
    facts = [element for element in elements if element.name.endswith("fraction")]
    if not facts:
        return Tagged([], [], [])
    used = {element.attributes.get("contextref") for element in facts}
    contexts: dict[str, Context] = {}
    units: dict[str, str] = {}
    for element in elements:
        name = element.attributes.get("id", "")
        if element.content_end is None or not (
            element.name == "unit" or (element.name == "context" and name in used)
        ):
            continue
        inner = source[element.content_start : min(element.content_end, element.content_start + MAX_MARKUP)]
        if element.name == "unit":
            units[name] = _unit(inner)
        elif context := _context(inner):
            contexts[name] = context

    tagged = Tagged(list(contexts.values()), [], [])
    numbered = {name: number for number, name in enumerate(contexts)}
    shown_elsewhere = {found[1]: found.span(2) for found in _SHOWN_ELSEWHERE.finditer(source)}
    reader_for = _format_readers(source)
    for element in sorted(facts, key=lambda element: element.start):
        given = element.attributes
        concept = given.get("name", "")
        inner_end = min(element.content_end or element.end, element.content_start + MAX_MARKUP)
        shown = content(source[element.content_start : inner_end])
        in_bytes = text.source_to_bytes.start(element.start), text.source_to_bytes.end(element.end - 1)
        try:
            if inner_end != element.content_end:
                raise _CannotRead("Its tag is not closed.")
            value = _value(element, shown, reader_for)
            context_number = numbered.get(given.get("contextref", ""))
            unit = units.get(given.get("unitref", ""))
            if context_number is None or not unit:
                raise _CannotRead(f"This file does not define its {'period' if unit else 'unit'}. " + _SPLIT)
        except _CannotRead as reason:
            tagged.unread.append(Unread(concept, shown[:100], str(reason), *in_bytes))
            continue
        start, end = visible_span(text, element.content_start, inner_end)
        if start == end and given.get("id") in shown_elsewhere:
            start, end = visible_span(text, *shown_elsewhere[given["id"]])
        decimals = _whole_number(given.get("decimals", ""))
        tagged.numbers.append(
            TaggedNumber(concept, value, unit, context_number, decimals, start, end, *in_bytes)
        )
    return tagged


def _elements(source: str) -> Iterator[_Element]:
    opened: dict[str, list[re.Match[str]]] = {}
    for tag in _PARTS.scan(source):
        name = tag[2].rpartition(":")[2].lower()
        if tag[1]:
            if opened.get(name):
                first = opened[name].pop()
                yield _Element(first.start(), tag.end(), name, attributes(first[3]), first.end(), tag.start())
        elif tag[3].endswith("/"):
            yield _Element(*tag.span(), name, attributes(tag[3]), tag.end(), tag.end())
        else:
            opened.setdefault(name, []).append(tag)
    for name, tags in opened.items():
        yield from (_Element(*tag.span(), name, attributes(tag[3]), tag.end(), None) for tag in tags)


def _format_readers(source: str) -> Callable[[str], Callable[[str], Decimal] | None]:
    namespaces = dict(_NAMESPACE.findall(source))

    @cache
    def reader_for(name: str) -> Callable[[str], Decimal] | None:
        if not name:
            return formats.plain
        prefix, _, local = name.strip().rpartition(":")
        declared = namespaces.get(prefix)
        standard = "inlineXBRL/transformation" in declared if declared else prefix.startswith("ixt")
        return formats.reader_for(local) if standard else None

    return reader_for


def _value(
    element: _Element, shown: str, reader_for: Callable[[str], Callable[[str], Decimal] | None]
) -> str | None:
    given = element.attributes
    if element.name == "fraction":
        raise _CannotRead("It is a fraction, which has no exact decimal value.")
    if not shown and any(name.endswith(":nil") and given[name] in ("true", "1") for name in given):
        return None
    name = given.get("format", "")
    if (read := reader_for(name)) is None:
        raise _CannotRead(f"Its format, {name}, is not known.")
    scale = _whole_number(given.get("scale") or "0")
    if scale is None or abs(scale) > MAX_SCALE or given.get("sign", "") not in ("", "-"):
        raise _CannotRead("Its scale or sign is not valid.")
    try:
        number = read(shown)
    except ValueError:
        raise _CannotRead(f"Its text does not fit its format, {name or 'a plain number'}.") from None
    if not number:
        return "0"
    # Multiplying would round to the precision of the caller's decimal context.
    return f"{Decimal(given.get('sign', '') + f'{number:f}E{scale}'):f}"


def _whole_number(written: str) -> int | None:
    try:
        return int(written)
    except ValueError:
        return None


def _context(markup: str) -> Context | None:
    leaves = {name.lower(): value.strip() for name, value in _LEAF.findall(markup)}
    members = (
        (attributes(given).get("dimension", ""), content(member)) for given, member in _MEMBER.findall(markup)
    )
    dimensions = tuple(sorted(members))
    try:
        if "instant" in leaves:
            return Context(None, _last_day(leaves["instant"]), dimensions)
        if "forever" in markup and not leaves:
            return Context(None, None, dimensions)
        start = date.fromisoformat(leaves["startdate"][:10]).isoformat()
        return Context(start, _last_day(leaves["enddate"]), dimensions)
    except (KeyError, ValueError, OverflowError):
        return None


def _last_day(written: str) -> str:
    """A bare date means the end of that day, so the midnight that starts a day ends the one before."""
    return (
        date.fromisoformat(written[:10]) - timedelta(1 if written[10:19] == "T00:00:00" else 0)
    ).isoformat()


def _unit(markup: str) -> str:
    """Spelled as the SEC does: USD, shares, USD/shares."""
    sides: list[list[str]] = [[]]
    for name, measure in _LEAF.findall(markup):
        if name.lower() == "measure":
            sides[-1].append(measure.strip().rpartition(":")[2])
        else:
            sides.append([])
    return "/".join("*".join(sorted(side)) for side in sides)
