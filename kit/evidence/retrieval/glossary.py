"""The words of analysts, mapped to the words of filings and to the statements. The entries are in glossary.txt."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from kit.evidence.retrieval.words import terms


class Entry(NamedTuple):
    statements: tuple[str, ...]
    needed: tuple[str, ...]
    """Those of `statements` without which the question cannot be answered."""
    wordings: tuple[tuple[str, ...], ...]


def _phrases(column: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(terms(phrase)) for phrase in column.split(",") if phrase.strip())


def _load() -> dict[tuple[str, ...], Entry]:
    entries = {}
    for line in (files(__package__) / "glossary.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            asked, statements, wordings = line.split("|")
            kinds = statements.split()
            needed = tuple(kind[:-1] for kind in kinds if kind.endswith("!"))
            entry = Entry(tuple(kind.rstrip("!") for kind in kinds), needed, _phrases(wordings))
            entries.update(dict.fromkeys(_phrases(asked), entry))
    return entries


_ENTRIES = _load()
_LONGEST = {phrase[0]: len(phrase) for phrase in sorted(_ENTRIES, key=len)}


def look_up(words: Sequence[str]) -> Iterator[tuple[int, int, Entry]]:
    """Each known phrase in `words`, the longest where several start together, with its start and end."""
    end = 0
    for start, word in enumerate(words):
        if start >= end and word in _LONGEST:
            for stop in range(min(len(words), start + _LONGEST[word]), start, -1):
                if entry := _ENTRIES.get(tuple(words[start:stop])):
                    yield start, (end := stop), entry
                    break
