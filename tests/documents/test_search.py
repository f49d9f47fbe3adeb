import random
import re

import pytest

from kit.documents import Phrase, extract, fold
from kit.errors import InputError
from tests.documents.samples import found, make_pdf


@pytest.mark.parametrize(
    ("markup", "query", "match"),
    [
        ("<td>$</td><td>130,497</td>", "$130,497", "$\t130,497"),
        ("$130,497", "$ 130,497", "$130,497"),
        ("<td>12</td><td>%</td>", "12%", "12\t%"),
        ("<td>(1,234</td><td>)</td>", "(1,234)", "(1,234\t)"),
        ("a Sin<b>gle</b>&nbsp;<p>supplier.", " single\n SUPPLIER ", "Single\nsupplier"),
        ("NVIDIA’s “chips”", 'nvidia\'s "chips"', "NVIDIA’s “chips”"),
        ("2023 – 2024", "2023-2024", "2023 – 2024"),
        ("risk—such", "risk -- such", "risk—such"),
        ("−5", "-5", "−5"),
        ("oﬃce pro&shy;fit&#8203;s", "office profits", "oﬃce pro\xadfit\u200bs"),
        ("cafe\u0301 x", "CAFÉ", "cafe\u0301"),
        ("Nestlé Straße", "nestle strasse", "Nestlé Straße"),
        ("台積\n電", "台積電", "台積 電"),
        ("ﬀ", "f", "ﬀ"),
    ],
)
def test_spellings_that_match(markup, query, match):
    assert found(markup, query) == [match]
    assert fold(query) in fold(match)


@pytest.mark.parametrize(
    ("markup", "query"),
    [
        ("the rapist", "therapist"),
        ("therapist", "the rapist"),
        ("<td>1</td><td>2</td>", "12"),
        ("January 1, 2024", "1,202"),
        ("10²", "102"),
        ("a ≠ b", "a ="),
        ("re-sign", "resign"),
    ],
)
def test_spellings_that_differ(markup, query):
    assert found(markup, query) == []


@pytest.mark.parametrize("query", ["", " \n\xa0", "\u200b\xad"])
def test_an_invisible_phrase_is_refused(query):
    with pytest.raises(InputError):
        Phrase(query)


def test_words_hyphenated_at_a_line_end():
    pdf = make_pdf(["Our manu-", "facturing is a long-", "term, low-cost business"])
    for query in ["manufacturing", "manu- facturing", "long-term, low-cost", "manufacturing is a long-term"]:
        assert len(found(pdf, query)) == 1, query
    assert len(found("manu- \r\n   facturing, manu\xad\nfacturing", "manufacturing", "a.txt")) == 2
    assert found(pdf, "manufac-turing") == found(pdf, "lowcost") == []


@pytest.mark.parametrize("query", ["a", "a a", "aa", "a-a", "-a", "a-", "f", "ff", "a,"])
def test_paging_neither_loses_nor_repeats_a_match(query):
    rng = random.Random(query)
    text = extract(
        "".join(rng.choices(["a", "a", " ", "  ", "-", "-\n", ",", "ﬀ", "á"], k=600)).encode(), "a.txt"
    )
    everything = list(text.find(Phrase(query)))
    assert everything
    for budget in (1, 2, 5, 64):
        paged, at = [], 0
        while at < len(text.text):
            paged += text.find(Phrase(query), at, at + budget)
            at = max(at + budget, paged[-1][1] if paged else 0)
        assert paged == everything


def test_markdown_is_found_as_written_and_as_rendered():
    memo = "A **single** _sole_ [supplier](https://example.com/a), 2*3.\n| Sales | 12% |\nsingle sole"
    assert found(memo, "single sole", "a.md") == ["single** _sole", "single sole"]
    for query in ["sole supplier,", "**single**", "example.com/a", "Sales 12%", "2*3"]:
        assert len(found(memo, query, "a.md")) == 1, query
    assert found(memo, "23", "a.md") == []


def test_line_end_hyphens_agree_with_a_pattern_over_the_source():
    rng = random.Random(3)
    for _ in range(300):
        source = "a" + "".join(rng.choice(["", "", "-", "-\n"]) + rng.choice("ab") for _ in range(40))
        query = "a" + "".join(rng.choice(["", "-"]) + rng.choice("ab") for _ in range(rng.randint(1, 3)))
        pattern = re.sub(r"(?<=\w)(?=\w)", "(?:-\n)?", query.replace("-", "-\n?"))
        assert found(source, query, "a.txt") == re.findall(pattern, source), (source, query)


def test_repetitive_text_and_queries():
    assert len(found("a " * 40_000, "a a a a", "a.txt")) == 10_000
    assert found("a " * 400_000, "a " * 200 + "aa", "a.txt") == []


@pytest.mark.parametrize(
    "query", ["third-party COVID-19 manufacturing", "thirdparty COVID-19 manu-facturing"]
)
def test_text_saved_from_pdfium_has_its_own_line_end_hyphen(query):
    source = "third\ufffeparty COVID\ufffe19 manu\ufffefacturing"
    assert found(source, query, "a.txt") == [source]
