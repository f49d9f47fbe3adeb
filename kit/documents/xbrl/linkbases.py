"""What a filing's linkbases say of its concepts: their order, their labels and their sums."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from kit.errors import UnreadableError

MAX_PRESENTED = 2000
_LINK, _XLINK = "{http://www.xbrl.org/2003/linkbase}", "{http://www.w3.org/1999/xlink}"
_FROM, _TO, _HREF, _LABEL, _ROLE = (_XLINK + name for name in ("from", "to", "href", "label", "role"))
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SCHEMA = re.compile(rb"""schemaRef\b[^<>]*?href\s*=\s*["'](?:[^"']*/)?([^"'/]+)\.xsd""")
# The start tag of a presentation, calculation or definition link, from where a search finds it fastest.
_NETWORK = re.compile(rb"""tionLink(?P<end>\s)[^<>]*?:role\s*=\s*["'](?P<role>[^"'<>]*)[^<>]*+>""")


class Arc(NamedTuple):
    order: float
    child: str
    label_role: str
    weight: float


class Presented(NamedTuple):
    concept: str
    label_role: str
    """Such as terseLabel, negatedLabel or periodStartLabel."""
    ancestors: tuple[str, ...]


Network = dict[str, list[Arc]]


@dataclass
class Linkbases:
    """Each network is under its role, which names one statement or one note."""

    titles: dict[str, str] = field(default_factory=dict)
    presentation: dict[str, Network] = field(default_factory=dict)
    calculation: dict[str, Network] = field(default_factory=dict)
    label_links: list[Element] = field(default_factory=list)

    def title(self, role: str) -> str:
        return self.titles.get(role) or role.rpartition("/")[2]

    def labels(self, concepts: Container[str]) -> dict[tuple[str, str], str]:
        """By concept and label role."""
        return dict(label for link in self.label_links for label in _labels(link, concepts))

    def presented(self, role: str) -> list[Presented]:
        """A role's concepts, in the order in which it prints them."""
        network = self.presentation[role]
        children = {arc.child for arcs in network.values() for arc in arcs}
        waiting = [Presented(root, "label", ()) for root in reversed(network) if root not in children]
        found: list[Presented] = []
        while waiting and len(found) < MAX_PRESENTED:
            found.append(line := waiting.pop())
            arcs = sorted(network.get(line.concept, ()), key=lambda arc: arc.order)
            path = (*line.ancestors, line.concept)
            waiting += [Presented(a.child, a.label_role, path) for a in reversed(arcs) if a.child not in path]
        return found


def schema_named_in(instance: bytes) -> str:
    """The name of an instance file's schema, without its .xsd. It is empty if the file names none."""
    found = _SCHEMA.search(instance)
    return found[1].decode(errors="replace") if found else ""


def read_linkbases(files: Iterable[bytes], wanted: Callable[[str], object] = lambda title: True) -> Linkbases:
    """From linkbase files and a schema, which may hold linkbases itself.

    Only the networks with a `wanted` title are parsed, since most are of the notes.
    """
    found = Linkbases()
    try:
        networks = []
        for data in files:
            rest = _with_networks(data, lambda role: False)
            root = fromstring(rest)
            for role in root.iter(f"{_LINK}roleType"):
                found.titles[role.get("roleURI", "")] = role.findtext(f"{_LINK}definition", "").strip()
            found.label_links += root.iter(f"{_LINK}labelLink")
            networks.append((data, root if len(rest) == len(data) else None))
        # The titles may be in the last file.
        for data, whole in networks:
            if whole is None:
                whole = fromstring(_with_networks(data, lambda role: wanted(found.title(role))))
            _read_networks(whole, "presentation", found.presentation)
            _read_networks(whole, "calculation", found.calculation)
    except (ParseError, ValueError, LookupError) as error:
        raise UnreadableError(f"A linkbase is damaged ({error}). Download it again.") from None
    return found


def _with_networks(data: bytes, is_kept: Callable[[str], object]) -> bytes:
    """The file, without the networks of the other roles."""
    kept, start, at = [], 0, 0
    while link := _NETWORK.search(data, at):
        opening = data.rfind(b"<", 0, link.start())
        name = data[opening + 1 : link.start("end")]
        at = link.end()
        if not link[0].endswith(b"/>"):
            if (closing := data.find(b"</" + name, at)) < 0:
                break
            at = data.index(b">", closing) + 1
        if not is_kept(link["role"].decode(errors="replace")):
            kept.append(data[start:opening])
            start = at
    return b"".join([*kept, data[start:]])


def _concepts(link: Element) -> dict[str, str]:
    """By the name that the link's arcs use. A concept's id is its prefix and its name, joined by "_"."""
    return {
        place.get(_LABEL, ""): place.get(_HREF, "").rpartition("#")[2].replace("_", ":", 1)
        for place in link.iter(f"{_LINK}loc")
    }


def _read_networks(root: Element, kind: str, networks: dict[str, Network]) -> None:
    for link in root.iter(f"{_LINK}{kind}Link"):
        concepts, network = _concepts(link), networks.setdefault(link.get(_ROLE, ""), {})
        for arc in link.iter(f"{_LINK}{kind}Arc"):
            if arc.get("use") != "prohibited":
                parent, child = concepts[arc.get(_FROM, "")], concepts[arc.get(_TO, "")]
                role = arc.get("preferredLabel", "label").rpartition("/")[2]
                order, weight = float(arc.get("order", 1)), float(arc.get("weight", 1))
                network.setdefault(parent, []).append(Arc(order, child, role, weight))


def _labels(link: Element, wanted: Container[str]) -> Iterator[tuple[tuple[str, str], str]]:
    """English ones last, so that they replace the others."""
    concepts, labelled = _concepts(link), defaultdict(list)
    for arc in link.iter(f"{_LINK}labelArc"):
        if (concept := concepts.get(arc.get(_FROM, ""), "")) in wanted:
            labelled[arc.get(_TO)].append(concept)
    labels = (label for label in link.iter(f"{_LINK}label") if label.get(_LABEL) in labelled)
    for label in sorted(labels, key=lambda one: one.get(_LANGUAGE, "").startswith("en")):
        role = label.get(_ROLE, "label").rpartition("/")[2]
        for concept in labelled[label.get(_LABEL)]:
            yield (concept, role), " ".join((label.text or "").split())
