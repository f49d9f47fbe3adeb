"""What a company calls itself. Its own name is on every page, so in a question it carries no signal."""

import re
from collections import Counter

from kit.analysis.company_names import LEGAL_FORMS
from kit.analysis.stems import terms
from kit.documents import Text

Name = tuple[str, ...]

LONG_ENOUGH_TO_TELL = 100_000

_LEGAL_FORMS = frozenset(terms(f"the com {LEGAL_FORMS}"))
_SITE = re.compile(r"www\.(?:\w+\.)?(\w{3,30})\.com")


def names_in(content: Text) -> set[Name]:
    text, stated = content.text, content.company or ""
    name = tuple(word for word in terms(stated) if word not in _LEGAL_FORMS)
    if not name:
        return set()
    names = {name}
    # "Meta Platforms" also goes by "Meta". "General Mills" does not go by "General", an ordinary word.
    first = re.match(r"(?:the\s+)?(\w{3,})\s", stated.lower().lstrip())
    if first and len(text) > LONG_ENOUGH_TO_TELL and not re.search(rf"{first[1]}\s", text):
        names.add(name[:1])
    for site, _ in Counter(_SITE.findall(text)).most_common(1):
        if site[0].lower() == name[0][0]:
            names.add(tuple(terms(site)))
    return names - {()}


def without_names(words: list[str], names: list[Name]) -> list[str]:
    """`words` with a stop word in place of each name. `names` come longest first."""
    for name in names:
        for at in range(len(words)) if name[0] in words else ():
            if tuple(words[at : at + len(name)]) == name:
                words[at : at + len(name)] = ["a"] * len(name)
                # A second "target" in a question about Target is the ordinary word.
                if len(name) == 1:
                    break
    return words
