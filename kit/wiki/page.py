"""Reading one page: its front matter, its edges and its body."""

import hashlib
import re
from dataclasses import dataclass
from difflib import get_close_matches

import yaml

from kit.documents.encoding import decode_lines
from kit.errors import InputError, UnreadableError
from kit.front_matter import OPENING, as_yaml, parted
from kit.store.names import clean_ticker

MAX_PAGE_BYTES = 2_000_000
PAGE_FIELDS = ("name", "thesis", "drivers", "dependencies")
MAX_NAME = 200
MAX_NESTING = 50
ANY_KIND = "dependency"
EDGE_FIELDS = ("ticker", "name", "kind", "confidence", "citation", "note")

_SYNONYMS = {
    "driver": "drivers",
    "key_drivers": "drivers",
    "dependency": "dependencies",
    "depends_on": "dependencies",
}
# The base loader leaves every value as text, so that the tickers ON and 0700 are not True and 448.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True, slots=True)
class Edge:
    """What `source`'s page says of another company, which has a ticker, a name or both."""

    source: str
    ticker: str | None
    kind: str
    confidence: float
    citation: str | None
    note: str | None
    name: str | None = None

    @property
    def target(self) -> str:
        """The other company's ticker, or else the key of its name."""
        return self.ticker or name_key(self.name or "")


def name_key(name: str) -> str:
    """The same for "Hon Hai Co., Ltd." and "hon hai", and never a ticker."""
    from kit.analysis.company_names import name_words

    return f"({' '.join(name_words(name)) or name.lower()})"


@dataclass(frozen=True, slots=True)
class ParsedPage:
    ticker: str
    revision: str
    markdown: str
    body: str
    name: str | None
    thesis: str | None
    drivers: tuple[str, ...]
    edges: tuple[Edge, ...]
    other_fields: str
    """The rest of the front matter, such as tags, as text to search."""


class _Fault(Exception):
    def __init__(self, line: int, problem: str) -> None:
        self.line = line
        self.problem = problem


def revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def parse_page(ticker: str, data: bytes, filename: str) -> ParsedPage:
    """Raises UnreadableError, which names `filename` and the line."""
    if len(data) > MAX_PAGE_BYTES:
        raise UnreadableError(f"{filename} is over the 2 MB limit for a page. Add long material as evidence.")
    markdown = decode_lines(data)
    opening, front, _, body = parted(markdown)
    if not opening and (unclosed := OPENING.match(markdown)):
        line = unclosed[0].count("\n")
        raise UnreadableError(
            f"{filename}, line {line}: the front matter is not closed. End it with a line of ---."
        )
    try:
        front = _as_yaml(front)
        fields, other_fields = _page_fields(_compose(front), front)
        return ParsedPage(
            ticker=ticker,
            revision=revision_of(data),
            markdown=markdown,
            body=body.strip(),
            name=_text(fields.get("name")),
            thesis=_text(fields.get("thesis")),
            drivers=tuple(map(_driver, _items(fields.get("drivers")))),
            edges=tuple(_edge(ticker, node) for node in _dependencies(fields.get("dependencies"))),
            other_fields=other_fields,
        )
    except _Fault as fault:
        line = opening.count("\n") + fault.line + 1
        raise UnreadableError(f"{filename}, line {line}: {fault.problem}.") from None


def dependency_nodes(front: str) -> tuple[yaml.Node, yaml.Node, list[yaml.Node]] | None:
    """Of a sound page: the key of its dependencies, their list, and an entry for each edge."""
    front = _as_yaml(front)
    root = _compose(front)
    listed = _page_fields(root, front)[0].get("dependencies")
    if root is None or listed is None:
        return None
    return next(key for key, value in root.value if value is listed), listed, _dependencies(listed)


def _as_yaml(front: str) -> str:
    return as_yaml(front, ("name", "thesis", "citation", "note"), prose_list="drivers")


def _compose(front: str) -> yaml.Node | None:
    try:
        _check_nesting(front)
        node: yaml.Node | None = yaml.compose(front, _LOADER)
    except yaml.reader.ReaderError as error:
        line = front.count("\n", 0, front.find(chr(error.character)))
        raise _Fault(line, f"it holds the control character U+{error.character:04X}. Remove it") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise _Fault(line, f"{error.problem}. Check the indentation, or put the value in quotes") from None
    return node


