import re
import sys

import pytest

import kit
from kit.errors import InputError
from tests.research.filings import report
from tests.research.test_reading import LABEL, pages, tokens
from tests.team.helpers import add

pytestmark = pytest.mark.anyio
LINK = re.compile(r"\[[^\]]+\]\((?:<[^>]+>|ev:[^\s)]+)\)")
RESEARCH = {"kit_list", "kit_retrieve", "kit_screen", "kit_read", "kit_figures", "kit_diff", "kit_verify"}


async def passes(client, memo):
    return (await client.call("kit_verify", {"memo": memo})).get("problems", "ok")


async def test_a_server_offers_the_chosen_families_in_few_tokens(command):
    async with kit.connect([sys.executable, "-m", "kit", "serve", "--tools", "research,board"]) as client:
        tools = await client.tools()
        with pytest.raises(InputError, match="add wiki to `kit serve --tools`"):
            await client.call("wiki_read", {"ticker": "T"})
    assert {name for name in tools if not name.startswith("heocode_")} == {*RESEARCH, "kit_import_tasks"}
    assert tokens([tools[name].model_dump(by_alias=True, exclude_none=True) for name in RESEARCH]) <= 2000
    assert "research, compute, wiki" in command("serve", "--tools", "reserch").err


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"metrics": ["revenue", "gross_margin"], "change": True}, "[2.4 points]"),
        ({"metrics": "revenue", "periods": ["annual", "quarterly"]}, "no quarterly figures"),
        ({"metrics": "revenue", "periods": ["FY2025", "FY2010"]}, "FY2010: missing"),
        ({"metrics": "revenue", "by": "segment"}, "Total: [$4,120 million]"),
        ({"metrics": ["net_income / revenue", "Gross_Profit - capex"], "periods": "annual"}, "FY2024 to"),
        ({"metrics": "InventoryNet"}, "ACME InventoryNet"),
        ({"statement": "cash_flow"}, "|FY2025 to 2025-12-31|FY2024 to"),
        ({"statement": "income", "periods": "FY2023"}, "Revenue|[$2,140 million]"),
    ],
)
async def test_every_figure_is_a_link_that_verifies(demo, asked, expected):
    reply = await demo.call("kit_figures", {"tickers": ["acme", "NONE"], **asked})
    assert expected in reply["text"] and "evidence://" not in str(reply)
    assert not reply["truncated"] and reply["skipped"][0].startswith("NONE: There is no evidence")
    assert await passes(demo, "\n\n".join(LINK.findall(reply["text"]))) == "ok"


async def test_a_name_that_is_no_metric_costs_none_of_the_others(demo):
    reply = await demo.call(
        "kit_figures", {"tickers": "ACME", "metrics": ["roe", "revenue", "cet1 / revenue"]}
    )
    assert (
        "$4,120 million" in reply["text"] and len(reply["skipped"]) == 2 and "kit_read" in reply["notes"][0]
    )


async def test_a_long_list_comes_whole_in_pages(demo):
    asked = {"tickers": "*", "metrics": ["revenue", "net_margin"], "periods": "annual"}
    whole = await demo.call("kit_figures", asked)
    replies = await pages(demo, "kit_figures", **asked, max_tokens=300)
    assert len(replies) > 3 and max(map(tokens, replies)) <= 300
    assert [link for reply in replies for link in LINK.findall(reply["text"])] == LINK.findall(whole["text"])


async def test_lists_screens_and_diffs(client):
    old = add(client.store, "A", {"a.htm": report(2024, "We make toys.")})
    add(
        client.store,
        "A",
        {"b.htm": report(2025, "We make toys.", ["Demand may fall.", "New tariffs could hurt us."])},
    )
    add(client.store, "B", {"a.htm": report(2025, "We make chips."), "logo.bin": bytes(range(256))})
    assert "b.htm" not in (await client.call("kit_list", {"tickers": f"A@{old}"}))["text"]
    assert re.fullmatch(
        r"A@\w+: 2 files, newest 10-K FY2025.*\nB@.*", (await client.call("kit_list"))["text"]
    )
    screened = await client.call("kit_screen", {"query": "tariff*"})
    assert re.search(r"A: FY2025 1 \([\d.]+\) in 1 file, FY2024 0 .*\nNone in: B", screened["text"])
    assert screened["skipped"][0].startswith("B/logo.bin") and not screened["truncated"]
    changed = await client.call("kit_diff", {"ticker": "A", "section": "1A", "kind": "added"})
    for reply in (screened, changed):
        assert await passes(client, f"[tariffs could hurt us]({LABEL.findall(reply['text'])[0]})") == "ok"


async def test_a_verdict_says_only_what_must_be_mended(demo):
    link = LINK.search((await demo.call("kit_figures", {"tickers": "ACME", "metrics": "revenue"}))["text"])[0]
    wrong = link.replace("$4,120 million", "$4.4 billion")
    (problem,) = await passes(demo, f"Revenue was {link}.\n\nRevenue was {wrong}.")
    assert problem.startswith("line 3") and "Write $4.1 billion" in problem
    many = await demo.call("kit_verify", {"memo": f"{wrong}\n\n" * 200, "max_tokens": 500})
    assert many["truncated"] and tokens(many) <= 500 and "200 misquoted" in many["summary"]
    saved = (await demo.call("kit_verify", {"memo": link, "expand": True}))["memo"]
    assert "(evidence://ACME/" in saved and await demo.verify(saved)
    assert tokens(link.partition("]")[2]) <= tokens(saved.partition("]")[2]) / 3


async def test_a_submit_is_saved_in_full_at_the_tasks_version_and_says_what_fails(client):
    version = add(client.store, "T", {"a.htm": report(2025, "We make chips.")})
    here = LABEL.search((await client.call("kit_read", {"ticker": "T", "section": "1"}))["text"])[1]
    add(client.store, "T", {"b.txt": b"Later."})
    good, bad = [await client.tasks.research(question, evidence={"T": version}) for question in "ab"]
    with pytest.raises(InputError, match="Nothing was saved"):
        await client.tasks.submit(good, "[We make chips](ev:T/0123abcd/1+2)")
    done = await client.tasks.submit(good, f"[We make chips]({here})")
    assert f"(evidence://T/{version}/a.htm?" in done.result and not done.remarks
    reply = await client.call("heocode_submit", {"task_id": bad.id, "result": f"[We make toys]({here})"})
    assert reply["status"] == "completed" and "1 misquoted" in reply["warning"]
    assert "We make chips" in reply["problems"][0]


async def test_a_wiki_page_is_saved_with_full_locators(client):
    add(client.store, "T", {"a.htm": report(2025, "Brevik makes our wafers.")})
    here = LABEL.search((await client.call("kit_read", {"ticker": "T", "section": "1"}))["text"])[1]
    link = f"[Brevik makes our wafers]({here})"
    page = f'---\ndependencies:\n  - ticker: BRVK\n    kind: supplier\n    citation: "{link}"\n---\n{link}\n'
    reply = await client.call("wiki_write", {"ticker": "T", "markdown": page})
    assert reply["markdown"].count("(evidence://T/") == 2 and "warning" not in reply
