"""The places of words in text of fixed width: old filings, and what HTML keeps in `<pre>`."""

import re
from collections.abc import Iterable, Iterator

from kit.documents.pdf import Word

# In widths of a character. One space then lies within a cell, and two part cells.
LINE_HEIGHT = 2.5
TAB_STOP = 8

_TOKEN = re.compile(
    r"(?P<tag></?(?i:table|caption|s|c|fn|f\d+|page|text|document)>)|(?:[^\s<]|<(?![/A-Z]))+|<|[\t\n\f]"
)
_HAS_COLUMNS = re.compile(r"(?:  |\t|\.\.)[ $(]*\d|--  +--")


def fixed_width_words(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, list[Word]]]:
    """Page by page. A page ends with its span, or at a form feed or a `<PAGE>`."""
    page = 0
    for start, end in spans:
        if not _HAS_COLUMNS.search(text, start, end):
            continue
        words: list[Word] = []
        top, margin = 0.0, start
        for token in _TOKEN.finditer(text, start, end):
            written, column = token[0], token.start() - margin
            if written == "\f" or (token["tag"] and written.upper() == "<PAGE>"):
                yield (page := page + 1), words
                words, margin = [], token.end()
            elif written == "\n":
                top, margin = top + LINE_HEIGHT, token.end()
            elif written == "\t":
                margin -= TAB_STOP - 1 - column % TAB_STOP
            elif not token["tag"]:
                words.append(
                    Word(*token.span(), column, top, column + len(written), top + LINE_HEIGHT, False)
                )
            elif (
                not column
                and written.upper() != "</TABLE>"
                and text[token.end() : text.find("\n", token.end())].replace("<C>", "").strip() == ""
            ):
                # A line of tags takes no room on the page.
                top -= LINE_HEIGHT
        yield (page := page + 1), words
