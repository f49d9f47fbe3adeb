"""From parsed Markdown to claims and links. Each inline token gets its place, as `meta["span"]`."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from kit.analysis.figures.written import read_number
from kit.analysis.memos.claims import BETWEEN_CELLS, Claim, ClaimCell, MemoLink, sentence_spans
from kit.analysis.memos.labels import scale_in
from kit.analysis.quoting.locator import one_line
from kit.documents.numerals import SYMBOL

if TYPE_CHECKING:
    from markdown_it.token import Token

NOT_A_LINK = (
    "This locator is not in a well-formed link. Write [quote](locator), with no space in the locator."
)
NOT_A_FORMULA_LINK = "This is not a well-formed link. Write [12%](<calc:new / old - 1>), with the < and >."
ALTERED = "A quote cannot hold an image or struck-out words. Remove them."
REVERSED = "The link has an unseen character that reverses its text, so that 21 shows as 12. Remove it."
AN_IMAGE = "The ! before this citation makes it an image. Put a space after the !."

# A mistyped scheme still leaves the rest of a locator to know it by.
_LOCATOR_REMNANT = (
    r"\b(?-i:ev):[^\s/]{1,40}/[0-9a-f]{6}|"
    r"\bevidence:?[/\\]{2}\S|\bevidence:/?[^\s/]{1,40}/[^\s?]{1,1500}+\?sha256|\?sha256=\w+#(?:bytes|page)="
)
_MEANT_AS_LOCATOR = re.compile(rf"(?i)^\s*ev(?:idence)?:|{_LOCATOR_REMNANT}")
_SPACED = r"\bevidence://[^?)>\]\n]{1,300}\?sha256="
LOOSE_LOCATOR = re.compile(rf"(?i)(?:{_SPACED}|{_LOCATOR_REMNANT})[^\s)>\]]*")
_LOOSE_TARGET = re.compile(rf"{LOOSE_LOCATOR.pattern}|(?:(?<=\]\()|(?<=\] \())<?calc:[^)>]*")
_BROKEN_QUOTE = re.compile(r"\[([^\[\]]*)\]?\s*\(?\s*<?\S*\Z")
_LABEL = re.compile(r"[^\W\d]\w*")
_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n(?=[\w-]+:|#).*?\n---[ \t]*(?:\n|\Z)")
_SETTING = re.compile(r"(?<=\w:) +[\"']?[\d.]+[\"']?(?=\s*(?:[}#]|,\s|$))")
# With a colon, it introduces the next table.
_FOOTER = re.compile(rf"(?i)\W*(?:all|amounts|figures|in|note|source|usd?|{SYMBOL})(?![a-z]).{{0,150}}(?<!:)")
_BREAKS = ("softbreak", "hardbreak")


@dataclass
class _Block:
    """A paragraph, a heading or a table's row, while it is being read."""

    line: int
    text: str = ""
    prose: str = ""
    links: list[MemoLink] = field(default_factory=list)
    cells: list[ClaimCell] = field(default_factory=list)
    line_ends: list[int] = field(default_factory=list)

    def add(self, words: str, prose: str | None = None) -> None:
        self.text += words
        self.prose += words if prose is None else prose

    def line_at(self, offset: int) -> int:
        return self.line + bisect_right(self.line_ends, offset)


