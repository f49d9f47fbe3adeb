import html
import random
import re

import pytest

from kit.documents import Anchor, Phrase, Text, encoding, extract, fold, indexing
from kit.errors import UnreadableError
from tests.documents.samples import read_independently

WESTERN = ["net", "sales", "société", "“quoted”", "€12", "—", "it’s", "R&D", "<5%"]
ENCODINGS = [
    ("utf-8", b""),
    ("utf-8", b"\xef\xbb\xbf"),
    ("utf-16-le", b"\xff\xfe"),
    ("utf-16-be", b"\xfe\xff"),
    ("cp1252", b""),
]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(encoding, "CHUNK", 23)
    monkeypatch.setattr(indexing, "CHUNK", 7)


def spell(char, rng):
    return rng.choice([html.escape(char)] * 4 + [f"&#{ord(char)};", f"&#x{ord(char):X};"])


@pytest.mark.parametrize("name", ["a.htm", "a.xml", "a.txt"])
@pytest.mark.parametrize(("codec", "mark"), ENCODINGS)
def test_every_character_leads_back_to_its_own_bytes(codec, mark, name, small_chunks):
    rng = random.Random(f"{codec}{mark}{name}")
    words = WESTERN if codec == "cp1252" else [*WESTERN, "😀𝒳", "台積電", "e\u0301"]
    for _ in range(15):
        data, expected = bytearray(mark), []
        if name != "a.txt":
            data += f'<meta charset="{rng.choice(["utf-8", "koi8-r", "iso-8859-1"])}"/>'.encode(codec)
        for word in rng.choices(words, k=30):
            for char in word:
                written = (char if name == "a.txt" else spell(char, rng)).encode(codec)
                expected.append((char, len(data), len(data) + len(written)))
                data += written
            gaps = [" ", "\r\n", "\r", " \n\t"] + (
                [] if name == "a.txt" else ["<b>", "<p\r\nid='é'>", "<!--é-->"]
            )
            data += rng.choice(gaps).encode(codec)

        text = extract(bytes(data), name)
        shown = [at for at, char in enumerate(text.text) if not char.isspace()]
        assert [(text.text[at], *text.anchor(at, at + 1)[1:]) for at in shown] == expected
        assert data.decode(text.encoding) == data.decode(codec)
        for _ in range(20):
            start, end = sorted(rng.sample(range(len(text.text) + 1), 2))
            assert text.span(text.anchor(start, end)) == (start, end)
            first, last = sorted(rng.sample(range(len(data) + 1), 2))
            inside = text.text[slice(*text.span(Anchor("bytes", first, last)))]
            assert "".join(inside.split()) == "".join(c for c, a, b in expected if first <= a and b <= last)


@pytest.mark.parametrize(
    ("codec", "sentence"),
    [
        ("cp932", "当社の売上高は前年同期に比べて増加しました。"),
        ("cp1251", "Выручка компании выросла за год"),
    ],
)
def test_other_legacy_encodings(codec, sentence):
    data = f"<p>{sentence}</p><p>end</p>".encode(codec)
    text = extract(data, "a.htm")
    assert text.text == f"{sentence}\nend"
    assert data[slice(*text.anchor(2, 9)[1:])].decode(text.encoding) == sentence[2:9]


@pytest.mark.parametrize("name", ["a.htm", "a.xml", "a.json", "a.txt"])
def test_any_jumble_keeps_its_index_and_offsets_in_step(name, small_chunks):
    rng = random.Random(name)
    pieces = [
        *"aB1,. \t\r-–$<>&;\"'ßﬃ…½台é\u0301\xad\xa0\u2003😀",
        "<p>",
        "<td>",
        "<pre>",
        "</p>",
        "<!--",
        "-->",
    ]
    pieces += ["&amp;", "&nGt;", "&#8203;", "<![CDATA[", "]]>", r"\u00e9", "<b hidden>", "</b>", "&#10;"]
    for _ in range(300):
        data = "x" + "".join(rng.choices(pieces, k=rng.randrange(40)))
        text = extract(data.encode(), name)
        assert text.index.hyphens or text.index.folded.decode() == fold(text.text), data
        anchors = [text.anchor(at, at + 1) for at in range(len(text.text))]
        assert anchors == sorted(anchors), data
        for char, (_, start, end) in zip(text.text, anchors, strict=True):
            written = data.encode()[start:end].decode()
            assert char.isspace() or char in html.unescape(written) or written[0] == "\\", data


def test_damaged_bytes_are_read_or_refused():
    rng = random.Random(1)
    sentences = [
        "当社の売上高は増加しました。",
        "Выручка выросла",
        "營業收入增加了",
        "매출이 증가했다",
        "Société 😀",
    ]
    codecs = [
        "utf-8",
        "utf-16",
        "cp932",
        "euc-jp",
        "big5",
        "gb18030",
        "cp949",
        "cp1251",
        "koi8-r",
        "iso2022_jp",
    ]
    for _ in range(600):
        data = bytearray((rng.choice(sentences) * 4 + " end").encode(rng.choice(codecs), "replace"))
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(2)] = rng.randbytes(rng.randrange(3))
        try:
            text = extract(bytes(data), "a.txt")
        except UnreadableError:
            continue
        assert Text.from_bytes(text.to_bytes()) == text
        assert len(data) - 3 <= text.anchor(0, len(text.text)).end <= len(data), data
        if text.text.endswith("end"):
            _, start, end = text.anchor(len(text.text) - 3, len(text.text))
            assert data[start:end].decode(text.encoding) == "end", data


@pytest.mark.slow
def test_phrases_sampled_from_real_filings_are_found_at_the_right_bytes(shared):
    rng = random.Random(2)
    paths = sorted((shared / "filings").rglob("*.htm"))
    checked = 0
    for path in paths:
        data = path.read_bytes()
        text = extract(data, path.name)
        words, rows = read_independently(data.decode(text.encoding))
        assert "".join(text.text.split()) == "".join(words), path
        figures = [at for at, word in enumerate(words) if re.search(r"[$%]|\d,\d", word)] or [0]
        starts = rng.choices(range(len(words)), k=110) + rng.choices(figures, k=60)
        for sample in [words[at : at + rng.randint(2, 9)] for at in starts] + rng.choices(rows, k=55):
            phrase = " ".join(sample)
            if not fold(phrase):
                continue
            spans = list(text.find(Phrase(phrase)))
            assert spans, (path, phrase)
            _, start, end = text.anchor(*rng.choice(spans))
            held, _ = read_independently(data[start:end].decode(text.encoding))
            assert fold(" ".join(held)) == fold(phrase), (path, phrase)
            checked += 1
    assert checked >= 5000
