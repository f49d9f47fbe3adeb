import unicodedata

import pytest

from kit.wiki import index
from kit.wiki.index import PageIndex
from kit.wiki.page import parse_page


def pages_of(**texts):
    return {ticker: parse_page(ticker, text.encode(), ticker) for ticker, text in texts.items()}


def indexed(pages):
    built = PageIndex()
    built.update(pages, pages)
    return built


@pytest.mark.parametrize("quick_rebuild", [index.QUICK_REBUILD_CHARACTERS, 0])
def test_scores_do_not_depend_on_earlier_edits(monkeypatch, quick_rebuild):
    monkeypatch.setattr(index, "QUICK_REBUILD_CHARACTERS", quick_rebuild)
    edited = indexed(pages_of(A="wafer", B="resist", C="wafer", D="wafer and more"))
    pages = pages_of(A="wafer", B="resist resist and", C="glass")
    edited.update(pages, ["B", "C", "D"])
    assert edited.search("wafer resist", 5) == indexed(pages).search("wafer resist", 5)


def test_a_large_index_is_changed_in_place(monkeypatch):
    monkeypatch.setattr(index, "QUICK_REBUILD_CHARACTERS", 0)
    pages = pages_of(**{f"T{number}": "wafer" for number in range(200)})
    built = indexed(pages)
    del pages["T1"]
    built.update(pages | pages_of(T2="glass"), ["T1", "T2"])
    assert [hit["ticker"] for hit in built.search("glass", 5)[0]] == ["T2"]
    assert len(built.search("wafer", 500)[0]) == 198


@pytest.mark.parametrize(
    ("text", "query", "shown"),
    [
        ("---\nrisks:\n  - earthquakes\n---\nText", "earthquake", "earthquakes"),
        ("主要供应商是台积电和三星。", "台积电", "是台积电和"),
        (unicodedata.normalize("NFD", "Société Générale"), "generale", "Générale"),
        ("filler " * 99 + "the company grew", "companies", "the company grew"),
        ("carbon " * 99 + "a car maker", "cars", "a car maker"),
        ("export " + "filler " * 99 + "export licenses", "export license", "export licenses"),
    ],
)
def test_a_hit_shows_the_words_wherever_they_are(text, query, shown):
    (hit,), _ = indexed(pages_of(A=text, B="电台 and others")).search(query, 5)
    assert hit["ticker"] == "A" and shown in hit["snippet"] and hit["words"]