class ClaimReader:
    """Reads a memo's parts in turn, so that a notebook's headings reach its later cells."""

    def __init__(self) -> None:
        self.claims: list[Claim] = []
        self._position = self._front_lines = 0
        self._headings: dict[str, str] = {}
        self._lead = self._place = ""
        self._definitions: Mapping[str, str] = {}

    def read(self, tokens: Sequence[Token], place: str, definitions: Mapping[str, str], source: str) -> None:
        self._place, self._definitions = place, definitions
        self._front_lines = found[0].count("\n") if (found := _FRONT_MATTER.match(source)) else 0
        row: _Block | None = None
        columns: list[str] = []
        line = 1
        introductions: list[str] = []
        for index, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else line
            if token.type.endswith("_list_open"):
                introductions.append(self._lead if self._lead.rstrip().endswith(":") else "")
            elif token.type.endswith("_list_close"):
                introductions.pop()
            elif token.type == "list_item_open":
                self._lead = introductions[-1] or self._lead
            elif token.type == "table_open":
                columns = []
            elif token.type == "tr_open":
                row = _Block(line)
            elif token.type == "tr_close" and row:
                self._close(row, [(0, len(row.text))])
                columns = columns or [row.text[cell.start : cell.end] for cell in row.cells]
                row = None
            elif token.type == "inline" and row:
                row.add(BETWEEN_CELLS if row.cells else "")
                start = len(row.text)
                self._read_inline(token.children or [], row)
                row.cells.append(ClaimCell(start, len(row.text), columns[len(row.cells)] if columns else ""))
            elif token.type == "inline":
                self._read_paragraph(token.children or [], tokens[index - 1], line)

    def _read_paragraph(self, tokens: Sequence[Token], opening: Token, line: int) -> None:
        block, is_heading = _Block(line), opening.type == "heading_open"
        self._read_inline(tokens, block)
        if line <= self._front_lines:
            self._close_front_matter(block)
            return
        if is_heading:
            self._headings = {tag: text for tag, text in self._headings.items() if tag < opening.tag}
            self._lead = ""
        elif not block.links and _FOOTER.fullmatch(block.text) and scale_in(block.text):
            for row in takewhile(lambda claim: claim.cells, reversed(self.claims)):
                row.footer = block.text
        self._close(block, sentence_spans(block.prose, block.links))
        if is_heading:
            self._headings[opening.tag] = block.text

    def _close_front_matter(self, block: _Block) -> None:
        """Each line stands alone, and a field that is only a number, such as a confidence, is a setting."""
        edges = [end for end in block.line_ends if not any(k.start < end < k.end for k in block.links)]
        spans = list(pairwise([0, *edges, len(block.text)]))
        block.prose = "".join(_SETTING.sub(_blanked, block.prose[start:end]) for start, end in spans)
        self._close(block, spans)
        self._lead = ""

    def _close(self, block: _Block, spans: Sequence[tuple[int, int]]) -> None:
        claims = []
        for start, end in spans:
            where = f"{self._place}line {block.line_at(start)}"
            claim = Claim(block.text[start:end], block.prose[start:end], where, self._position + start)
            claim.cells, claim.headings, claim.lead = block.cells, tuple(self._headings.values()), self._lead
            self._lead = self._lead if block.cells else claim.text
            claims.append(claim)
        starts = [start for start, _ in spans]
        for link in block.links:
            number = bisect_right(starts, link.start) - 1
            link.start, link.end = link.start - starts[number], link.end - starts[number]
            claims[number].links.append(link)
        self.claims += claims
        self._position += len(block.text) + 1

    def _read_inline(self, tokens: Sequence[Token], block: _Block) -> None:
        link: MemoLink | None = None
        for token in tokens:
            start = len(block.text)
            if token.type in _BREAKS:
                block.line_ends.append(start + 1)
            where = f"{self._place}line {block.line_at(start)}"
            url = str(token.attrs.get("href") or token.attrs.get("src") or "")
            words = " " if token.type in _BREAKS else token.content
            if link and token.type == "link_close":
                link.quote, link.end = one_line(block.text[link.start :]), start
                block.links.append(link)
                link = None
            elif link:
                block.add(words)
                link.fault = ALTERED if token.type in ("image", "s_open") else link.fault
                link.fault = REVERSED if "\u202e" in words else link.fault
            elif token.type == "link_open" and (link := self._link(url, where, start)):
                link.fault = NOT_A_LINK if token.markup == "autolink" else None
            elif token.type == "image":
                if LOOSE_LOCATOR.search(f"{url} {words}") or url.lower().startswith("calc:"):
                    block.links.append(
                        MemoLink(one_line(words), url, where, AN_IMAGE, "source", start, start)
                    )
            elif token.type == "code_inline":
                block.add(words, words if read_number(words) else "_" * len(words))
            else:
                _add_prose(block, words, where)
            token.meta["span"] = self._position + start, self._position + len(block.text)

    def _link(self, url: str, where: str, start: int) -> MemoLink | None:
        link = MemoLink("", url, where, start=start)
        scheme, _, rest = url.strip().lower().partition(":")
        if scheme == "calc":
            labels = _LABEL.findall(rest.partition(";")[0])
            link.kind, link.locator = "calculation", url.strip()
            link.definitions = {name: self._definitions[name] for name in labels if name in self._definitions}
        elif _MEANT_AS_LOCATOR.search(url):
            link.kind = "source"
        elif scheme == "estimate":
            link.kind = "estimate"
        else:
            return None
        return link


def _blanked(found: re.Match[str]) -> str:
    return "_" * len(found[0])


def _add_prose(block: _Block, words: str, where: str) -> None:
    start = len(block.text)
    block.add(words, _LOOSE_TARGET.sub(_blanked, words))
    for loose in _LOOSE_TARGET.finditer(words):
        first, last = start + loose.start(), start + loose.end()
        quoted = _BROKEN_QUOTE.search(block.text[max(0, first - 2000) : first])
        fault = NOT_A_FORMULA_LINK if "calc:" in loose[0][:6].lower() else NOT_A_LINK
        quote = one_line(quoted[1]) if quoted else ""
        block.links.append(MemoLink(quote, loose[0], where, fault, "source", first, last))
