"""Reading a memo: its claims, and its citations, sound or broken."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.reading import LOOSE_LOCATOR, ClaimReader
from kit.documents import decode_text
from kit.errors import InputError
from kit.markdown import parser

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_MEMO = 2_000_000
MAX_FILE_BYTES = 200_000_000

HIDDEN = "No link shows this locator. Look for an unused reference, or a table row with too many cells."
_MEMO_MAGIC = re.compile(r"\s*%%memo\b.*")


class _MemoPart(NamedTuple):
    """A Markdown text, or one cell of a notebook."""

    markdown: str
    place: str
    tokens: list[Token]
    references: dict[str, Any]
    repeats: list[dict[str, Any]]


class Memo:
    """`tokens` is the parsed memo, `claims` its sentences and rows, and `links` its citations."""

    def __init__(self, markdown: str = "") -> None:
        self.source, self.is_notebook = markdown, False
        self.tokens: list[Token] = []
        self.claims: list[Claim] = []
        self.links: list[MemoLink] = []
        self._add([(markdown, "")])

    @classmethod
    def read(cls, path: Path) -> Self:
        """A Markdown file, or a notebook."""
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Verify a smaller part of it.")
            text = decode_text(path.read_bytes())
        except OSError as error:
            raise InputError(f"Could not read {path}: {error.strerror}. Name a memo or a notebook.") from None
        if "\0" in text:
            raise InputError(f"{path} is not a text file. Save the memo as Markdown.")
        if path.suffix.lower() != ".ipynb":
            return cls(text)
        return cls.of_notebook(text, path)

    @classmethod
    def of_notebook(cls, text: str, path: Path | str = "The memo") -> Self:
        memo = cls()
        memo.source, memo.is_notebook = text, True
        try:
            parts = list(_notebook_parts(json.loads(text)))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{path} is not a valid notebook. Open it in Jupyter and save it again."
            ) from None
        memo._add(parts)
        return memo

    @classmethod
    def of_parts(cls, parts: Sequence[tuple[str, str]]) -> Self:
        """Several texts, each with the words that go before "line 3" in its citations' `where`."""
        memo = cls()
        memo._add(parts)
        return memo

    def _add(self, texts: Sequence[tuple[str, str]]) -> None:
        if sum(len(markdown) for markdown, _ in texts) > MAX_MEMO:
            raise InputError(f"The memo is over {MAX_MEMO:,} characters. Verify it in parts.")
        parts = [_parsed(*text) for text in texts]
        # A label means its definition in the same cell, else the last one above, else the first below.
        references = {label: found for part in reversed(parts) for label, found in part.references.items()}
        reader, used = ClaimReader(), set[str]()
        for part in parts:
            references |= part.references
            if references and len(parts) > 1:
                part.tokens[:] = parser().parse(part.markdown, {"references": dict(references)})
            targets = {label.lower(): found["href"] for label, found in references.items()}
            reader.read(part.tokens, part.place, targets, part.markdown)
            self.tokens += part.tokens
        self.claims = reader.claims
        self.links = [link for claim in self.claims for link in claim.links if link.kind != "estimate"]
        used.update(label for link in self.links for label in link.definitions)
        for token in self.tokens:
            used.update(child.meta.get("label", "").lower() for child in token.children or ())
        self.links += [link for part in parts for link in _hidden(part, used)]


def _parsed(markdown: str, place: str) -> _MemoPart:
    markdown = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    found: dict[str, Any] = {}
    tokens = parser().parse(markdown, found)
    return _MemoPart(markdown, place, tokens, found.get("references", {}), found.get("duplicate_refs", []))


def _hidden(part: _MemoPart, labels: Container[str]) -> Iterator[MemoLink]:
    """Markdown drops some text without a trace. A locator in it must not pass unnoticed."""
    lines, tokens = part.markdown.split("\n"), part.tokens
    used = {label: found for label, found in part.references.items() if label.lower() in labels}
    harmless = [again for again in part.repeats if again["href"] == used.get(again["label"], {}).get("href")]
    skipped = [token.map for token in tokens if token.type in ("fence", "code_block") and token.map]
    skipped += [reference["map"] for reference in (*used.values(), *harmless)]
    for first, last in skipped:
        lines[first:last] = [""] * (last - first)
    shown = Counter(url for token in tokens if token.type == "inline" for url in _locators(token.content))
    for number, line in enumerate(lines, 1):
        for url in _locators(line):
            shown[url] -= 1
            if shown[url] < 0:
                yield MemoLink("", url, f"{part.place}line {number}", HIDDEN)


def _locators(text: str) -> list[str]:
    # A bar may be the edge of a table's cell.
    return LOOSE_LOCATOR.findall(text.replace("\\|", " ").replace("|", " ")) if "/" in text else []


def _notebook_parts(notebook: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The Markdown cells, the %%memo cells, and the Markdown that code cells displayed."""
    for number, cell in enumerate(notebook["cells"], 1):
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            yield source, f"cell {number}, "
        elif cell["cell_type"] == "code" and (magic := _MEMO_MAGIC.match(source)):
            yield "\n" * magic[0].count("\n") + source[magic.end() :], f"cell {number}, "
        else:
            for output in cell.get("outputs", ()):
                if markdown := "".join(output.get("data", {}).get("text/markdown", "")):
                    yield markdown, f"output of cell {number}, "
