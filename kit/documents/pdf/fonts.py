"""Fonts that give the wrong characters for their letters, and fonts that are bold."""

import re
from ctypes import create_string_buffer
from dataclasses import replace

import numpy as np

from kit.documents.pdf import bulk
from kit.documents.pdf.bulk import Array
from kit.documents.pdf.characters import REPLACEMENT, Characters

_SOFT_HYPHEN, _ZERO_WIDTH_SPACE = 0xAD, 0x200B
_AMOUNT = re.compile(r"[$€£]?\.?\d")
# A dash's ink is at least this many times as wide as it is high.
_DASH_SHAPE = 2.5
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|[-,]bd")
_LONGEST_NAME = 256
_COMMON_WORD = re.compile(r"(?i)\b(?:the|and|of|to|in|for|total|net)\b")
_PRIVATE_USE = (0xE000, 0xF8FF, 0xF0000)
_IS_CONTROL = np.array([not chr(code).isprintable() and code != 0xAD for code in range(256)] + [False])
_IS_RARE = np.array([chr(code) in '!"#&*+;<=>?@[\\]^`{|}~' or code > 0xA0 for code in range(256)] + [False])
# A font is undecodable if this share of its text, in this many different characters, is no text at all,
# or is rare symbols. Bullets, tick boxes and lost ligatures stay under both.
_NO_TEXT, _RARE = (0.03, 4), (0.4, 10)
# Long words are about 40% vowels, and fewer when their letters are exchanged for others.
_LEAST_VOWELS, _LEAST_LETTERS = 0.25, 24
_LONG_WORD = re.compile(r"(?<!\S)[A-Za-z]{6,}(?!\S)")
_VOWEL = re.compile(r"(?i)[aeiouy]")
_CONSONANTS = bytes(chr(code).lower() in "bcdfghjklmnpqrstvwxz" for code in range(256))
_UNSPEAKABLE = b"\1" * 6
# One word in this many is asked whether its font names its characters.
_SAMPLED = 8
_LEAST_JOINED = 0.25


def undecodable(characters: Characters) -> Array:
    """Which characters are in a font that does not say what its letters are."""
    garbled, places = np.zeros(len(characters.codes), bool), np.flatnonzero(characters.solid)
    codes = characters.codes[places]
    no_text = _IS_CONTROL.take(codes, mode="clip") | _is_unnamed(codes)
    rare = _IS_RARE.take(codes, mode="clip")
    if not (
        _varied(codes[no_text], _NO_TEXT)
        or _varied(codes[rare], _RARE)
        or _UNSPEAKABLE in characters.text.encode("ascii", "replace").translate(_CONSONANTS)
        or any(characters.ask("FPDFText_HasUnicodeMapError", characters.words.starts[::_SAMPLED]))
    ):
        return garbled
    unnamed = np.array(characters.ask("FPDFText_HasUnicodeMapError", places), bool)
    fonts = np.array(_fonts(characters, places), np.uintp)
    for font in np.unique(fonts):
        its = fonts == font
        # For an unnamed letter PDFium gives its number in the font, which in some fonts is the right one.
        spelled = np.full(len(characters.codes), ord(" "), "<u4")
        spelled[places[its]] = codes[its]
        text = spelled.tobytes().decode("utf-32-le", "surrogatepass")
        readable = _COMMON_WORD.search(text)
        if not readable and _lacks_vowels(text):
            garbled[places[its]] = True
            continue
        signs = ((no_text if readable else no_text | unnamed, _NO_TEXT), (rare, _RARE))
        garbled[places[its]] = any(
            sign[its].mean() >= limit[0] and _varied(codes[its & sign], limit) for sign, limit in signs
        ) and not _only_marks(places[its])
    return garbled


def with_dashes(characters: Characters) -> Characters:
    """Some fonts name their minus as the soft hyphen that is never shown, or as no letter at all."""
    text, codes = characters.text, characters.codes
    if text.isascii():
        return characters
    soft = np.flatnonzero(codes == _SOFT_HYPHEN)
    odd = np.flatnonzero(_is_unnamed(codes) | (codes == _ZERO_WIDTH_SPACE)).tolist()
    places = np.array([*soft, *(at for at in odd if _AMOUNT.match(text, at + 1))], np.intp)
    if not len(places):
        return characters
    left, top, right, bottom = characters.outlines(places).T
    is_dash = (codes[places] == _SOFT_HYPHEN) | (right - left > _DASH_SHAPE * (bottom - top))
    codes = codes.copy()
    codes[places[is_dash & (right > left) & (bottom > top)]] = ord("-")
    return replace(characters, codes=codes)


def _is_unnamed(codes: Array) -> Array:
    private = ((codes >= _PRIVATE_USE[0]) & (codes <= _PRIVATE_USE[1])) | (codes >= _PRIVATE_USE[2])
    unnamed: Array = private | (codes == REPLACEMENT)
    return unnamed


def bold(characters: Characters, places: Array) -> list[bool]:
    """Which of some characters are bold."""

    def is_bold(font: int) -> bool:
        name = create_string_buffer(_LONGEST_NAME)
        bulk.function("FPDFFont_GetBaseFontName")(font, name, len(name))
        return _BOLD.search(name.value) is not None

    fonts = _fonts(characters, places)
    heavy = set(filter(is_bold, set(fonts)))
    return [font in heavy for font in fonts]


def _fonts(characters: Characters, places: Array) -> list[int]:
    runs = characters.ask("FPDFText_GetTextObject", places)
    return [font or 0 for font in bulk.results("FPDFTextObj_GetFont", runs)]


def _varied(codes: Array, limit: tuple[float, int]) -> bool:
    return len(codes) >= limit[1] and len(set(codes.tolist())) >= limit[1]


def _lacks_vowels(text: str) -> bool:
    letters = "".join(_LONG_WORD.findall(text))
    return len(letters) >= _LEAST_LETTERS and len(_VOWEL.findall(letters)) < _LEAST_VOWELS * len(letters)


def _only_marks(places: Array) -> bool:
    """Symbols stand alone, and letters side by side."""
    return bool((np.diff(places) == 1).mean() < _LEAST_JOINED)
