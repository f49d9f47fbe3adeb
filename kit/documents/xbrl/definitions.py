"""The contexts and units that facts refer to. A filing of several documents defines them in one."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from kit.documents.markup import PREFIX, Tags, attributes, content

MAX_MARKUP = 20_000
# Most tags are these four, so they are ruled out first.
_PARTS = Tags(rf"(?!td[ >]|span[ >]|div[ >]|tr[ >]){PREFIX}(?:nonFraction|fraction|context|unit)")
_LEAF = re.compile(rf"<{PREFIX}(instant|startDate|endDate|measure|unitDenominator)\b[^<>]*+>([^<]*+)", re.I)
_MEMBER = re.compile(
    rf"<{PREFIX}(?:explicit|typed)Member\b([^<>]*+)>(.*?)(?:</{PREFIX}(?:explicit|typed)Member|\Z)",
    re.I | re.S,
)
_CONCEPT = re.compile(r"""\sname\s*=\s*["']([^"']*)""")
_NAMESPACE = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']*)""")


class Context(NamedTuple):
    period_start: str | None
    period_end: str | None
    dimensions: tuple[tuple[str, str], ...]


class Definitions(NamedTuple):
    contexts: dict[str, Context]
    units: dict[str, str]


class Element(NamedTuple):
    start: int
    end: int
    name: str
    attributes: dict[str, str]
    content_start: int
    content_end: int | None
    """None if it is never closed."""


def find_elements(
    source: str, wanted: Callable[[str, int], bool] | None = None, within: tuple[int, int] | None = None
) -> Iterator[Element]:
    """`wanted` picks among the facts, by their concept and their place."""
    opened: dict[str, list[re.Match[str]]] = {}
    for tag in _PARTS.scan(source, *(within or (0, len(source)))):
        closes, written, rest = tag.groups()
        name = _local_name(written)
        if closes:
            if opened.get(name):
                first = opened[name].pop()
                concept = wanted and name == "nonfraction" and _CONCEPT.search(first[3])
                if wanted and concept and not wanted(concept[1], first.start()):
                    continue
                yield Element(first.start(), tag.end(), name, attributes(first[3]), first.end(), tag.start())
        elif rest.endswith("/"):
            yield Element(*tag.span(), name, attributes(rest), tag.end(), tag.end())
        else:
            opened.setdefault(name, []).append(tag)
    for name, tags in opened.items():
        yield from (Element(*tag.span(), name, attributes(tag[3]), tag.end(), None) for tag in tags)


@lru_cache(64)
def _local_name(written: str) -> str:
    return written.rpartition(":")[2].lower()


def namespaces_in(source: str) -> dict[str, str]:
    return dict(_NAMESPACE.findall(source))


def read_definitions(source: str, elements: Iterable[Element], used: Container[str | None]) -> Definitions:
    """Every unit, and the contexts that are `used`."""
    found = Definitions({}, {})
    for element in elements:
        name = element.attributes.get("id", "")
        if element.content_end is None or not (
            element.name == "unit" or (element.name == "context" and name in used)
        ):
            continue
        inner = source[element.content_start : min(element.content_end, element.content_start + MAX_MARKUP)]
        if element.name == "unit":
            found.units[name] = _unit(inner)
        elif context := _context(inner):
            found.contexts[name] = context
    return found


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
