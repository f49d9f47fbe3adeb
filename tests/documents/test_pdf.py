import random

import pytest

from kit.analysis.quoting.locator import Locator, fragment
from kit.documents import Text, extract
from kit.documents.pdf import page_layouts, reader, unseen

LAYERS = "/OCProperties<</OCGs[7 0 R 8 0 R]/D<</OFF[7 0 R]>>>>"
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "


def say(words, x=60, y=700, how="", size=10, font="F"):
    return f"q {how} BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET Q "


def pdf(stream, page="", names=None, state=""):
    """One page. The font G gives the characters in `names` for its letters, and `/S gs` sets `state`."""
    layers = ("Draft", "Final") if "/OC " in stream else ()
    pairs = "".join(f"1 beginbfchar <{ord(a):02X}> <{b:04X}> endbfchar " for a, b in (names or {}).items())
    font = "/Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{LAYERS if layers else ''}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{page}/Contents 4 0 R"
        f"/Resources<</Properties<</Off 7 0 R/On 8 0 R>>/ExtGState<</S<<{state}>>>>"
        f"/Font<</F<<{font}>>/G<<{font}/ToUnicode 5 0 R>>>>>>>>",
        *(f"<</Length {len(part)}>>\nstream\n{part}\nendstream" for part in (stream, pairs)),
        "<</Subtype/Form/BBox[0 0 1 1]/Group<</S/Transparency>>/Length 0>>\nstream\n\nendstream",
        *(f"<</Type/OCG/Name({layer})>>" for layer in layers),
    ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def read(*parts, **options):
    return Text.from_bytes(extract(pdf(*parts, **options), "a.pdf").to_bytes())


def grid(rows, xs):
    return "".join(
        say(cell, x, 700 - 14 * n) for n, row in enumerate(rows) for cell, x in zip(row, xs, strict=True)
    )


PROSE = [
    ("The mill in the north did", "Our southern yard grew and"),
    ("not meet its target for the", "expects to hire forty more"),
    ("year, and will be closed.", "weavers before the spring."),
]
BAND = "q 0 g 50 590 200 30 re f Q "


@pytest.mark.parametrize(
    "hidden",
    [
        say("Worth $9.", y=600, how="1 g"),
        BAND + say("Worth $9.", y=600),
        say("Worth $9.", y=600) + "1 g 50 590 200 30 re f",
        say("Worth $9.", y=600) + "q 200 0 0 30 50 590 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q",
        say("Worth $9.", x=700),
        say("Worth $9.", y=20),
        say("Worth $9.", y=600, how="0 0 9 9 re W n"),
        say("Worth $9.", y=600, size=0.5),
        say("Worth $9.", y=600, how="3 Tr"),
        f"/OC /Off BDC {say('Worth $9.', y=600)} EMC",
    ],
)
def test_unseen_text_is_left_out(hidden):
    assert read(say("Worth $640.") + hidden, "/CropBox[0 100 612 792]").text == "Worth $640."


@pytest.mark.parametrize(
    "state", ["/ca 0", "/ca 0.01", "/BM/Screen", "/B#4D [/Screen]", "/SMask<</S/Luminosity/G 6 0 R>>"]
)
def test_text_that_is_blended_or_masked_away_is_left_out(state):
    page = "q 1 g 0 0 612 792 re f Q " + say("Worth $640.") + say("Worth $9.", y=600, how="/S gs")
    assert read(page, state=state).text == "Worth $640."


def test_asking_about_fewer_objects_finds_the_same_unseen_text(monkeypatch):
    rng, colours = random.Random(1), ["0 g"] * 6 + ["1 g", "0.9 g", "0.1 g", "0 0 1 rg", "0.8 0.9 1 rg"]

    def drawing():
        y, colour = rng.randrange(500, 700, 20), rng.choice(colours)
        if rng.random() < 0.3:
            return f"q {colour} 50 {y - 5} {rng.choice([30, 200])} 18 re f Q "
        how = rng.choice([""] * 12 + ["3 Tr", "/S gs", f"50 {y} 40 10 re W n"])
        return say(f"Worth ${rng.randrange(999)}.", y=y, how=f"{colour} {how}")

    pages = [say("Sales", y=100) + "".join(drawing() for _ in range(6)) for _ in range(60)]
    texts = [read(page, state="/ca 0.02").text for page in pages]
    assert 10 < sum(text.count("$") < page.count("$") for text, page in zip(texts, pages, strict=True)) < 60
    monkeypatch.setattr(reader, "may_have_effects", lambda data: True)
    monkeypatch.setattr(unseen, "_worth_measuring", lambda drawn, texts, shapes: texts)
    assert [read(page, state="/ca 0.02").text for page in pages] == texts


