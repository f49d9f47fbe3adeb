import random

import pytest

from kit.documents import extract
from kit.documents.table_reading import read_tables
from tests.documents.samples import found

HIDING = [
    "visibility:hidden",
    "font-size:0",
    "font: 0/0 a",
    "color:transparent",
    "color:rgba(0,0,0,0)",
    "color:#FEFEFE",
    "opacity:0",
    "position:absolute;left:-9999px",
    "display:block;text-indent:-9999px",
    "display:block;max-height:0;overflow:hidden",
    "position:absolute;clip:rect(0,0,0,0)",
    "display:none!important;display:inline",
]


def words(markup):
    return extract(markup.encode(), "a.htm").text.split()


@pytest.mark.parametrize("style", HIDING)
def test_unseen_text_is_left_out(style):
    assert words(f'<p>12<span style="{style}">0<b>&amp;9</b></span><p>x') == ["12", "x"]
    assert words(f'<style>/* c */ p, span.a {{{style}}}</style>12<span class="b a">0</span>') == ["12"]


@pytest.mark.parametrize(
    ("markup", "seen"),
    [
        (
            '<table><tr bgcolor="#003366"><td><font color="white">a</font><td style="color:#036">no</table>',
            "a",
        ),
        ('<table><tr><td style="background:black;color:#fff">a<td style="color:#fff">no<td>b</table>', "a b"),
        ('<div style="background:url(x.png)"><p style="color:#fff">a</div><font color=#ffffff>no', "a"),
        ('<div style="font-size:0">no<p style="font-size:9pt">a</div>b', "a b"),
        ('<p style="visibility:hidden">no<b style="visibility:visible">a</b><p>b', "a b"),
        ('<link rel="stylesheet" href="a.css"><p class="dark"><b style="color:white">a', "a"),
        (
            "<style>@media print{p{display:none}}.t{display:none}.on .t{display:block}</style><p class=t>a",
            "a",
        ),
        ("<style>.t{display:none}.t.on{display:block}</style><p class='t on'>a<p class=t>no", "a"),
        ('<div><img src="slide.jpg"></div><font style="font-size:1pt;color:white">a</font>', "a"),
        ('<img src="scan.png"><span style="position:absolute;color:transparent">a</span>', "a"),
        (
            '<span style="position:absolute;left:1px">a</span><span style="position:absolute">8</span>7',
            "a 8 7",
        ),
        (
            "<style>.w{position:absolute}</style><span class=w>8<span>1</span>2</span><i class=w>7</i>",
            "812 7",
        ),
        ('a<span style="padding-left:20pt">8</span><span style="margin:0 9px 0 0">1</span>7', "a 81 7"),
        ('<span style="display:inline-block;width:90px">8</span>7<i style="margin-left:.5px">0</i>', "8 70"),
    ],
)
def test_what_is_seen_stays_and_stands_apart(markup, seen):
    assert words(markup) == seen.split()


def test_hidden_padding_is_in_no_cell():
    pad = '<span style="visibility:hidden">{}</span>'.format
    data = (
        "<style>.x{display:none}</style><table><tr><td><td>2024<td>2023"
        f"<tr><td>Stores<td class=x>9<td>12{pad(0)}<td>115"
        f"<tr><td>Other<td>{pad('(')}31{pad(')')}<td>(28)</table>"
    ).encode()
    (table,), _ = read_tables(data, extract(data, "a.htm"))
    assert [[cell.value for cell in row.cells[1:]] for row in table.lines] == [[12, 115], [31, -28]]
    assert not found(data, "120")


def test_hidden_text_is_found_anywhere_in_a_long_page():
    rng = random.Random(3)
    for _ in range(20):
        markup, expected = "", []
        for n in range(150):
            inner = f"w{n} " + (f'<i style="{rng.choice(HIDING)}">no</i>' if rng.random() < 0.05 else "")
            frame = rng.choice(["<div>{}</div>", "<table><tr><td>{}</td></tr></table>", "<p>{}"])
            markup += frame.format(inner) + " " * rng.randrange(200)
            expected.append(f"w{n}")
        dark = f'<div style="background:#000;color:#ccc">{markup}<b style="color:#000">no</b></div>'
        assert words(markup) == expected == words(dark.replace("#FEFEFE", "#000"))


def placed(letters, tag="span"):
    style = "position:absolute;top:9pt;font-size:10pt"
    page = "".join(f'<{tag} style="{style};left:{left:.1f}pt">{char}</{tag}>' for char, left in letters)
    return extract(f"<html><body>{page}".encode(), "a.htm").text


@pytest.mark.parametrize("tag", ["span", "div"])
@pytest.mark.parametrize(
    "widths",
    [
        (7.2, 5.6, 2.8, 2.8, 5, 5.6, 2.2, 5.6, 5, 2.8, 5.6, 2.8, 5.6, 5.6, 5.6),
        (7.2, 4.4, 2.8, 2.5, 3.9, 4.4, 2.8, 4.4, 3.9, 2.5, 5, 2.5, 5, 5, 5),
        (6,) * 15,
    ],
)
def test_letters_that_are_each_positioned_make_words(widths, tag):
    words = "Net sales 8,120"
    letters = [(char, sum(widths[:at])) for at, char in enumerate(words) if char != " "]
    assert placed(letters, tag) == words


def test_positioned_cells_of_one_digit_stay_apart():
    assert placed([("8", 100), ("1", 120), ("2", 140)]) == "8 1 2"
