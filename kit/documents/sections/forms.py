"""What the SEC's forms say about their Items: the Part of each, and a word of its usual title."""

import re
from collections.abc import Sequence

_ANNUAL = {
    "1": "business",
    "1A": "risk",
    "1B": "unresolved",
    "1C": "cyber",
    "2": "propert",
    "3": "legal",
    "4": "mine|submission|reserved",
    "4A": "officers",
    "5": "market",
    "6": "selected|reserved",
    "7": "management|md&a",
    "7A": "qua[ln]",
    "8": "financial",
    "9": "changes|disagreements",
    "9A": "controls",
    "9B": "other",
    "9C": "foreign",
    "10": "directors|trustees",
    "11": "compensation",
    "12": "ownership",
    "13": "relationships",
    "14": "principal|exhibit|controls",
    "15": "exhibit|financial",
    "16": "summary",
}
_QUARTERLY = {
    "I": {"1": "financial|statements", "2": "management|md&a", "3": "qua[ln]", "4": "controls"},
    "II": {
        "1": "legal",
        "1A": "risk factors",
        "2": "unregistered|securities|purchases",
        "3": "defaults",
        "4": "mine|submission|reserved",
        "5": "other",
        "6": "exhibit",
    },
}
_FOREIGN = {
    "1": "identity",
    "2": "offer",
    "3": "key",
    "4": "information",
    "4A": "unresolved",
    "5": "operating",
    "6": "directors",
    "7": "major",
    "8": "financial",
    "9": "offer|listing",
    "10": "additional",
    "11": "qua[ln]",
    "12": "description",
    "13": "default",
    "14": "modification",
    "15": "controls",
    "16": "reserved",
    "16A": "audit",
    "16B": "code",
    "16C": "principal",
    "16D": "exemption",
    "16E": "purchase",
    "16F": "change",
    "16G": "governance",
    "16H": "mine",
    "16I": "foreign",
    "16J": "insider",
    "16K": "cyber",
    "17": "financial",
    "18": "financial",
    "19": "exhibit",
}
_CURRENT = (
    "agreement|results|financial|exhibit|other events|regulation|departure|election|submission|amendment"
    "|completion|creation|change"
)
_LAST_ITEM_OF_PART = {"10-K": {"I": 4, "II": 9, "III": 14, "IV": 99}, "20-F": {"I": 12, "II": 16, "III": 99}}


def infer_form(stated: str | None, headings: Sequence[tuple[str, str]]) -> str:
    """The family of the stated form, or else the form whose titles fit the headings best."""
    for form in ("10-K", "10-Q", "8-K", "20-F"):
        if stated and stated.startswith(form):
            return form
    return max(
        ("10-K", "10-Q", "20-F", "8-K"),
        key=lambda form: sum(
            has_usual_title(form, expected_part(form, item, title, None), item, title)
            for item, title in headings
        ),
    )


def expected_part(form: str, item: str, title: str, stated: str | None) -> str | None:
    """`stated` is the last Part heading above. Filers leave those out, so the form's own rule comes first."""
    if form == "8-K" or "." in item:
        return None
    if form == "10-Q":
        fitting = [part for part in _QUARTERLY if has_usual_title(form, part, item, title)]
        if item not in _QUARTERLY["I"]:
            return "II"
        return fitting[0] if len(fitting) == 1 else stated or "I"
    number = int(item.rstrip("ABCDEFGHIJK"))
    # Until 2003, the exhibits were Item 14.
    if form == "10-K" and number == 14 and "exhibit" in title.lower():
        return "IV"
    return next(part for part, last in _LAST_ITEM_OF_PART[form].items() if number <= last)


def has_usual_title(form: str, part: str | None, item: str, title: str) -> bool:
    if form == "8-K":
        words = _CURRENT if "." in item else None
    else:
        words = {"10-K": _ANNUAL, "20-F": _FOREIGN, "10-Q": _QUARTERLY.get(part or "", {})}[form].get(item)
    # Typesetting can split a word, as in "B USINESS".
    return (
        words is not None
        and re.search(words.replace(" ", ""), title[:70].lower().replace(" ", "")) is not None
    )
