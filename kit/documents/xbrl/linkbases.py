"""What a filing's linkbases say of its concepts: their order, their labels and their sums."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from kit.errors import UnreadableError

MAX_PRESENTED = 2000
_LINK, _XLINK = "{http://www.xbrl.org/2003/linkbase}", "{http://www.w3.org/1999/xlink}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SCHEMA = re.compile(rb"""schemaRef\b[^<>]*?href\s*=\s*["'](?:[^"']*/)?([^"'/]+)\.xsd""")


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
    labels: dict[tuple[str, str], str] = field(default_factory=dict)
    """By concept and label role."""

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


def schema_named_in(instance: bytes) -> str | None:
    """The name of an instance file's schema, without its .xsd. Its linkbases are named after it."""
    found = _SCHEMA.search(instance)
    return found[1].decode(errors="replace") if found else None


def read_linkbases(files: Iterable[bytes]) -> Linkbases:
    """From linkbase files and a schema, which may hold linkbases itself."""
    found = Linkbases()
    try:
        for root in map(fromstring, files):
            for role in root.iter(f"{_LINK}roleType"):
                found.titles[role.get("roleURI", "")] = role.findtext(f"{_LINK}definition", "").strip()
            _read_networks(root, "presentation", found.presentation)
            _read_networks(root, "calculation", found.calculation)
            for link in root.iter(f"{_LINK}labelLink"):
                found.labels.update(_labels(link))
    except (ParseError, ValueError, LookupError) as error:
        raise UnreadableError(f"A linkbase is damaged ({error}). Download it again.") from None
    return found


def _concepts(link: Element) -> dict[str, str]:
    """By the name that the link's arcs use. A concept's id is its prefix and its name, joined by "_"."""
    return {
        place.get(f"{_XLINK}label", ""): place.get(f"{_XLINK}href", "")
        .rpartition("#")[2]
        .replace("_", ":", 1)
        for place in link.iter(f"{_LINK}loc")
    }


def _read_networks(root: Element, kind: str, networks: dict[str, Network]) -> None:
    for link in root.iter(f"{_LINK}{kind}Link"):
        concepts, network = _concepts(link), networks.setdefault(link.get(f"{_XLINK}role", ""), {})
        for arc in link.iter(f"{_LINK}{kind}Arc"):
            if arc.get("use") != "prohibited":
                parent, child = (concepts[arc.get(f"{_XLINK}{end}", "")] for end in ("from", "to"))
                role = arc.get("preferredLabel", "label").rpartition("/")[2]
                order, weight = float(arc.get("order", 1)), float(arc.get("weight", 1))
                network.setdefault(parent, []).append(Arc(order, child, role, weight))


def _labels(link: Element) -> Iterator[tuple[tuple[str, str], str]]:
    """English ones last, so that they replace the others."""
    concepts, labelled = _concepts(link), defaultdict(list)
    for arc in link.iter(f"{_LINK}labelArc"):
        labelled[arc.get(f"{_XLINK}to")].append(concepts.get(arc.get(f"{_XLINK}from", ""), ""))
    for label in sorted(link.iter(f"{_LINK}label"), key=lambda one: one.get(_LANGUAGE, "").startswith("en")):
        role = label.get(f"{_XLINK}role", "label").rpartition("/")[2]
        for concept in labelled[label.get(f"{_XLINK}label")]:
            yield (concept, role), " ".join((label.text or "").split())
