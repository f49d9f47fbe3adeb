"""An estimate of o200k tokens that needs no vocabulary, from how often kinds of character meet."""

_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_UPPER = _LOWER.upper()
_DIGITS = b"0123456789"
_WINDOWS, _WINDOW = 61, 400


def _table(others: str, **kinds: bytes) -> bytes:
    """A table for `bytes.translate` that turns each byte into the letter of its kind."""
    table = bytearray(others.encode() * 256)
    for letter, members in kinds.items():
        for byte in members:
            table[byte] = ord(letter)
    return bytes(table)


# For each way of sorting bytes into kinds, the tokens that each pattern of kinds adds.
# They were fitted by least squares to code, logs, data and filings.
_WEIGHTS = [
    (
        _table("p", a=_LOWER + _UPPER, d=_DIGITS, s=b" \t", n=b"\n\r", u=bytes(range(128, 256))),
        {
            b"pa": 1.16,
            b"sa": 1.02,
            b"na": 1.71,
            b"da": 0.47,
            b"aaaaaaaa": 0.15,
            b"sd": 0.45,
            b"sp": 0.93,
            b"ap": 0.36,
            b"dp": 0.4,
            b"np": 1.05,
            b"n": 0.4,
            b"ssa": 0.84,
            b"ssp": 0.5,
            b"ssd": 1.08,
            b"s" * 64: 0.5,
        },
    ),
    (_table("o", d=_DIGITS), {b"od": 1.36, b"dddd": 0.98, b"d": 0.06}),
    (
        _table("o", a=_LOWER, A=_UPPER, p=b"!\"$%&'()+,/:;<>?@[\\]^`{|}", r=b"-=_*.#~"),
        {b"aA": 1.05, b"AA": 0.16, b"p": 0.11, b"r": 0.02},
    ),
    # Letters that spell no word, as in hashes and base64, split into more tokens.
    (_table("o", k=b"bcdfgjkmpvwxBCDFGJKMPQVWXZ", z=b"qz"), {b"kk": 0.78, b"zk": 9.54}),
    # The first bytes of accented letters, symbols, Chinese characters, and emoji or control codes.
    (
        _table(
            "o",
            t=bytes(range(0xC0, 0xE0)),
            y=b"\xe0\xe1\xe2",
            w=bytes(range(0xE3, 0xF0)),
            e=bytes([*range(0xF0, 0x100), *range(9), *range(14, 32)]),
        ),
        {b"t": 0.33, b"y": 1.09, b"w": 0.75, b"e": 1.83},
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
