"""Files inside a text that are not text: uuencoded ones, and the scripts of an EDGAR submission."""

import re
from typing import NamedTuple

from stringzilla import contains

_UUENCODED = re.compile(
    r"begin(?<![^\n]begin) [0-7]{3,4} (\S.*+)\n(?=M[ -`]{40}|[ -`\n]{0,130}end\b)"
    r"(?:(?!</(?:PDF|TEXT)>)[ -`]{0,90}+(?:\n|\Z))*+(?:end\b)?"
)
_SCRIPT = re.compile(r"<FILENAME>(.*\.(?:js|css))\n(?:<DESCRIPTION>.*\n)?<TEXT>(?s:.*?)(?=</TEXT>|\Z)")
_OPENING = re.compile(r"<DOCUMENT>\n(?:<(?:TYPE|SEQUENCE|FILENAME|DESCRIPTION|TEXT|PDF)>.*\n|\n)*+\Z")
_CLOSING = re.compile(r"(?:\s*+</(?:PDF|TEXT|DOCUMENT)>)*+")
_LONGEST_OPENING = 600
# A page's scripts, and the copies that EDGAR makes of the filing's own facts.
_NO_LOSS = re.compile(r".*(?:\.(?:js|css)|-xbrl\.zip)|Financial_Report\.xlsx?", re.I)
_PICTURE = re.compile(r".*\.(?:jpe?g|gif|png)", re.I)
# In encoded characters. A smaller picture is a logo or a signature, and a larger one may be a slide.
_LARGEST_LOGO = 20_000


class Enclosures(NamedTuple):
    spans: list[tuple[int, int]]
    unread: list[str]
    """The names of those that may hold something to read."""


def find_enclosures(source: str) -> Enclosures:
    has_header = any(contains(source, f"begin {digit}") for digit in "0467")
    found = list(_UUENCODED.finditer(source)) if has_header else []
    if contains(source, "<FILENAME>"):
        found += _SCRIPT.finditer(source)
    enclosures, end = Enclosures([], []), 0
    for file in sorted(found, key=re.Match.start):
        if file.start() < end:
            continue
        opening = _OPENING.search(source, max(end, file.start() - _LONGEST_OPENING), file.start())
        closing = _CLOSING.match(source, file.end()) if opening else None
        end = (closing or file).end()
        enclosures.spans.append(((opening or file).start(), end))
        name = file[1].strip()
        is_logo = _PICTURE.fullmatch(name) and file.end() - file.start() <= _LARGEST_LOGO
        if not (is_logo or _NO_LOSS.fullmatch(name)):
            enclosures.unread.append(name)
    return enclosures


def blanked(source: str, spans: list[tuple[int, int]]) -> str:
    """`source` with spaces in `spans`."""
    kept: list[str] = []
    at = 0
    for start, end in spans:
        kept += source[at:start], " " * (end - start)
        at = end
    return "".join([*kept, source[at:]]) if spans else source
