"""A memo's own text, with links put in place of some of its numbers and nothing else changed."""

import re
from collections.abc import Iterator, Sequence

from kit.analysis.memos.memo import Memo
from kit.analysis.memos.uncited import Uncited
from kit.documents.numerals import DIGIT_RUN

# The parser keeps no offsets. So each place that may be a number gets a private-use character of its own
# in place of its first digit, and the text is parsed again to see where each comes out.
FIRST_MARK, MOST_MARKS = 0xF0000, 0x1FFFD
_CORE = re.compile(rf"{DIGIT_RUN}|^[A-Za-z]+(?!.*\d)")
_LIST_MARKER = r"(?P<list>(?:^|(?<=\"))[ \t>*+-]*\d+[.)][ \t])"
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def filled(memo: Memo, numbers: Sequence[Uncited]) -> str:
    """A number that stands in code or in a web link is left as it is."""
    source = memo.source
    cores = [(n, core) for n in numbers if n.suggestion and (core := _CORE.search(n.figure))]
    places = list(_places(memo, {core[0] for _, core in cores}))[:MOST_MARKS] if cores else []
    marked = list(source)
    for index, place in enumerate(places):
        marked[place] = chr(FIRST_MARK + index)
    text = "".join(marked)
    marks = dict(_marks_in(Memo.of_notebook(text) if memo.is_notebook else Memo(text)))
    edits = []
    for number, core in cores:
        index = marks.get(number.claim.position + number.number.start + core.start(), len(places))
        if index < len(places) and source.startswith(core[0], places[index]):
            start, end = _whole(source, places[index], core)
            target = str(number.suggestion).partition("](")[2]
            # After a "!", the link would be an image.
            edits.append(
                (start, end, f"{' ' if source.endswith('!', 0, start) else ''}[{source[start:end]}]({target}")
            )
    pieces, done = [], 0
    for start, end, link in sorted(edits):
        pieces += [source[done:start], link]
        done = end
    return "".join([*pieces, source[done:]])


def _places(memo: Memo, cores: set[str]) -> Iterator[int]:
    source = memo.source
    spelled = "|".join(map(re.escape, sorted(cores)))
    pattern = re.compile(rf"{_LIST_MARKER}|(?<!\d)(?<!\\u)(?<!&#)(?:{spelled})(?!\d)", re.MULTILINE)
    spans = (
        [found.span() for found in _JSON_STRING.finditer(source)] if memo.is_notebook else [(0, len(source))]
    )
    return (found.start() for span in spans for found in pattern.finditer(source, *span) if not found["list"])


def _marks_in(memo: Memo) -> Iterator[tuple[int, int]]:
    """Each mark's place among the memo's words, and its number."""
    for block in memo.tokens:
        depth = 0
        for token in block.children or ():
            depth += token.nesting if token.tag == "a" else 0
            if token.type == "text" and not depth:
                for at, character in enumerate(token.content, token.meta["span"][0]):
                    if ord(character) >= FIRST_MARK:
                        yield at, ord(character) - FIRST_MARK


def _whole(source: str, place: int, core: re.Match[str]) -> tuple[int, int]:
    """With its sign and scale, unless emphasis parts them from it. They count as part of it either way."""
    end = place + len(core[0])
    head = re.compile(_as_typed(core.string[: core.start()]) + r"\Z").search(
        source, max(0, place - 40), place
    )
    tail = re.compile(_as_typed(core.string[core.end() :])).match(source, end)
    return (head.start(), tail.end()) if head and tail else (place, end)


def _as_typed(text: str) -> str:
    return "".join(r"[ \xa0\u2009\u202f]" if c.isspace() else rf"\\*{re.escape(c)}" for c in text)
