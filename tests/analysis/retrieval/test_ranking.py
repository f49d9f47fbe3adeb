import random
from datetime import date
from itertools import pairwise

import pytest

from kit.analysis.retrieval import passages
from kit.analysis.retrieval.question import latest_period
from kit.documents import extract
from kit.documents.fiscal import mentions
from tests.analysis.retrieval.samples import FILES, snapshot_of

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("text", "year", "quarter"),
    [
        ("fy2023", 2023, None),
        ("fy 23", 2023, None),
        ("fiscal year 2022-23", 2023, None),
        ("from fy2019 to fy2021", 2021, None),
        ("q2 of fy2024", 2024, 2),
        ("2q24", 2024, 2),
        ("q3'22", 2022, 3),
        ("fy2023q1", 2023, 1),
        ("the second quarter of fiscal 2024", 2024, 2),
        ("h1 2023", 2023, 2),
        ("between fy 2023 and q2 of fy2024", 2024, 2),
        ("q4 2022 against 2023", 2023, None),
        ("$2000 million, in q1 12% more", None, 1),
    ],
)
def test_spellings_of_a_period(text, year, quarter):
    assert latest_period(mentions(text))[:2] == (year, quarter)


@pytest.mark.parametrize("text", ["july 1, 2022", "1st july 2022", "2022-07-01", "jul. 1 2022"])
def test_spellings_of_a_day(text):
    assert latest_period(mentions(text)).day == date(2022, 7, 1)


async def test_questions_reach_the_right_page_of_the_right_filing(client, tmp_path):
    snapshot = await snapshot_of(client, tmp_path, FILES)
    expected = {
        "What was the top line in FY22?": [("c.txt", 4)],
        "COGS, fiscal 2021": [("a.txt", 4)],
        "Average capex from 2021 to 2023? Round to one decimal place.": [("b.txt", 6)],
        "What is the FY2022 inventory turnover?": [("c.txt", 4), ("c.txt", 5)],
        "What is its quick ratio?": [("b.txt", 5)],
        "What were sales in 2020?": [("a.txt", 4)],
        "How many stores did Harbor Kettle have in 2022?": [("c.txt", 2)],
        "How many stores in Q1 FY24?": [("d.txt", 2)],
        "How many stores in the second quarter of fiscal 2024?": [("e.txt", 2)],
        "How many stores on December 31, 2023?": [("e.txt", 2)],
        "What was the 8-K of 3rd March 2023 about?": [("f.txt", 2)],
        "What EPS does it expect for FY2024?": [("h.txt", None)],
    }
    for question, places in expected.items():
        found = await snapshot.retrieve(question, len(places))
        assert [(passage.path, passage.page) for passage in found] == places, question


async def test_one_result_a_page_and_a_longer_list_extends_a_shorter(client, tmp_path):
    chance = random.Random(1)
    words = ["kettle", "spout", "handle", "copper", "steam", "lid", "revenue", "debt"]
    pages = [".\n".join(" ".join(chance.choices(words, k=60)) for _ in range(12)) for _ in range(20)]
    snapshot = await snapshot_of(client, tmp_path, {**FILES, "x.txt": "\f".join(pages * 3)})
    for question in ("copper spout", "revenue and debt in 2022", "steam"):
        everything = [(hit.path, hit.page, hit.score) for hit in await snapshot.retrieve(question, 10**9)]
        assert len({hit[:2] for hit in everything}) == len(everything) >= 60
        for limit in (1, 2, 5, 17):
            found = await snapshot.retrieve(question, limit)
            assert [(hit.path, hit.page, hit.score) for hit in found] == everything[:limit]
            assert found.truncated


@pytest.mark.slow
def test_passages_cover_the_text_once_and_keep_to_their_page():
    chance = random.Random(2)
    pieces = ["word ", "Heading\n", "It ended.\n", "\n\n", "\f", "$ 1,200\t900\n", "x" * 900, "語。", "\r\n"]
    pieces += ["Item 1. Business\n", "Consolidated Balance Sheets\nCash 1 2\nTotal assets 3 4\n"]
    for _ in range(150):
        source = "Start " + "".join(chance.choices(pieces, [40, 3, 6, 1, 0.3, 9, 0.3, 3, 1, 0.1, 0.3], k=900))
        content = extract(source.encode(), "a.txt")
        spans = list(passages.cut(content))
        assert all(before.end <= after.start for before, after in pairwise(spans))
        texts = [content.text[span.start : span.end] for span in spans]
        assert "".join(texts).count("word") == source.count("word")
        assert not any("\f" in text for text in texts)
        assert all(
            len(text) <= passages.LONGEST or span.statement for text, span in zip(texts, spans, strict=True)
        )


@pytest.mark.slow
async def test_a_real_filing_without_pages(client, shared):
    await client.evidence.add("NVDA", shared / "filings/NVDA")
    snapshot = await client.evidence.snapshot("NVDA")
    assert "TSMC" in (await snapshot.retrieve("Who makes its wafers?"))[0].text
    (income,) = await snapshot.retrieve("What was NVIDIA's revenue in FY25?", 1)
    assert (income.statement, income.page) == ("income", None)
    assert "130,497" in income.text
    found = await snapshot.retrieve("gross margin, customers and export controls", 60)
    assert (await client.verify("\n\n".join(passage.markdown for passage in found))).ok


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-16", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")])
@pytest.mark.slow
async def test_how_the_files_were_saved_does_not_matter(client, tmp_path, encoding, line_end):
    saved = {name: text.replace("\n", line_end).encode(encoding) for name, text in FILES.items()}
    snapshots = [
        await snapshot_of(client, tmp_path, FILES),
        await snapshot_of(client, tmp_path, saved, "ODD"),
    ]
    for question in (
        "FY2022 inventory turnover",
        "Harbor Kettle stores in Q1 FY24",
        "the 8-K of May 9, 2023",
    ):
        clean, odd = [await snapshot.retrieve(question, 3) for snapshot in snapshots]
        assert [(p.path, p.page, p.statement) for p in odd] == [(p.path, p.page, p.statement) for p in clean]
