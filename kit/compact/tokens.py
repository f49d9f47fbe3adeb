"""An estimate of o200k tokens that needs no vocabulary, from how often kinds of character meet."""

_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_UPPER = _LOWER.upper()
_DIGITS = b"0123456789"
_WINDOWS, _WINDOW = 61, 400


def _between(first: int, stop: int) -> bytes:
    return bytes(range(first, stop))


def _table(others: str, **kinds: bytes) -> bytes:
    """A table for `bytes.translate` that turns each byte into the letter of its kind."""
    table = bytearray(others.encode() * 256)
    for letter, members in kinds.items():
        for byte in members:
            table[byte] = ord(letter)
    return bytes(table)


# For each way of sorting bytes into kinds, the tokens that each pattern of kinds adds.
# They were fitted by non-negative ridge regression to code, logs, data, filings and text in 25 languages.
_WEIGHTS = [
    (
        _table("p", a=_LOWER + _UPPER, d=_DIGITS, s=b" \t", n=b"\n\r", u=_between(0x80, 0x100)),
        {
            b"a": 0.12,
            b"n": 1.24,
            b"p": 0.11,
            b"s": 0.02,
            b"da": 0.32,
            b"na": 0.74,
            b"pa": 0.32,
            b"ps": 0.86,
            b"pu": 1.2,
            b"sd": 0.28,
            b"un": 0.99,
            b"ssa": 0.84,
            b"ssd": 1.14,
            b"ssp": 0.66,
            b"aaaaaaaaaaaa": 0.65,
            b"aaaaaaaaaaaaaaaaaaaa": 2.86,
            b"s" * 64: 0.5,
        },
    ),
    (_table("o", d=_DIGITS), {b"od": 1.64, b"dddd": 1.26}),
    (
        _table("o", a=_LOWER, A=_UPPER, p=b"!$%&+;<>?@\\^`{|}", q=b"\"'(),/:[]", r=b"-=_*.#~"),
        {
            b"A": 0.07,
            b"Aa": 0.29,
            b"Aq": 1.01,
            b"aA": 0.21,
            b"aq": 0.27,
            b"pq": 1.35,
            b"pr": 1.72,
            b"qp": 1.15,
            b"ra": 0.45,
        },
    ),
    # Letters that spell no English word, as in hashes and other languages, split into more tokens.
    (
        _table("o", k=b"bcdfgmpvwxBCDFGMPVWX", z=b"jkqzJKQZ", v=b"aiouy", e=b"e", t=b"t", h=b"h", s=b" "),
        {b"z": 0.53, b"kk": 0.51, b"kz": 0.63, b"sh": 0.65, b"sv": 0.62, b"vs": 0.67},
    ),
    # A character's first byte tells its script.
    (
        _table(
            "o",
            l=_between(0xC2, 0xCE),  # Accented Latin
            g=_between(0xCE, 0xD0),  # Greek
            c=_between(0xD0, 0xD5),  # Cyrillic
            h=_between(0xD5, 0xE0),  # Hebrew and Arabic
            i=b"\xe0",  # Indic and Thai
            j=b"\xe1",  # Georgian and Vietnamese
            y=b"\xe2",  # Symbols
            k=b"\xe3",  # Kana
            w=_between(0xE4, 0xEA),  # Chinese
            x=_between(0xEA, 0xF0),  # Korean
            e=_between(0xF0, 0x100) + _between(0, 9) + _between(14, 32),  # Emoji and control codes
        ),
        {
            b"c": 0.3,
            b"e": 2.16,
            b"g": 0.38,
            b"h": 0.35,
            b"i": 0.38,
            b"j": 0.35,
            b"k": 0.64,
            b"l": 1.13,
            b"w": 0.77,
            b"x": 0.68,
            b"y": 0.35,
        },
    ),
]


def estimate_tokens(text: str) -> int:
    sample = text
    if len(text) > 2 * _WINDOWS * _WINDOW:
        sample = "".join(text[n : n + _WINDOW] for n in range(0, len(text), len(text) // _WINDOWS + 1))
    data = b"\n" + sample.encode("utf-8", "replace")
    total = 0.0
    for table, weights in _WEIGHTS:
        kinds = data.translate(table)
        total += sum(kinds.count(pattern) * weight for pattern, weight in weights.items())
    return max(round(total * len(text) / len(sample)), 1) if text else 0
