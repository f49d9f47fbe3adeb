"""Reading one page: its front matter, its edges and its body."""

import hashlib
import json
import re
from dataclasses import dataclass

import yaml

from kit.documents import decode_text
from kit.errors import InputError, UnreadableError
from kit.evidence.names import clean_ticker

MAX_PAGE_BYTES = 2_000_000
EDGE_FIELDS = ("ticker", "kind", "confidence", "citation", "note")

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
# YAML would misread a pasted citation, "Moat: scale" or "the #1 foundry". Typed on one line, they are text.
_PROSE = re.compile(
    r"^(?P<key>(?P<indent> *)(?P<dash>- )?(?:name|thesis|citation|note): +)(?P<value>[^\s\"'|>].*?)[ \t]*$"
    r"(?!\n+(?P=indent)(?(dash)  ) +\S)",
    re.IGNORECASE | re.MULTILINE,
)
# The base loader leaves every value as text, so that the tickers ON and 0700 are not True and 448.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True, slots=True)
class Edge:
    """`source` depends on `target`, and says so on its page."""

    source: str
    target: str
    kind: str
    confidence: float
    citation: str | None
    note: str | None


@dataclass(frozen=True, slots=True)
class Page:
    ticker: str
    revision: str
    markdown: str
    body: str
    name: str | None
    thesis: str | None
    drivers: tuple[str, ...]
    edges: tuple[Edge, ...]


class _Fault(Exception):
    def __init__(self, line: int, problem: str) -> None:
        self.line = line
        self.problem = problem


def revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def parse_page(ticker: str, data: bytes, filename: str) -> Page:
    """Raises UnreadableError, which names `filename` and the line."""
    if len(data) > MAX_PAGE_BYTES:
        raise UnreadableError(f"{filename} is over the 2 MB limit for a page. Add long material as evidence.")
    try:
        markdown = re.sub(r"\r\n?", "\n", decode_text(data))
    except UnreadableError as error:
        raise UnreadableError(f"{filename}, line 1: {error}") from None
    front, body, lines_above = "", markdown, 0
    try:
        if opening := _OPENING.match(markdown):
            lines_above = opening[0].count("\n")
            if not (closing := _CLOSING.search(markdown, opening.end())):
                raise _Fault(-1, "the front matter is not closed. End it with a line of ---")
            front, body = markdown[opening.end() : closing.start()], markdown[closing.end() :]
        front = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), front)
        front = _PROSE.sub(lambda m: m["key"] + json.dumps(m["value"], ensure_ascii=False), front)
        fields = _fields(_compose(front))
        return Page(
            ticker=ticker,
            revision=revision_of(data),
            markdown=markdown,
            body=body.strip(),
            name=_text(fields.get("name")),
            thesis=_text(fields.get("thesis")),
            drivers=tuple(filter(None, (_driver(node, front) for node in _items(fields.get("drivers"))))),
            edges=tuple(_edge(ticker, node) for node in _items(fields.get("dependencies"))),
        )
    except _Fault as fault:
        raise UnreadableError(f"{filename}, line {lines_above + fault.line + 1}: {fault.problem}.") from None


def _compose(front: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(front, _LOADER)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        line = mark.line if mark else front.count("\n", 0, getattr(error, "position", 0))
        raise _Fault(
            line, f"{problem or 'not YAML'}. Check the indentation, or put the value in quotes"
        ) from None
    return node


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


def _text(node: yaml.Node | None) -> str | None:
    if node is not None and not isinstance(node, yaml.ScalarNode):
        raise _Fault(node.start_mark.line, "expected text. Put the value in quotes")
    value: str = node.value.strip() if node else ""
    return None if value in ("", "~", "null") else value


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        raise _Fault(node.start_mark.line, "expected a list. Start each entry with `- `")
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [node] if node is not None and _text(node) else []


def _driver(node: yaml.Node, front: str) -> str | None:
    if isinstance(node, yaml.MappingNode):
        return "; ".join(f"{_text(key)}: {_driver_text(value, front)}" for key, value in node.value)
    return _driver_text(node, front)


def _driver_text(node: yaml.Node, front: str) -> str | None:
    """With the "#1 in ..." that YAML took for a comment."""
    text = _text(node)
    rest = re.match(r" +#\S.*", front[node.end_mark.index :].partition("\n")[0])
    return text + rest[0].rstrip() if text and rest else text


def _edge(source: str, node: yaml.Node) -> Edge:
    fields = {"ticker": node} if isinstance(node, yaml.ScalarNode) else _fields(node)
    for name, value in fields.items():
        if name not in EDGE_FIELDS:
            raise _Fault(value.start_mark.line, f"a dependency has no `{name}`. Use {', '.join(EDGE_FIELDS)}")
    try:
        target = clean_ticker(_text(fields.get("ticker")) or "")
    except InputError as error:
        raise _Fault(fields.get("ticker", node).start_mark.line, str(error).removesuffix(".")) from None
    return Edge(
        source=source,
        target=target,
        kind=(_text(fields.get("kind")) or "dependency").lower(),
        confidence=_confidence(fields["confidence"]) if "confidence" in fields else 1.0,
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
