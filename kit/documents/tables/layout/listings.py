"""Lists that are set in columns but are not tables: contents, exhibits and footnotes."""

import re

from kit.documents.numerals import SYMBOLS
from kit.documents.tables.layout.block import LineBlock

_ITEM = re.compile(r"(?i)\b(?:item|note) \d")
_FORM_ITEM = re.compile(r"(?i)item \d\d?[a-c]?\b")
_POINTER = re.compile(r"(?i)\bpages?\b|not applicable")
_EXHIBIT_HEADING = re.compile(
    r"(?i)exhibit(?: no\.?| number| description)?|description of exhibits?|incorporated by reference\W*"
)
_EXHIBIT_NUMBER = re.compile(r"\W{0,3}\d{1,3}\.(?:\d+|[A-Z]{3})[A-Za-z]?\W{0,4}(?: |$)")
_FILED = re.compile(r"\bExhibit \d|\bXBRL\b|\bCertification\b|\b(?:8-K|10-[KQ]|S-\d)\b")
_AMOUNT = re.compile(rf"[{SYMBOLS}%]|\d,\d{{3}}")
_FOOTNOTE = re.compile(r"\(\w\)|[*†‡]+")


def is_listing(block: LineBlock) -> bool:
    if any(_AMOUNT.search(run.text) for run in block.figures):
        return False
    return _is_contents(block) or _lists_exhibits(block) or _lists_items(block) or _lists_footnotes(block)


def _lists_exhibits(block: LineBlock) -> bool:
    if any(_EXHIBIT_HEADING.fullmatch(run.text) for line in block.header for run in line.runs):
        return True
    # Its later pages may have no headings.
    lines = [line.text for line in block.body]
    numbered = sum(bool(_EXHIBIT_NUMBER.match(line)) for line in lines)
    return 0 < numbered <= 2 * sum(bool(_FILED.search(line)) for line in lines)


def _lists_items(block: LineBlock) -> bool:
    """An index from a form's Items to the pages of a report."""
    lines = [line.text for line in (*block.header, *block.body) if len(line.runs) > 1]
    items = sum(bool(_FORM_ITEM.match(line)) for line in lines)
    return 2 * items > len(lines) and any(_POINTER.search(line) for line in lines)


def _lists_footnotes(block: LineBlock) -> bool:
    lines = (*block.header, *block.body)
    return all(len(line.runs) == 2 and _FOOTNOTE.fullmatch(line.runs[0].text) for line in lines)


def _is_contents(block: LineBlock) -> bool:
    pages = [run.text for run in block.figures if run.right > max(each.left for each in block.figures)]
    if not pages:
        return False
    if len(pages) < 0.8 * len(block.figures) or not all(
        re.fullmatch(r"\d{1,3}(?:[-–]\d+)?|N/?A|—", page) for page in pages
    ):
        return False
    heading = " ".join(line.text for line in block.header).lower()
    numbers = [int(page) for page in pages if page.isdecimal()]
    rising = sum(map(int.__le__, numbers, numbers[1:]))
    unheaded = (
        not heading or "contents" in heading or _ITEM.search(" ".join(line.text for line in block.body))
    )
    return "page" in heading or (bool(unheaded) and rising >= 0.8 * (len(numbers) - 1))
