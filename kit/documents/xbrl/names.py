"""The name of a concept, an axis or a member, for a reader who has no label for it."""

import re

_ENDING = re.compile("(?:Member|Axis|Abstract)$")
_BETWEEN_WORDS = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z]{2})(?=\d)")


def name_in_words(name: str) -> str:
    """us-gaap:CommonClassAMember is "Common Class A"."""
    return _BETWEEN_WORDS.sub(" ", _ENDING.sub("", name.rpartition(":")[2]))
