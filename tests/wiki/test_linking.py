import random

import pytest
import yaml

from kit.errors import InputError
from kit.wiki.linking import with_edge
from kit.wiki.page import parse_page

LINK = "[makes it](evidence://A/1/a.htm?sha256=ab#bytes=1-2)"
EDGE = {"ticker": "NEW", "kind": "supplier", "citation": LINK}
TYPED = """---
# Mine
thesis: Moat: the #1 foundry
Depends on:   # who matters
\t* ON  # a chip maker
\t* ticker: OLD
\t  kind: customer
\t  citation: wrapped over
\t    two lines
\t  note: keep me  # and me

# The end
tags: [a, b]
---

Body  with   spaces
"""


def edges(markdown):
    return [(e.ticker or e.name, e.kind, e.citation) for e in parse_page("X", markdown.encode(), "X").edges]


def test_a_new_edge_only_adds_lines():
    added = f'\t- ticker: NEW\n\t  kind: supplier\n\t  citation: "{LINK}"\n'
    edited = with_edge("X", TYPED, EDGE)
    assert edited == TYPED.replace("# and me\n", "# and me\n" + added)
    assert with_edge("X", edited, EDGE) == edited


def test_an_edge_that_is_there_is_updated_in_place():
    edited = with_edge("X", TYPED, {**EDGE, "ticker": "OLD", "kind": "customer"})
    assert edited == TYPED.replace("wrapped over\n\t    two lines", f'"{LINK}"')
    edited = with_edge("X", TYPED, {**EDGE, "ticker": "ON"})
    assert [edge[:2] for edge in edges(edited)] == [("ON", "supplier"), ("OLD", "customer")]
    assert "# a chip maker" in edited


def test_a_name_is_one_company_however_it_is_spelled_and_may_gain_a_ticker():
    page = with_edge("X", "", {**EDGE, "ticker": None, "name": "Hon Hai Co., Ltd."})
    assert with_edge("X", page, {**EDGE, "ticker": None, "name": "hon hai"}) == page
    assert edges(with_edge("X", page, {**EDGE, "name": "Hon Hai"})) == [("NEW", "supplier", LINK)]


@pytest.mark.parametrize(
    "front",
    [
        "dependencies: A, B  # two",
        "dependencies: [A,\n  {ticker: B, kind: customer}\n]\nname: N",
        "dependencies:\n- A\n-\n  ticker: B\nname: N",
        "dependencies:\nname: N",
        "dependencies: []",
        "  thesis: |\n    Indented\n\n    twice",
        None,
    ],
)
def test_every_way_to_write_a_page_takes_an_edge(front):
    page = "Only a body.\n" if front is None else f"---\n{front}\n---\nOnly a body.\n"
    edited = with_edge("X", page, EDGE)
    assert edges(edited) == [*edges(page), ("NEW", "supplier", LINK)]
    assert edited.endswith("\n---\nOnly a body.\n")
    assert ("# two" in edited) == ("# two" in page)


def test_a_page_that_cannot_be_edited_safely_is_refused():
    with pytest.raises(InputError, match="not added"):
        with_edge("X", "---\n{thesis: a, dependencies: [A]}\n---\n", EDGE)


def test_any_text_reads_back_in_the_kit_and_in_plain_yaml():
    chance = random.Random(8)
    parts = [*"\"'\\:#$[]{}-é|>", " # ", ": ", "no", "note: ", "](x)", "\\$", " "]
    for _ in range(150):
        name, note, quote = (" ".join(f"a{''.join(chance.choices(parts, k=6))}z".split()) for _ in range(3))
        fields = {"name": name, "kind": "supplier", "citation": f"[{quote}](evidence://A)", "note": note}
        page = with_edge("X", "", fields)
        assert yaml.safe_load(page.split("---\n")[1])["dependencies"] == [fields]
        assert fields["citation"] in page


@pytest.mark.parametrize("quote", [r"\$130.5 billion", r"a\_b \[c\]", 'our "best" one', "Acme's"])
@pytest.mark.parametrize("entry", ['ticker: A\n  citation: "{}"', "ticker: A\n  citation: '{}'  # pasted"])
def test_a_citation_pasted_between_quotes_is_kept_as_it_is(quote, entry):
    link = f"[{quote}](evidence://A/1/a.htm?sha256=ab#bytes=1-2)"
    assert edges(f"---\ndependencies:\n- {entry.format(link)}\n---\n")[0][2] == link
