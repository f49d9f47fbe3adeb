"""The text of the formats that are read nearly as written: plain text and JSON."""

import json
import re
from collections.abc import Sequence

from kit.documents.text import Text
from kit.documents.writer import Writer

_JSON_ESCAPE = re.compile(
    r'\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|["\\/bfnrt])'
)
_MARKDOWN_SYNTAX = re.compile(
    r"""
      \]\([^()\n]{0,2000}+\)     # a link's target
    | [\[`] | ~~ | \\(?=\W)
    | (?<![^\W_])[*_]++ | [*_]{1,3}+(?![^\W_])    # emphasis, but not 2*3 or snake_case
    | ^[>#]++
    """,
    re.VERBOSE | re.MULTILINE,
)


def read_plain(source: str, kind: str, left_out: Sequence[tuple[int, int]] = ()) -> Text:
    """The source as it is, but for the spans in `left_out`. A form feed starts a page."""
    out, at = Writer(), 0
    for start, end in (*left_out, (len(source), len(source))):
        if at < start:
            out.copy(source[at:start], at)
        at = end
    text = out.finish(kind)
    if "\f" in text.text:
        text.page_starts.append(0)
        text.page_starts.extend(feed.end() for feed in re.finditer("\f", text.text))
    return text


def mask_markdown(source: str) -> str:
    """`source` as it reads once rendered, at the same length: its syntax is made invisible."""
    return _MARKDOWN_SYNTAX.sub(lambda syntax: "\0" * len(syntax[0]), source).replace("|", " ")


def read_json(source: str) -> Text:
    """The source with its string escapes decoded. It need not be valid JSON."""
    out = Writer()
    at = 0
    for escape in _JSON_ESCAPE.finditer(source):
        if at < escape.start():
            out.copy(source[at : escape.start()], at)
        char = json.loads(f'"{escape[0]}"')
        out.replace("\ufffd" if "\ud800" <= char <= "\udfff" else char, *escape.span())
        at = escape.end()
    if at < len(source):
        out.copy(source[at:], at)
    return out.finish("json")
