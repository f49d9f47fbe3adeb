"""When two spellings count as the same text."""

import re
import unicodedata
from functools import lru_cache

_LOOK_ALIKES = {
    **dict.fromkeys("‘’‚‛′`´ʼ‹›", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    "−": "-",
    "\ufffe": "-",  # Text that was saved from PDFium has this for a hyphen at a line end.
    "⁄": "/",
}
# Flattening these would change a number: 10² is not 102.
_MEANINGFUL_FORMS = ("<super>", "<sub>", "<fraction>")
_NEGATION = " 0338"  # The stroke that turns = into ≠.
# The combining accents, but for that stroke, and the variation selectors.
_ACCENT = re.compile("[\u0300-\u0337\u0339-\u036f\ufe00-\ufe0f]")
_DASHES = re.compile("--+")
# Each pattern opens with a plain character, which the scan finds quickly. A leader takes neither the stop of
# "Inc." nor the point of ".52", and one as short as an ellipsis counts only before a figure.
_DOT = r"(?:\.| {1,2}\.(?!\d))"
_LEADERS = {
    ".": re.compile(
        rf"\.(?= {{0,2}}\.)(?i:(?<!\binc\.)(?<!\bcorp\.)(?<!\bco\.)(?<!\bltd\.)(?<!\b[a-z]\.[a-z]\.))"
        rf"(?:{_DOT}{{3,}}+|{_DOT}{{1,2}}+(?=[ \t]+[$€£(-]{{0,2}} *\.?\d))"
    ),
    "…": re.compile(r"…(?: ?…)++\.*+"),
    "·": re.compile(r"·(?: ?·){2,}+"),
}
# It passes over the usual gap, one space between two plain words, which stays as it is.
_GAP = re.compile(" (?!(?<=[a-z0-9] )[a-z0-9])(?<=([^ ]) ) *(?=([^ ]))")

# What a folded character is, as bits. A gap counts where `left >> 2 & right` is not zero:
# between two words, and in "1, 234", which is not the number 1,234.
BEGINS_WORD, BEGINS_NUMBER, ENDS_WORD, ENDS_NUMBER = 1, 2, 4, 8


@lru_cache(maxsize=1 << 16)
def fold_character(char: str) -> str:
    """The plain form of one character: nothing if it is invisible, a space if it is blank."""
    if char in _LOOK_ALIKES:
        return _LOOK_ALIKES[char]
    if char.isspace():
        return " "
    category = unicodedata.category(char)
    if category == "Pd":
        return "-"
    if category in ("Cc", "Cf", "Cs"):
        return ""
    decomposition = unicodedata.decomposition(char)
    if decomposition.startswith(_MEANINGFUL_FORMS) or decomposition.endswith(_NEGATION):
        return char
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
    return _ACCENT.sub("", plain)


@lru_cache(maxsize=1 << 16)
def role(char: str) -> int:
    """The bits that decide whether a gap beside this folded character counts."""
    if char in ".,":
        return ENDS_NUMBER
    # Scripts that are set in wide characters break lines anywhere.
    if unicodedata.category(char)[0] not in "LNM" or unicodedata.east_asian_width(char) == "W":
        return 0
    return BEGINS_WORD | ENDS_WORD | (BEGINS_NUMBER if char.isdigit() else 0)


def blank_leaders(text: str) -> str:
    """`text` with spaces in place of the dots that lead the eye from a label to its figure."""
    for mark, leader in _LEADERS.items():
        if mark in text:
            text = leader.sub(lambda dots: " " * len(dots[0]), text)
    return text


def fold(text: str) -> str:
    """The form in which texts are compared. It is for comparing, not for showing.

    Letter case, accents, ligatures, quote and dash styles, dot leaders and invisible characters are gone.
    White space is one space where it parts words or numbers, and nothing elsewhere.
    """
    plain = _DASHES.sub("-", "".join(map(fold_character, blank_leaders(text)))).strip(" ")
    return _GAP.sub(lambda gap: " " if role(gap[1]) >> 2 & role(gap[2]) else "", plain)


def is_accent(char: str) -> bool:
    """Whether `char` is a mark that folding drops from the letter before it."""
    return _ACCENT.match(char) is not None
