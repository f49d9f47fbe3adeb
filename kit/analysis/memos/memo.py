"""Reading a memo: its citations, sound or broken, and the figures that have none."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kit.analysis.memos.uncited import Uncited, sentences, stand_in, uncited_in
from kit.analysis.quoting.locator import one_line
from kit.documents import decode_text
from kit.errors import InputError
from kit.markdown import parser

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_MEMO = 2_000_000
MAX_FILE_BYTES = 200_000_000

NOT_A_LINK = (
    "This locator is not in a well-formed link. Write [quote](locator), with no space in the locator."
)
HIDDEN = "No link shows this locator. Look for an unused reference, or a table row with too many cells."
ALTERED = "A quote cannot hold an image or struck-out words. Remove them."

# A mistyped scheme still leaves the rest of a locator to know it by.
_LOCATOR_REMNANT = (
    r"\bevidence:?[/\\]{2}\S|\bevidence:/?[^\s/]{1,40}/[^\s?]{1,1500}+\?sha256|\?sha256=\w+#(?:bytes|page)="
)
_MEANT_AS_LOCATOR = re.compile(rf"(?i)^\s*evidence:|{_LOCATOR_REMNANT}")
_SPACED = r"\bevidence://[^?)>\]\n]{1,300}\?sha256="
_LOOSE_LOCATOR = re.compile(rf"(?i)(?:{_SPACED}|{_LOCATOR_REMNANT})[^\s)>\]]*")
_BROKEN_QUOTE = re.compile(r"\[([^\[\]]*)\]?\s*\(?\s*<?\S*\Z")
_MEMO_MAGIC = re.compile(r"\s*%%memo\b.*")
_BREAKS = ("softbreak", "hardbreak")


@dataclass
class MemoLink:
    """Something in a memo that is meant as a citation."""

    quote: str
    locator: str
    where: str
    fault: str | None = None


class Memo:
    """`tokens` is the parsed memo. One that ends a citation has its number in `meta["links"]`."""

    def __init__(self, markdown: str = "") -> None:
        self.tokens: list[Token] = []
        self.links: list[MemoLink] = []
        self.uncited: list[Uncited] = []
        self._size = 0
        self._add(markdown, "")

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
        memo = cls()
        try:
            parts = list(_notebook_parts(json.loads(text)))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{path} is not a valid notebook. Open it in Jupyter and save it again."
            ) from None
        for markdown, place in parts:
            memo._add(markdown, place)
        return memo

    def _add(self, markdown: str, place: str) -> None:
        self._size += len(markdown)
        if self._size > MAX_MEMO:
            raise InputError(f"The memo is over {MAX_MEMO:,} characters. Verify it in parts.")
        markdown = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
        definitions: dict[str, Any] = {}
        tokens = parser().parse(markdown, definitions)
        self.tokens += tokens
        row: list[str] | None = None
        for token in tokens:
            if token.map:
                line = token.map[0] + 1
            if token.type == "tr_open":
                row = []
            elif token.type == "tr_close" and row is not None:
                self.uncited += uncited_in([" | ".join(row)], f"{place}line {line}")
                row = None
            elif token.type == "inline":
                prose = self._read_inline(token.children or [], place, line)
                if row is None:
                    self.uncited += uncited_in(sentences(prose), f"{place}line {line}")
                else:
                    row.append(prose)
        self._find_hidden(markdown.split("\n"), tokens, definitions, place)

    def _read_inline(self, tokens: Sequence[Token], place: str, line: int) -> str:
        """Note the citations among `tokens`, and return their prose with a stand-in for each."""
        prose = ""
        link: MemoLink | None = None
        for token in tokens:
            line += 1 if token.type in _BREAKS else 0
            where = f"{place}line {line}"
            url = str(token.attrs.get("href") or token.attrs.get("src") or "")
            words = " " if token.type in _BREAKS else token.content
            if link and token.type == "link_close":
                link.quote = one_line(link.quote)
                prose += self._note(token, link)
                link = None
            elif link:
                link.quote += words
                link.fault = ALTERED if token.type in ("image", "s_open") else link.fault
            elif token.type == "link_open" and _MEANT_AS_LOCATOR.search(url):
                link = MemoLink("", url, where, NOT_A_LINK if token.markup == "autolink" else None)
                token.meta["opens"] = len(self.links)
            elif token.type == "image":
                if loose := _LOOSE_LOCATOR.search(f"{url} {token.content}"):
                    fault = "The ! before this citation makes it an image. Put a space after the !."
                    prose += self._note(token, MemoLink(one_line(words), loose[0], where, fault))
            elif token.type != "code_inline":
                prose += words
                for loose in _LOOSE_LOCATOR.finditer(words):
                    quoted = _BROKEN_QUOTE.search(prose[: len(prose) - len(words) + loose.start()][-2000:])
                    broken = MemoLink(one_line(quoted[1]) if quoted else "", loose[0], where, NOT_A_LINK)
                    prose = prose.replace(loose[0], self._note(token, broken).ljust(len(loose[0])), 1)
        return prose

    def _note(self, token: Token, link: MemoLink) -> str:
        token.meta.setdefault("links", []).append(len(self.links))
        self.links.append(link)
        return stand_in(link.quote)

    def _find_hidden(
        self, lines: list[str], tokens: list[Token], definitions: dict[str, Any], place: str
    ) -> None:
        """Markdown drops some text without a trace. A locator in it must not pass unnoticed."""
        labels = {child.meta.get("label") for token in tokens for child in token.children or ()}
        used = {label: found for label, found in definitions.get("references", {}).items() if label in labels}
        repeats = definitions.get("duplicate_refs", ())
        harmless = [again for again in repeats if again["href"] == used.get(again["label"], {}).get("href")]
        skipped = [token.map for token in tokens if token.type in ("fence", "code_block") and token.map]
        skipped += [reference["map"] for reference in (*used.values(), *harmless)]
        for first, last in skipped:
            lines[first:last] = [""] * (last - first)
        shown = Counter(url for token in tokens if token.type == "inline" for url in _locators(token.content))
        for number, line in enumerate(lines, 1):
            for url in _locators(line):
                shown[url] -= 1
                if shown[url] < 0:
                    self.links.append(MemoLink("", url, f"{place}line {number}", HIDDEN))


def _locators(text: str) -> list[str]:
    # A bar may be the edge of a table's cell.
    return _LOOSE_LOCATOR.findall(text.replace("\\|", " ").replace("|", " ")) if "/" in text else []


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
