"""The words of analysts, mapped to those of filings. The entries are in glossary.txt."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from kit.analysis.stems import terms


class GlossaryTerm(NamedTuple):
    statements: tuple[str, ...]
    needed: tuple[str, ...]
    """Those of `statements` without which the question cannot be answered."""
    topics: tuple[str, ...]
    wordings: tuple[tuple[str, ...], ...]


def _phrases(column: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(terms(phrase)) for phrase in column.split(",") if phrase.strip())


def _load() -> dict[tuple[str, ...], GlossaryTerm]:
    entries = {}
    for line in (files(__package__) / "glossary.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            asked, places, wordings = line.split("|")
            kinds = [place for place in places.split() if not place.startswith("@")]
            entry = GlossaryTerm(
                statements=tuple(kind.rstrip("!") for kind in kinds),
                needed=tuple(kind[:-1] for kind in kinds if kind.endswith("!")),
                topics=tuple(place[1:] for place in places.split() if place.startswith("@")),
                wordings=_phrases(wordings),
            )
            entries.update(dict.fromkeys(_phrases(asked), entry))
    return entries


_ENTRIES = _load()
_LONGEST = {phrase[0]: len(phrase) for phrase in sorted(_ENTRIES, key=len)}


def look_up(words: Sequence[str]) -> Iterator[tuple[int, int, GlossaryTerm]]:
    """Each known phrase in `words`, the longest where several start together, with its start and end."""
    end = 0
    for start, word in enumerate(words):
        if start >= end and word in _LONGEST:
            for stop in range(min(len(words), start + _LONGEST[word]), start, -1):
                if entry := _ENTRIES.get(tuple(words[start:stop])):
                    yield start, (end := stop), entry
                    break
