"""A file as the lines that the file tools show and number, with its outline."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kit.compact.reducers import DEFINITION
from kit.compact.saved import MAX_CHARACTERS, PREFIX
from kit.documents import Text, decode_text, extract
from kit.documents.encoding import decode_lines
from kit.errors import UnreadableError
from kit.front_matter import parted

CODE = {
    *(".py", ".pyi", ".ipynb", ".r", ".jl", ".sql", ".sh", ".rb", ".php"),
    *(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".go", ".java", ".kt", ".rs", ".swift"),
}
PAGES = frozenset((".htm", ".html", ".xhtml", ".pdf", ".docx"))
DOCS = PAGES | {".md", ".markdown", ".rst", ".txt", ".adoc", ".ipynb"}
_CELL = "# %% "


class Symbol(NamedTuple):
    name: str
    line: int
    end: int
    depth: int
    label: str
    signature: str


@dataclass
class NamedText:
    name: str
    text: str
    document: Text | None = None
    cells: list[tuple[int, str, str]] = field(default_factory=list)
    """A notebook's cells: the line of each one's heading, its type and its source."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def symbols(self) -> list[Symbol]:
        if self.cells:
            return list(self._notebook_symbols())
        if self.suffix in (".py", ".pyi"):
            return _python_symbols(self.text)
        if self.suffix in (".md", ".markdown"):
            return _headings(self.text)
        if self.suffix in CODE:
            return _definitions(self.text)
        if self.name.startswith(PREFIX):
            return _definitions(self.text) or list(self._items())
        return list(self._items()) if self.suffix in DOCS else []

    def _notebook_symbols(self) -> Iterator[Symbol]:
        for number, (line, kind, source) in enumerate(self.cells, 1):
            inside = _python_symbols(source) if kind == "code" else _headings(source)
            label = f"cell {number} [{kind}]"
            if not inside:
                label += " " + source.strip().partition("\n")[0][:100]
            yield Symbol("", line, line + source.count("\n") + 1, 0, label, label)
            yield from (s._replace(line=s.line + line, end=s.end + line, depth=s.depth + 1) for s in inside)

    def _items(self) -> Iterator[Symbol]:
        from kit.documents.sections import find_sections

        document = self.document or extract(self.text.encode("utf-8", "replace"), self.name)
        for section in find_sections(document):
            line, end = (
                document.text.count("\n", 0, place) + 1 for place in (section.start, section.end - 1)
            )
            label = f"Item {section.item}. {section.title}"
            yield Symbol(label, line, end, 0, label, label)


def load(path: Path, name: str) -> NamedText:
    """A page or a PDF gives its visible text, and a notebook its cells. Other files are as written."""
    try:
        if path.stat().st_size > MAX_CHARACTERS:
            raise UnreadableError(f"{name} is over {MAX_CHARACTERS // 10**6} MB. Split it into parts.")
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"Could not read {name}: {error.strerror}. Check its permissions.") from None
    if path.suffix.lower() in PAGES:
        from kit.store.extracting import extracted

        document = Text.from_bytes(extracted(data, name))
        return NamedText(name, document.text, document)
    if "\0" in decode_text(data[:8192]):
        raise UnreadableError(f"{name} is binary, not text. Give a text file, a web page or a PDF.")
    text = decode_lines(data)
    if path.suffix.lower() == ".ipynb":
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return _notebook(name, text)
    return NamedText(name, text)


def _notebook(name: str, text: str) -> NamedText:
    lines: list[str] = []
    cells = []
    for number, cell in enumerate(json.loads(text)["cells"], 1):
        source = "".join(cell["source"])
        cells.append((len(lines) + 1, cell["cell_type"], source))
        lines += [f"{_CELL}cell {number} [{cell['cell_type']}]", *source.split("\n")]
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            shown = "".join(output.get("text") or data.get("text/plain", ""))
            if output["output_type"] == "error":
                shown = f"{output['ename']}: {output['evalue']}"
            left_out = [kind for kind in data if kind != "text/plain"]
            lines += [
                f"{_CELL}output" + (f" [… {', '.join(left_out)}]" if left_out else ""),
                *shown.splitlines(),
            ]
    return NamedText(name, "\n".join(lines) + "\n", cells=cells)


def parse_python(text: str) -> ast.Module | None:
    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        # A notebook's magics and shell escapes are no Python.
        return ast.parse(re.sub(r"(?m)^([ \t]*)(?:\w+ = )?[%!]%?[a-z].*", r"\1pass", text))
    return None


def _python_symbols(text: str) -> list[Symbol]:
    tree = parse_python(text)
    with suppress(RecursionError):
        if tree:
            return list(_defined_in(tree, 0))
    return _definitions(text)


def _defined_in(parent: ast.AST, depth: int) -> Iterator[Symbol]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            summary = (ast.get_docstring(node) or "").partition("\n")[0]
            body, node.body = node.body, []
            signature = " ".join(ast.unparse(node).split()).removesuffix(":") + (summary and f"  # {summary}")
            node.body = body
            label = f"{'class' if isinstance(node, ast.ClassDef) else 'def'} {node.name}"
            yield Symbol(node.name, node.lineno, node.end_lineno or node.lineno, depth, label, signature)
            if isinstance(node, ast.ClassDef):
                yield from _defined_in(node, depth + 1)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not depth:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    yield Symbol(
                        target.id, node.lineno, node.end_lineno or node.lineno, 0, target.id, target.id
                    )
        elif isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            yield from _defined_in(node, depth)


def _definitions(text: str) -> list[Symbol]:
    match = re.compile(DEFINITION).match
    return [
        Symbol(found[1], number, number, int(line[0].isspace()), found[0].strip(), line.strip(" \t{")[:200])
        for number, line in enumerate(text.split("\n"), 1)
        if (found := match(line[:300]))
    ]


def _headings(text: str) -> list[Symbol]:
    from markdown_it import MarkdownIt

    # Front matter would read as a heading underlined with hyphens.
    body = parted(text).body
    text = "\n" * text.removesuffix(body).count("\n") + body
    tokens = MarkdownIt().disable("inline").parse(text)
    symbols: list[Symbol] = []
    ends = [text.removesuffix("\n").count("\n") + 1] * 6
    for n in reversed(range(len(tokens))):
        if tokens[n].type == "heading_open" and (lines := tokens[n].map):
            depth, title = int(tokens[n].tag[1]) - 1, " ".join(tokens[n + 1].content.split())
            label = f"{'#' * (depth + 1)} {title}"
            symbols.append(Symbol(title, lines[0] + 1, ends[depth], depth, label, label))
            ends[depth:] = [lines[0]] * (6 - depth)
    return symbols[::-1]