def _check_nesting(front: str) -> None:
    """Before 6.0.4, PyYAML's composer would recurse in C until the process crashed. Its parser does not."""
    depth = 0
    for event in yaml.parse(front, _LOADER):
        if isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.CollectionStartEvent) and (depth := depth + 1) > MAX_NESTING:
            line = event.start_mark.line if event.start_mark else 0
            raise _Fault(line, f"the nesting is over {MAX_NESTING} levels deep. Flatten it")


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    if node is None:
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise _Fault(node.start_mark.line, "expected lines of the form `key: value`")
    fields = {}
    for key, value in node.value:
        name = (_text(key) or "").lower()
        if name in fields:
            raise _Fault(key.start_mark.line, f"`{name}` is given twice. Merge the two")
        fields[name] = value
    return fields


def _page_fields(node: yaml.Node | None, front: str) -> tuple[dict[str, yaml.Node], str]:
    """The fields that the wiki knows, and the text of the others."""
    given = _fields(node)
    keys = [key for key, _ in node.value] if node else []
    starts = [*(key.start_mark.index for key in keys), len(front)]
    fields, others = {}, []
    for position, (name, value) in enumerate(given.items()):
        meant = _SYNONYMS.get(re.sub("[ -]", "_", name), name)
        if name in PAGE_FIELDS or (meant in PAGE_FIELDS and meant not in given):
            fields[meant] = value
        elif near := get_close_matches(name, {"drivers", "dependencies"} - given.keys(), cutoff=0.85):
            # Taken for a field of the user's own, it would leave the page with no edges and no warning.
            raise _Fault(keys[position].start_mark.line, f"`{name}` looks misspelt. Write `{near[0]}`")
        else:
            others.append(front[starts[position] : starts[position + 1]])
    return fields, "".join(others)


def _text(node: yaml.Node | None) -> str | None:
    if node is not None and not isinstance(node, yaml.ScalarNode):
        raise _Fault(node.start_mark.line, "expected text. Put the value in quotes")
    value: str = node.value.strip() if node else ""
    return None if value in ("", "~", "null") else value


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        raise _Fault(node.start_mark.line, "expected a list. Start each entry with `- `")
    items = node.value if isinstance(node, yaml.SequenceNode) else [node] if node else []
    return [item for item in items if not isinstance(item, yaml.ScalarNode) or _text(item)]


def _driver(node: yaml.Node) -> str:
    if isinstance(node, yaml.MappingNode):
        return "; ".join(
            f"{_text(key)}: {', '.join(_text(item) or '' for item in _items(value))}"
            for key, value in node.value
        )
    return _text(node) or ""


def _dependencies(node: yaml.Node | None) -> list[yaml.Node]:
    if isinstance(node, yaml.ScalarNode):
        tickers = [yaml.ScalarNode(node.tag, part, node.start_mark) for part in node.value.split(",")]
        node = yaml.SequenceNode(node.tag, tickers)
    return _items(node)


def _edge(source: str, node: yaml.Node) -> Edge:
    fields = {"ticker": node} if isinstance(node, yaml.ScalarNode) else _fields(node)
    for name, value in fields.items():
        if name not in EDGE_FIELDS:
            raise _Fault(value.start_mark.line, f"a dependency has no `{name}`. Use {', '.join(EDGE_FIELDS)}")
    ticker, company = _text(fields.get("ticker")), _text(fields.get("name"))
    if company and len(company) > MAX_NAME:
        raise _Fault(fields["name"].start_mark.line, f"the name is over {MAX_NAME} characters. Shorten it")
    try:
        ticker = clean_ticker(ticker or "") if ticker or not company else None
    except InputError as error:
        problem = f"{error} For a company that has none, give `name:`"
        raise _Fault(fields.get("ticker", node).start_mark.line, problem) from None
    return Edge(
        source=source,
        ticker=ticker,
        name=company,
        kind=(_text(fields.get("kind")) or ANY_KIND).lower(),
        confidence=_confidence(fields["confidence"]) if _text(fields.get("confidence")) else 1.0,
        citation=_text(fields.get("citation")),
        note=_text(fields.get("note")),
    )


def _confidence(node: yaml.Node) -> float:
    typed = _text(node) or ""
    if number := re.fullmatch(r"([0-9]*[.,]?[0-9]+) ?(%?)", typed):
        value = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if value <= 1:
            return value
    raise _Fault(node.start_mark.line, f"the confidence is {typed!r}. Give a number from 0 to 1, such as 0.8")
