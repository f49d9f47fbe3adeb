"""A company's name, without its legal form."""

import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from kit.documents import Text

LEGAL_FORMS = "inc incorporated corp corporation co company ltd limited plc llc lp nv sa ag se"
NAME_WORD = re.compile(r"[^\W_]+(?:&[^\W_]+)?|&")
NO_PART_OF_NAME = frozenset(
    NAME_WORD.findall(f"{LEGAL_FORMS} the com companies holdings holding group de new & and")
)
SPELLINGS_COUNTED = 30

# Stops may part the letters, as in N.V., and EDGAR adds a state, as in "ACME CORP /DE/".
_FORM = "|".join(r"\.?".join(form) for form in LEGAL_FORMS.split())
_ENDING = re.compile(rf"(?i)(?:,? (?:& |and )?(?:{_FORM})\.?| ?/\w+/?)+$")


@lru_cache(8192)
def name_words(name: str) -> tuple[str, ...]:
    """The words by which two spellings of a name are compared."""
    words = NAME_WORD.findall(re.sub(r"/\w+/?$|(?<=\b\w)\.", "", name).lower())
    return tuple(word for word in words if word not in NO_PART_OF_NAME)


def usual_name(content: Text) -> str | None:
    """The registrant, spelled as the prose spells it: "COCA COLA CO" is Coca-Cola."""
    name = _ENDING.sub("", re.sub(r"(?i)^the ", "", content.company or ""))
    if not name.isupper() or not (words := re.findall(r"\w+", name)):
        return name or None
    rest = r"\W{1,3}".join([words[0][1:], *words[1:]])
    spelling = re.compile(rf"{words[0][0]}(?i:{rest})\b")
    used = Counter(found[0] for found in islice(spelling.finditer(content.text), SPELLINGS_COUNTED))
    in_prose = (written for written, _ in used.most_common() if not written.isupper())
    return " ".join(next(in_prose, name).split())