@pytest.mark.parametrize(
    "shown",
    [
        BAND + say("Worth $9.", y=600, how="1 g"),
        PICTURE + say("Worth $9.", how="3 Tr"),
        PICTURE + say("Worth $9.", how="1 g"),
        f"/OC /On BDC {say('Worth $9.')} EMC",
    ],
)
def test_white_on_dark_and_a_scans_text_layer_are_read(shown):
    assert read(shown).text == "Worth $9."


@pytest.mark.parametrize("shift", [-29, 0xE000, 0x80])
def test_an_undecodable_font_makes_its_page_unread(shift):
    line = say("The company depends on a single supplier for its northern weaving.", y=600, font="G")
    text = read(say("Results") + line, names={chr(code): code + shift for code in range(33, 127)})
    assert (text.text, text.unread_pages) == ("Results", (1,))
    assert "font" in text.unread_reason


@pytest.mark.parametrize("name", [0xAD, 0xF02D, 0xFFFD, 0x200B, 0])
def test_a_misnamed_minus_is_a_minus(name):
    assert read(say("Net -5.15", font="G"), names={"-": name}).text == "Net -5.15"


@pytest.mark.parametrize("name", [0xF024, 0])
def test_another_misnamed_sign_is_no_minus(name):
    assert "-" not in read(say("Net $5.15", font="G"), names={"$": name}).text


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_columns_are_read_upright_and_every_span_has_its_own_place(angle):
    data = pdf(grid(PROSE, (50, 330)), f"/Rotate {angle}")
    text, rng = extract(data, "a.pdf"), random.Random(angle)
    assert text.text.splitlines() == [row[side] for side in (0, 1) for row in PROSE]
    [(_, words, _)] = page_layouts(data, text)
    assert (text.text[words[1].start : words[1].end], round(words[0].left)) == ("mill", 50)
    solid = [at for at, char in enumerate(text.text) if not char.isspace()]
    for _ in range(100):
        start, last = sorted(rng.choices(solid, k=2))
        address = f"evidence://A/v/a.pdf?sha256={'0' * 32}{fragment(text.anchor(start, last + 1))}"
        assert text.span(Locator.parse(address).anchor) == (start, last + 1)


@pytest.mark.parametrize("case", [str, str.lower])
def test_a_table_is_not_two_columns(case):
    rows = [
        ("Cost of goods sold", "Up on higher wages"),
        ("Sales to other mills", "Down on lower prices"),
    ] * 2
    rows = [list(map(case, row)) for row in rows]
    assert read(grid(rows, (50, 330))).text.splitlines() == [" ".join(row) for row in rows]


def test_an_overprinted_block_is_read_once():
    lines = [f"Mill {n} wove 40 bolts." for n in range(8)]
    block = grid([[line] for line in lines], [60])
    assert read(f"{block} 1 0 0 1 0.3 -0.3 cm {block}").text.splitlines() == lines


MINUS = "q 112 702.5 4 .7 re f Q "


@pytest.mark.parametrize(
    ("before", "line", "is_minus"),
    [
        ("Net result", MINUS, True),
        ("Net result", "q .6 w 112 703 m 116 703 l S Q ", True),
        ("Net result", "q .9 g 50 690 200 30 re f Q " + MINUS, True),
        ("Net result", "q 1 g 112 702.5 4 .7 re f Q ", False),
        ("Net result", "q 112 702.5 4 .7 re n Q ", False),
        ("Net result", MINUS + "q 1 g 110 700 6.5 6 re f Q ", False),
        ("Underlined", "q 112 698 4 .7 re f Q ", False),
        ("Chart", MINUS + "q 111.5 600 .5 150 re f Q ", False),
        ("Leader", "q 106 702.5 4 .7 re f Q " + MINUS, False),
        ("Range 4.25", MINUS, False),
    ],
)
def test_a_minus_drawn_as_a_line_is_read(before, line, is_minus):
    text = read(line + say(before) + say("5.15 million", 117))
    assert text.text == f"{before} {'-' * is_minus}5.15 million"


@pytest.mark.parametrize("x", range(62, 150, 7))
def test_a_mark_that_is_drawn_last_among_a_spans_words_is_outside_its_place(x):
    text = read(say("CHANGES IN SALES") + say("Wool rose by a tenth.", y=680) + say("*", x, 702, size=6))
    assert text.text.endswith("*")
    for words in ("CHANGES", "CHANGES IN SALES", "IN SALES\nWool"):
        span = text.text.index(words), text.text.index(words) + len(words)
        assert text.span(text.anchor(*span)) == span
