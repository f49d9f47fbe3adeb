import json
import random
import re

import bpe_openai
import pytest

from kit.errors import InputError
from tests.research.filings import report
from tests.team.helpers import add

pytestmark = pytest.mark.anyio
LABEL = re.compile(r"^<(ev:\S+)>.*\n", re.MULTILINE)


def tokens(reply):
    text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    return len(bpe_openai.get_encoding("o200k_base").encode(text))


async def pages(client, tool, **arguments):
    replies = [await client.call(tool, arguments)]
    while cursor := replies[-1].get("next_cursor"):
        replies.append(await client.call(tool, {**arguments, "cursor": cursor}))
    assert [reply["truncated"] for reply in replies] == [True] * (len(replies) - 1) + [False]
    return replies


@pytest.fixture
def read(client):
    add(
        client.store,
        "T",
        {"10-K/a.htm": report(2024, "We make toys."), "10-K/b.htm": report(2025, "We make chips.")},
    )

    async def read(**arguments):
        reply = await client.call("kit_read", {"ticker": "t", **arguments})
        return reply.get("text") or reply["reason"]

    return read


async def test_every_name_in_the_outline_can_be_read(read):
    title, *entries = (await read()).splitlines()
    assert title.startswith("10-K/b.htm") and "pages 1 to 5" in title and len(entries) == 6
    for entry in entries:
        assert LABEL.search(await read(section=re.sub(r"( \(.*\))?: [\d,]+$", "", entry))), entry


@pytest.mark.parametrize(
    ("asked", "has", "lacks"),
    [
        ({"section": 1}, "We make chips.", "Demand"),
        ({"section": "business", "path": "10-K/a.htm"}, "We make toys.", "chips"),
        ({"section": "risk factors", "path": "annual"}, "Demand may fall.", "chips"),
        ({"section": "Note 1"}, "We lease", "We have none"),
        ({"section": "debt"}, "We have none", "We lease"),
        ({"page": 3}, "page 3\nItem 1A", "chips"),
        ({"page": "2-3"}, "Demand", "Revenue"),
        ({"table": "cost of revenue"}, "Revenue|$1,254|$1,100", "Demand"),
        (
            {"section": "income statement"},
            "|Year Ended December 31, 2025|Year Ended December 31, 2024",
            "Demand",
        ),
        ({"page": 9}, "It has 1 to 5", "ev:"),
        ({"section": "Item 7"}, "has no section", "ev:"),
    ],
)
async def test_parts(read, asked, has, lacks):
    text = await read(**asked)
    assert has in text and lacks not in text


async def test_what_is_read_can_be_cited_and_read_around(client, read):
    text = await read(page=4)
    assert text.count("In millions") == 1 and not text.endswith("\n4")
    table = LABEL.findall(text)[-1]
    memo = f"Revenue was [$1.25 billion]({table}~1,254) in 2025, from [$1,100 million]({table}) in 2024."
    assert await client.call("kit_verify", {"memo": memo}) == {
        "ok": True,
        "summary": "OK: 2 of 2 citations verified",
    }
    assert "We lease" in await read(path=table)


async def test_a_cursor_is_good_only_for_its_file(client, read):
    with pytest.raises(InputError, match="Start again"):
        await read(section="all", cursor="10.beef")
    with pytest.raises(InputError, match="only one of"):
        await read(section="1", page=2)


@pytest.mark.slow
async def test_pages_keep_to_the_budget_and_lose_no_word(client):
    chance = random.Random(19)
    words = ["demand", "supply", "€5", "1,234.50", "日本語", '"quoted"', "back\\slash", "semiconductors,"]
    risks = [" ".join(chance.choices(words, k=chance.choice([3, 40, 700]))) + "." for _ in range(12)]
    add(client.store, "T", {"a.htm": report(2025, "We make chips.", risks)})
    for budget in (200, 900):
        replies = await pages(client, "kit_read", ticker="T", section="1A", max_tokens=budget)
        assert max(map(tokens, replies)) <= budget
        read = " ".join(LABEL.sub("", reply["text"]) for reply in replies)
        assert read.split("Risk Factors", 1)[1].split() == " ".join(risks).split()


async def test_no_reply_passes_the_hosts_limits(client):
    add(client.store, "T", {"a.txt": b"characteristically internationalization " * 20_000})
    reply = await client.call("kit_read", {"ticker": "T", "max_tokens": 10**6})
    assert reply["truncated"] and 20_000 < len(json.dumps(reply)) < 50_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [
        "filings/KO/10-K/2025-02-20.htm",
        "filings/OLD/10-K/medicis-1999.htm",
        "financebench/pdfs/NIKE_2021_10K.pdf",
    ],
)
async def test_real_items_cost_little_more_than_their_prose_and_keep_every_number(client, shared, path):
    await client.evidence.add("T", shared / path)
    snapshot = await client.evidence.snapshot("T")
    for item in (await snapshot.document(snapshot[0])).sections:
        if item.characters > 5000 and not item.target:
            replies = await pages(client, "kit_read", ticker="T", section=item.name)
            assert max(map(tokens, replies)) <= 4000
            assert sum(map(tokens, replies)) <= 1.2 * tokens(item.text), item.name
            amounts = re.compile(r"\d{1,3}(?:,\d{3})+|\d+\.\d+")
            read = set(amounts.findall(" ".join(reply["text"] for reply in replies)))
            assert set(amounts.findall(item.text)) <= read, item.name
