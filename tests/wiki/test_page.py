import json
import random

import pytest
import yaml

from kit.errors import UnreadableError
from kit.wiki.page import parse_page

PAGE = """---
Name: Café & Co
thesis: Moat: the #1 foundry, at $5
drivers:
  - Pricing: up 5%
  - Stays #1 in yield
  - "Quoted: text"  # a comment
dependencies:
  - ON
  - ticker: 0700.hk
    kind: Supplier
    confidence: 80%
    citation: [12% of it: "all"](evidence://A/1/a.htm?sha256=ab#bytes=1-2)
  - citation: >
      Folded over
      two lines
    ticker: no
    confidence: 0,5
---
Body
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_page_reads_as_it_was_typed(encoding, line_end):
    page = parse_page("X", ("\n" + PAGE).replace("\n", line_end).encode(encoding), "X.md")
    assert (page.name, page.thesis, page.body) == ("Café & Co", "Moat: the #1 foundry, at $5", "Body")
    assert page.drivers == ("Pricing: up 5%", "Stays #1 in yield", "Quoted: text")
    assert [(edge.target, edge.kind, edge.confidence) for edge in page.edges] == [
        ("ON", "dependency", 1),
        ("0700.HK", "supplier", 0.8),
        ("NO", "dependency", 0.5),
    ]
    assert page.edges[1].citation == '[12% of it: "all"](evidence://A/1/a.htm?sha256=ab#bytes=1-2)'
    assert page.edges[2].citation == "Folded over two lines"


def parsed(front):
    return parse_page("X", f"---\n{front}\n---\n".encode(), "X.md")


@pytest.mark.parametrize(
    ("typed", "thesis"),
    [
        ("one\n  two", "one two"),
        ("the #1 foundry:\n  by far\n  # a comment", "the #1 foundry: by far"),
        ('"AI everywhere" is the pitch', '"AI everywhere" is the pitch'),
        ("|\n  Cheap.\n  Note: not for long", "Cheap.\nNote: not for long"),
        ('"Cheap.\n  note: not for long"', "Cheap. note: not for long"),
    ],
)
def test_a_thesis_may_wrap_and_quote(typed, thesis):
    assert parsed(f"thesis: {typed}\nname: N").thesis == thesis


def test_drivers_keep_every_word():
    drivers = ("#1 share", ">50% margin", "!urgent need", "&more", "the # of users", "[a](evidence://b)")
    for bullet in ("- ", "\xa0\xa0- ", "\t* "):
        assert parsed("drivers:" + "".join(f"\n{bullet}{driver}" for driver in drivers)).drivers == drivers


@pytest.mark.parametrize(
    "front", ["dependencies: A, B", "Depends on:\n- A\n-\n- ticker: B\n  confidence:", "dependency: [A, B]"]
)
def test_other_ways_to_list_dependencies(front):
    assert [(edge.target, edge.confidence) for edge in parsed(front).edges] == [("A", 1), ("B", 1)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("80%", "80", "line 12: the confidence is '80'"),
        ("kind:", "knd:", "line 11: a dependency has no `knd`"),
        ("- ON", "- two words", "line 9: 'two words' is not a ticker"),
        ("drivers:", "THESIS: again\ndrivers:", "line 4: `thesis` is given twice"),
        ("dependencies:", "dependancies:", "line 8: `dependancies` looks misspelt"),
        ("thesis:", "  thesis:", "line 3: "),
        ("- ON", "- ON\x1b", "line 9: .*control character"),
        ("    kind", "   kind", "line 11: "),
        ("---\nBody", "Body", "line 1: the front matter is not closed"),
        ("drivers:", "x: " + "[" * 100_000 + "\ndrivers:", "line 4: .*nesting"),
        ("drivers:", "x:\n" + "- " * 100_000 + "\ndrivers:", "line 5: .*nesting"),
    ],
    ids=range(11),
)
def test_a_fault_names_its_file_and_line(old, new, message):
    with pytest.raises(UnreadableError, match=f"X.md, {message}"):
        parse_page("X", PAGE.replace(old, new).encode(), "X.md")


@pytest.mark.slow
def test_any_damage_gives_a_page_or_a_clear_error():
    chance = random.Random(5)
    outcomes = set()
    for _ in range(1500):
        at = chance.randrange(len(PAGE))
        noise = "".join(chance.choices(":-[]{}&*!|>'\"#\n\t \x01é", k=chance.randint(0, 3)))
        try:
            parse_page("X", (PAGE[:at] + noise + PAGE[at + chance.randint(0, 9) :]).encode(), "X.md")
            outcomes.add("page")
        except UnreadableError as error:
            outcomes.add(str(error)[:11])
    assert outcomes == {"page", "X.md, line "}


def test_any_one_line_thesis_survives_quoted_or_bare():
    chance = random.Random(6)
    for _ in range(500):
        thesis = "a" + "".join(chance.choices(":-[]{}&*!|>'\"#\\ é%@", k=12)) + "z"
        for typed in (thesis, json.dumps(thesis)):
            assert parse_page("X", f"---\nthesis: {typed}\n---\n".encode(), "X.md").thesis == thesis


@pytest.mark.slow
def test_whatever_a_yaml_library_writes_reads_back():
    chance = random.Random(7)
    words = [
        "*",
        "note:",
        "thesis:",
        "#1",
        "# x",
        '"q"',
        "it's",
        "-",
        "é",
        "[l](u)",
        "{x}",
        ">",
        "\n",
        "\n\n",
    ]
    for _ in range(600):
        thesis, driver, note = (f"a {' '.join(chance.choices(words, k=20))} z" for _ in range(3))
        front = yaml.safe_dump(
            {"thesis": thesis, "drivers": [driver], "dependencies": [{"ticker": "A", "note": note}]},
            default_style=chance.choice([None, None, "|", ">", '"', "'"]),
            default_flow_style=chance.choice([False, None, True]),
            width=chance.choice([30, 80]),
        )
        page = parsed(front)
        assert (page.thesis, page.drivers, page.edges[0].note) == (thesis, (driver,), note), front
