"""Reads each numeric fact, inline or in an instance file. What cannot be read for certain is listed."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from kit.documents.markup import PREFIX, attributes, content, mentions, visible_span
from kit.documents.text import Text
from kit.documents.xbrl import formats
from kit.documents.xbrl.definitions import (
    MAX_MARKUP,
    Context,
    Definitions,
    Element,
    find_elements,
    namespaces_in,
    read_definitions,
)

MAX_SCALE = 100

_ELSEWHERE = "Add the main document of its filing to the same folder."
_IN_INSTANCE = re.compile(
    r"<!--.*?-->|<([\w.-]++:[\w.-]++)(?=[^<>]*?\sunitRef\s*=)([^<>]*+)>(?:(?<=/>)|([^<]*+)</[^<>]*+>)", re.S
)
_INSTANCE_ROOT = re.compile(rf"<{PREFIX}xbrl[\s>]")
_INSTANCE_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?")
SHOWS_HIDDEN = re.compile(r"-sec-ix-hidden\s*:\s*([\w.-]+)")
_SHOWN_ELSEWHERE = re.compile(SHOWS_HIDDEN.pattern + r"[^<>]*+>((?:\s*<[^/<>][^<>]*+>){0,5}[^<]*+)")

FormatReaders = Callable[[str], Callable[[str], Decimal] | None]
"""Gives the reader of a format, by the name that one document has for it."""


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
    needs_definitions: bool = False
    """Some of `unread` refer to a context or a unit that another document must define."""


class _CannotRead(Exception):
    pass


def read_tagged(
    source: str, text: Text, main_document: str = "", wanted: Callable[[str, int], bool] | None = None
) -> Tagged:
    """The numeric facts in `source`, which is the decoded file that `text` was extracted from.

    `main_document` is the source of the document that defines their contexts, if another does.
    `wanted` says which facts are needed, by their concept and their place in `source`.
    """
    elements = list(find_elements(source, wanted))
    facts = [element for element in elements if element.name.endswith("fraction")]
    if text.kind == "xml" and is_instance(source):
        facts = list(_instance_facts(source, wanted))
    if not facts:
        return Tagged([], [], [])
    used = {element.attributes.get("contextref") for element in facts}
    contexts, units = read_definitions(main_document, find_elements(main_document), used)
    own = read_definitions(source, elements, used)
    defined = Definitions(contexts | own.contexts, units | own.units)
    hints = _SHOWN_ELSEWHERE.finditer(source) if mentions(source, "-sec-ix-hidden") else ()
    shown_elsewhere = {found[1]: found.span(2) for found in hints}
    return read_facts(source, text, facts, defined, format_readers(source), shown_elsewhere)


def read_facts(
    source: str,
    text: Text,
    facts: list[Element],
    defined: Definitions,
    reader_for: FormatReaders,
    shown_elsewhere: Mapping[str, tuple[int, int]],
) -> Tagged:
    contexts, units = defined
    needs_definitions = False
    tagged = Tagged(list(contexts.values()), [], [])
    numbered = {name: number for number, name in enumerate(contexts)}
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
                needs_definitions = True
                raise _CannotRead(
                    f"This file does not define its {'period' if unit else 'unit'}. {_ELSEWHERE}"
                )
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
    return tagged._replace(needs_definitions=needs_definitions)


def agree_on_namespaces(source: str, other: str) -> bool:
    """A filer's own namespace holds its period's date, so documents of two filings disagree on it."""
    ours, theirs = namespaces_in(source), namespaces_in(other)
    return all(theirs.get(prefix, address) == address for prefix, address in ours.items())


def is_instance(source: str) -> bool:
    return bool(_INSTANCE_ROOT.search(source, 0, MAX_MARKUP))


def _instance_facts(source: str, wanted: Callable[[str, int], bool] | None) -> Iterator[Element]:
    for found in _IN_INSTANCE.finditer(source):
        if found[1] and (not wanted or wanted(found[1], found.start())):
            content_span = found.span(3) if found[3] is not None else (found.end(), found.end())
            yield Element(*found.span(), "item", {**attributes(found[2]), "name": found[1]}, *content_span)


def format_readers(source: str) -> FormatReaders:
    namespaces = namespaces_in(source)

    @cache
    def reader_for(name: str) -> Callable[[str], Decimal] | None:
        if not name:
            return formats.plain
        prefix, _, local = name.strip().rpartition(":")
        declared = namespaces.get(prefix)
        standard = "inlineXBRL/transformation" in declared if declared else prefix.startswith("ixt")
        return formats.reader_for(local) if standard else None

    return reader_for


def _value(element: Element, shown: str, reader_for: FormatReaders) -> str | None:
    given = element.attributes
    if element.name == "fraction":
        raise _CannotRead("It is a fraction, which has no exact decimal value.")
    if not shown and any(name.endswith(":nil") and given[name] in ("true", "1") for name in given):
        return None
    if element.name == "item":
        if not _INSTANCE_NUMBER.fullmatch(shown):
            raise _CannotRead("Its text is not a number.")
        return f"{Decimal(shown):f}"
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
