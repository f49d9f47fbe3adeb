"""Reading a project file or a saved original, in one of five modes and within a limit."""

import ast
import re
from pathlib import Path
from typing import Any, Literal

from kit.compact import ledger, saved
from kit.compact.engine import FEWEST_TOKENS, HEADROOM, compact
from kit.compact.sources import CODE, NamedText, load, parse_python
from kit.compact.tokens import estimate_tokens
from kit.errors import InputError, NotAllowedError

Mode = Literal["smart", "full", "outline", "signatures", "pruned"]
SMART_TOKENS = 2000
PAGE_TOKENS = 25_000


def read(
    path: str, mode: Mode, max_tokens: int | None, *, root: Path | None, home: Path | None
) -> dict[str, Any]:
    """`path` is a file under `root` or a handle, and may end in a part such as `:10-40`."""
    name, part = saved.split_part(path.strip())
    is_handle = name.startswith(saved.PREFIX)
    if is_handle:
        source = NamedText(name, saved.read_back(name, home))
    elif root is None:
        raise NotAllowedError(
            "This server has no project root, so it reads only handles. Start it with --root FOLDER."
        )
    else:
        from kit.compact.project import Project

        source = load(Project(root).file(name), name)
    start, stop = saved.span(source.text, part)
    tokens = estimate_tokens(source.text[start:stop])
    if mode == "smart":
        room = int((max_tokens or SMART_TOKENS) * HEADROOM)
        mode = "full" if part or is_handle or tokens <= room else _smart_mode(source, room)
        if is_handle and not part:
            max_tokens = max_tokens or 2 * SMART_TOKENS

    page_tokens = max_tokens or PAGE_TOKENS
    reply: dict[str, Any] = {"available": True, "path": name, "mode": mode}
    if mode == "full":
        reply |= _page(source, start, stop, page_tokens)
    else:
        first, last = (source.text.count("\n", 0, place) + 1 for place in (start, max(start, stop - 1)))
        view = _view(source, mode, first, last)
        if view is None:
            result = compact(source.text[start:stop], max_tokens=max_tokens, home=home)
            reply |= {"mode": "pruned", "text": result.text, "truncated": bool(result.handle), "next": None}
            return reply
        if estimate_tokens(view) > page_tokens * HEADROOM:
            reply |= _page(NamedText(saved.save(view, home), view), 0, len(view), page_tokens)
        else:
            reply |= {"text": view, "truncated": False, "next": None}
    ledger.record(home, event="output", before=tokens, after=min(tokens, estimate_tokens(reply["text"])))
    return reply


def _smart_mode(source: NamedText, room: int) -> Mode:
    """The fullest view that fits."""
    if not source.symbols:
        return "pruned"
    modes: tuple[Mode, ...] = ("pruned", "signatures") if source.suffix in CODE else ()
    last = source.text.count("\n") + 1
    return next((m for m in modes if estimate_tokens(_view(source, m, 1, last) or "") <= room), "outline")


def _view(source: NamedText, mode: Mode, first: int, last: int) -> str | None:
    """None where the file has no such structure."""
    if mode == "pruned":
        return _pruned(source, first, last) if source.suffix in CODE else None
    rows = [
        f"{s.line}{f'-{s.end}' if s.end > s.line else ''}: {' ' * s.depth}"
        + (s.label if mode == "outline" else s.signature)
        for s in source.symbols
        if first <= s.line <= last
    ]
    return "\n".join(rows) or None


def _pruned(source: NamedText, first: int, last: int) -> str:
    """Code without blank lines, comments, docstrings or a notebook's outputs. `…` marks what went."""
    lines = source.text.split("\n")
    comment = re.compile(
        r"\s*#(?! %%)" if source.suffix in (".py", ".pyi", ".ipynb", ".sh", ".rb", ".r") else r"\s*//"
    )
    dropped = {n for n, line in enumerate(lines, 1) if comment.match(line)}
    if source.cells:
        sources = {n for line, _, text in source.cells for n in range(line, line + text.count("\n") + 2)}
        dropped = {
            n for n, line in enumerate(lines, 1) if n not in sources and not re.match(r"\w+Error", line)
        }
    elif source.suffix in (".py", ".pyi") and (tree := parse_python(source.text)):
        nodes = list(ast.walk(tree))
        for node in nodes:
            if isinstance(node, ast.Constant | ast.JoinedStr):
                dropped -= set(range(node.lineno + 1, (node.end_lineno or 0) + 1))
        for node in nodes:
            if not (isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)):
                continue
            if not lines[node.lineno - 1][: node.col_offset].strip():
                dropped.update(range(node.lineno, (node.end_lineno or 0) + 1))
    kept: list[str] = []
    for n in range(first, last + 1):
        if n not in dropped:
            if lines[n - 1].strip():
                kept.append(lines[n - 1])
        elif kept[-1:] != ["…"]:
            kept.append("…")
    return "\n".join(kept)


def _page(source: NamedText, start: int, stop: int, max_tokens: int) -> dict[str, Any]:
    """As much as fits from `start`, unaltered, and the path that reads on from there."""
    text, room = source.text[start:stop], max_tokens * HEADROOM
    if estimate_tokens(text) <= room:
        return {"text": text, "truncated": False, "next": None}
    length = min(len(text), int(room * 6))
    while length and max_tokens >= FEWEST_TOKENS:
        # A run with no break in it, such as base64, has to be cut somewhere.
        breaks = (text.rfind(mark, length // 2, length) + 1 for mark in ("\n", " ", "}", ">", "]"))
        end = next(filter(None, breaks), length)
        following = f"{source.name}:c{start + end + 1}-{stop}"
        if (used := estimate_tokens(text[:end])) <= room - 4:
            return {"text": text[:end], "truncated": True, "next": following}
        length = int(end * min(0.95, room / used))
    raise InputError(f"max_tokens={max_tokens} leaves no room for any text. Give {FEWEST_TOKENS} or more.")
