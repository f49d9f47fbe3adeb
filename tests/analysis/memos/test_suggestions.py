import json

import pytest

import kit
from kit.analysis.memos import suggestions
from kit.analysis.memos.memo import Memo
from tests.plain_server import PlainServer

pytestmark = pytest.mark.anyio

MEMO = """# ACME

Revenue was $4.1 billion in FY2025, up 43% from $2.9 billion. Gross margin widened 2.4 points to 59.0%.
Net income rose by $344 million, and was 24% of revenue.

| In millions | FY2025 | FY2024 | Change |
|---|---|---|---|
| Net income | 987 | 643 | 53% |
"""
PARTS = """<p>Loomcraft Inc. had about 3,150 employees and 212 dealers.</p>
<p>Revenue by region</p><p>(In millions)</p>
<table><tr><td>Year ended December 31</td><td>2025</td><td>2024</td></tr>
<tr><td>Europe</td><td>$1,250</td><td>$1,000</td></tr><tr><td>Asia</td><td>840</td><td>800</td></tr></table>"""


async def test_a_memo_with_no_citations_can_be_sourced(demo):
    verdict = await demo.verify(MEMO)
    assert not verdict.ok and len(verdict.uncited) == 10
    for number in verdict.uncited:
        assert number.suggestion in str(verdict) and "Suggested link" in verdict.to_html()
        assert (await demo.verify(MEMO.replace(number.figure, number.suggestion, 1)))[0].status == "verified"
    sourced = verdict.with_suggestions()
    assert await demo.verify(sourced, strict=True)
    assert [claim.text for claim in Memo(sourced).claims] == [claim.text for claim in Memo(MEMO).claims]
    problems = (await demo.call("kit_verify", {"memo": MEMO}))["problems"]
    assert [" write [" in problem for problem in problems] == [bool(n.suggestion) for n in verdict.uncited]


async def test_a_coincidence_of_digits_is_no_suggestion(demo):
    for sentence in (
        "ACME's net income was $4,120 million in FY2025.",
        "ACME's revenue was $4,120 million in FY2024.",
        "ACME's revenue fell 43% in FY2025.",
        "ACME's adjusted net income was $987 million in FY2025.",
        "ACME's cloud revenue was $4,120 million in FY2025.",
        "We expect ACME's revenue to grow 43%.",
        "ACME has 987 million fans.",
        "# ACME\n\nGlobex had revenue of $4,120 million in FY2025.",
        "# ACME\n\nIt did well in FY2025. Net income was $643 million.",
        "Revenue was $4,120 million in FY2025.",
    ):
        assert [number.suggestion for number in (await demo.verify(sentence)).uncited] == [None], sentence


async def test_rows_and_sentences_of_a_cited_file_source_a_stray_number(client, publish):
    cited = await (await publish(PARTS)).cite("212 dealers")
    memo = f"It has {cited.markdown}, and revenue in Europe grew 25% in 2025. It has 3,150 employees."
    verdict = await client.verify(memo)
    assert "Europe" in verdict.unsupported[0].description
    assert await client.verify(verdict.with_suggestions(), strict=True)
    wrong = await client.verify(memo.replace("Europe", "Asia").replace("employees", "stores"))
    assert wrong.with_suggestions() == wrong._memo.source


async def test_filling_in_changes_nothing_but_the_numbers(demo, tmp_path):
    memo = (
        "# ACME\r\n\r\n43. `43%` is code.\r\n\r\nRevenue grew 43% in FY2025, to \\$4.1 billion. "
        "Net income was **$987** million. Revenue grew [43%](https://example.com/43).\r\n"
    )
    cells = [{"cell_type": "markdown", "source": memo.splitlines(True), "id": 43}]
    notebook = tmp_path / "memo.ipynb"
    notebook.write_text(json.dumps({"cells": cells}))
    sourced = (await demo.verify(memo)).with_suggestions()
    assert [check.quote for check in await demo.verify(sourced) if check.status == "verified"] == [
        "43%",
        "$4.1 billion",
        "987",
    ]
    assert sourced.startswith(memo[: memo.index("43% in")]) and sourced.endswith(memo[memo.index("** mil") :])
    [cell] = json.loads((await demo.verify(notebook)).with_suggestions())["cells"]
    assert ("".join(cell["source"]), cell["id"]) == (sourced, 43)


def test_the_command_writes_only_a_new_file(command, tmp_path):
    (tmp_path / "memo.md").write_text(MEMO)
    assert command("verify", "memo.md", "--server", "demo", "--fill", "new.md").status == 1
    assert command("verify", "new.md", "--server", "demo", "--strict").status == 0
    assert "new file" in command("verify", "memo.md", "--server", "demo", "--fill", "memo.md").err
    assert (tmp_path / "memo.md").read_text() == MEMO


async def test_a_server_sends_only_its_latest_report(monkeypatch):
    with PlainServer() as hosted:
        monkeypatch.setenv("PLAIN_TOKEN", hosted.token)
        older = {f"10-K/{year}-02-20.htm": f"<p>The year {year}.</p>" for year in (2024, 2025)}
        hosted.publish("LOOM", {"10-K/2026-02-20.htm": PARTS, "notes.txt": "Notes", **older})
        async with kit.connect(hosted.url, token_env="PLAIN_TOKEN") as client:
            verdict = await client.verify("LOOM had 3,150 employees.")
            assert await client.verify(verdict.with_suggestions(), strict=True)
            assert "kit download LOOM" in verdict.remarks[0]
            snapshot = await client.evidence.snapshot("LOOM")
            assert [f.path for f in snapshot if snapshot._store.blobs.has(f)] == ["10-K/2026-02-20.htm"]


async def test_a_memo_with_no_uncited_number_is_not_searched(verify, monkeypatch):
    monkeypatch.delattr(suggestions, "suggest")
    assert await verify("Revenue was [$130.5 billion]({130,497}). We expect [5%](estimate:) more.")
