"""Putting an edge on a page. Only that edge's lines change, so comments and layout stay as typed."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

import yaml

from kit.errors import InputError, UnreadableError
from kit.front_matter import parted
from kit.wiki.page import ANY_KIND, EDGE_FIELDS, Edge, dependency_nodes, name_key, parse_page

_INDENT = re.compile(r"[ \t\xa0]*")
_COMMENT = re.compile(r"""\s+#(?: [^"']*)?$""")
_PLAIN = re.compile(r"[^\W_][\w .,&/()-]*")

Fields = Mapping[str, str | float | None]


def with_edge(ticker: str, markdown: str, fields: Fields) -> str:
    """Add the edge, or give its fields to the one that the page has for that company and kind."""
    page = parse_page(ticker, markdown.encode(errors="replace"), f"{ticker}'s page")
    given = {name: value for name, value in fields.items() if value is not None}
    edges, blank = list(page.edges), Edge(ticker, None, ANY_KIND, 1.0, None, None)
    wanted = replace(blank, **given)  # type: ignore[arg-type]
    at = same_edge(edges, wanted)
    if at is None:
        edges.append(wanted)
    else:
        if edges[at].name:
            given.pop("name", None)
        given = {name: value for name, value in given.items() if getattr(edges[at], name) != value}
        edges[at] = replace(edges[at], **given)  # type: ignore[arg-type]
    if not given:
        return markdown
    opening, front, closing, body = parted(markdown)
    edited = (opening or "---\n") + _edited(front, edges, at, given) + (closing or "---\n") + body
    try:
        saved = parse_page(ticker, edited.encode(errors="replace"), "The new page")
    except UnreadableError as error:
        raise InputError(f"The edge was not added. {error}") from None
    if saved != replace(page, edges=tuple(edges), markdown=edited, revision=saved.revision):
        raise InputError(
            f"The edge was not added, since that would change other parts of {ticker}'s page. "
            "Write its front matter with one field on a line."
        )
    return edited


def same_edge(edges: list[Edge], wanted: Edge) -> int | None:
    """The edge to that company of that kind. Failing that, a bare mention of the company."""
    same = [at for at, edge in enumerate(edges) if _same_company(edge, wanted)]
    bare = (at for at in same if edges[at].kind == ANY_KIND and not edges[at].citation)
    return next((at for at in same if edges[at].kind == wanted.kind), next(bare, None))


def _same_company(one: Edge, other: Edge) -> bool:
    if one.ticker and other.ticker:
        return one.ticker == other.ticker
    return name_key(one.name or one.target) == name_key(other.name or other.target)


def _edited(front: str, edges: list[Edge], at: int | None, given: Fields) -> str:
    lines = front.split("\n")[:-1]
    if not (found := dependency_nodes(front)):
        indent = next((_indent(line) for line in lines if line.strip()[:1] not in ("", "#")), "")
        lines += [f"{indent}dependencies:", *_entry(edges[-1], f"{indent}  ")]
        return "\n".join([*lines, ""])
    key, listed, entries = found
    if not (isinstance(listed, yaml.SequenceNode) and entries) or listed.flow_style:
        # A list on one line has no room for a citation.
        line = key.start_mark.line
        end = max(_end(lines, line), listed.end_mark.line + 1 if getattr(listed, "flow_style", 0) else 0)
        comments = [_comment(old) for old in lines[line:end]]
        head = "".join([lines[line].partition(":")[0] + ":", *comments])
        lines[line:end] = [head, *(new for edge in edges for new in _entry(edge, _indent(head) + "  "))]
        return "\n".join([*lines, ""])
    entry = entries[-1 if at is None else at]
    first = entry.start_mark.line
    while not lines[first].lstrip().startswith(("-", "*", "•")):
        first -= 1
    indent, end = _indent(lines[first]), _end(lines, first)
    if at is None:
        lines[end:end] = _entry(edges[-1], indent)
    elif isinstance(entry, yaml.MappingNode) and not entry.flow_style:
        _set_fields(lines, entry, end, given)
    else:
        head, *rest = _entry(edges[at], indent)
        lines[first:end] = [head + _comment(lines[first]), *rest]
    return "\n".join([*lines, ""])


def _set_fields(lines: list[str], entry: yaml.MappingNode, end: int, given: Fields) -> None:
    keys = {key.value.lower(): key.start_mark.line for key, _ in entry.value}
    indent = " " * entry.start_mark.column
    lines[end:end] = [
        line for name in given if name not in keys for line in _field(name, given[name], indent)
    ]
    # From the last, so that the earlier ones stay where they are.
    for name, line in reversed(keys.items()):
        if name in given:
            head, *rest = _field(name, given[name], indent)
            before = re.match(r"[\s*•-]*", lines[line])
            head = (before[0] if before else "") + head.lstrip() + _comment(lines[line])
            lines[line : _end(lines, line, len(indent))] = [head, *rest]


def _entry(edge: Edge, indent: str) -> list[str]:
    defaults = (None, ANY_KIND, 1.0)
    fields = {name: value for name in EDGE_FIELDS if (value := getattr(edge, name)) not in defaults}
    first, *rest = (line for name, value in fields.items() for line in _field(name, value, f"{indent}  "))
    return [f"{indent}- {first.lstrip()}", *rest]


def _field(name: str, value: str | float | None, indent: str) -> list[str]:
    """In a form that any YAML reader takes, and in which a citation is still a Markdown link."""
    text = value if isinstance(value, str) else f"{value:f}".rstrip("0").rstrip(".")
    if not isinstance(value, str) or (_PLAIN.fullmatch(text) and yaml.safe_load(text) == text):
        return [f"{indent}{name}: {text}"]
    if name == "citation" and re.search(r'[\\"]', text):
        return [f"{indent}{name}: |-", f"{indent}  {text}"]
    return [f"{indent}{name}: {json.dumps(text, ensure_ascii=False)}"]


def _indent(line: str) -> str:
    found = _INDENT.match(line)
    return found[0] if found else ""


def _comment(line: str) -> str:
    found = _COMMENT.search(line)
    return f"  {found[0].strip()}" if found else ""


def _end(lines: list[str], first: int, depth: int | None = None) -> int:
    """The line after the last that is indented under `first`."""

    def width(line: str) -> int:
        return len(_indent(line).replace("\t", "  "))

    depth, end = width(lines[first]) if depth is None else depth, first + 1
    for number in range(end, len(lines)):
        text = lines[number].strip()
        if text and width(lines[number]) > depth:
            end = number + 1
        elif text and not text.startswith("#"):
            break
    return end
