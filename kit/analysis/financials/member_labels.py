"""What a filing calls each member: the label of its row, or the heading of its column or its section."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from kit.analysis.figures.fact import Fact
from kit.analysis.figures.places import PlacedFact
from kit.analysis.financials.cuts import member_of
from kit.documents.dates import YEAR
from kit.documents.numerals import SCALE_WORD
from kit.documents.xbrl.names import name_in_words

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|\d+")
_MARKS = re.compile(r"(?:\s*,?\(\w\)|[*†:\s])+$|[®™]")
_PERIOD = re.compile(rf"\b{YEAR}\b|\bended\b|\b{SCALE_WORD}s\b", re.I)
_STANDARD = {
    "Non Us": "Non-US",
    "Corporate Non Segment": "Corporate",
    "Material Reconciling Items": "Reconciling items",
}
# Enough of a word to match "Services" with "Service".
STEM = 4


def labels_of(facts: Sequence[Fact], by: str, given: Mapping[str, str]) -> list[str]:
    """A label must tell its member from the others. `given` has a linkbase's, for those that none prints."""
    members = [member_of(fact, by) for fact in facts]
    names = [given.get(member) or _in_words(member) for member in members]
    printed = list(map(_printed_beside, facts))
    pairs = {
        (text, member) for texts, member in zip(printed, members, strict=True) for text in texts.values()
    }
    owners = Counter(text for text, _ in pairs)
    own = [{place: text for place, text in texts.items() if owners[text] == 1} for texts in printed]
    # A table names its members in one place, so "Operating loss" among rows of "Operating income" is no name.
    usual = Counter(place for texts in own for place in texts)

    def label(texts: dict[str, str], name: str) -> str:
        merits = {text: (bool(_stems(text) & _stems(name)), usual[place]) for place, text in texts.items()}
        return max(merits, key=merits.__getitem__, default=name)

    return list(map(label, own, names))


def _in_words(member: str) -> str:
    words = name_in_words(member)
    return _STANDARD.get(words) or words.removesuffix(" Segment") or member


def _printed_beside(fact: Fact) -> dict[str, str]:
    """By place, the likeliest first."""
    if not (cell := fact.cell if isinstance(fact, PlacedFact) else None):
        return {}
    headings = [text for text in reversed(cell._column.header) if not _PERIOD.search(text)]
    places = {"row": cell.row_label, **{f"heading {n}": text for n, text in enumerate(headings)}}
    texts = {place: _MARKS.sub("", text) for place, text in (places | {"section": cell.section}).items()}
    return {place: text for place, text in texts.items() if re.search(r"[^\W\d]", text)}


def _stems(text: str) -> set[str]:
    return {word.lower()[:STEM] for word in _WORD.findall(text)} - {"and", "of", "the"}
