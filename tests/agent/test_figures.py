import re

import pytest

from kit.agent import ScriptedModel, call, researcher, run
from kit.agent.research import INSTRUCTIONS

pytestmark = pytest.mark.anyio
LINK = re.compile(r"\[[^\]]+\]\((?:<[^>]+>|evidence://\S+)\)")
ASKED = {
    "tickers": ["ACME"],
    "metrics": ["revenue", "gross_margin"],
    "periods": ["FY2025", "FY2010"],
    "change": True,
}


async def test_the_agent_and_the_tool_give_the_same_links_and_they_verify(demo):
    inputs = ["a=ACME net_income FY2025", "b=ACME revenue FY2025"]
    calls = [
        call("get_figures", **ASKED),
        call("calculate", formula="a/b", inputs=inputs, percent=True),
        call("calculate", formula="a/c", inputs=inputs),
    ]
    model = ScriptedModel(calls, lambda m: "\n\n".join(LINK.findall(m[3]["content"] + m[4]["content"])))
    result = await run(researcher, "go", client=demo, model=model)
    assert result.ok and "each label an input" in result.calls[2].result
    assert [c.quote for c in result.verdict] == ["$4,120 million", "42.8%", "59.0%", "2.4 points", "24.0%"]
    figures = (await demo.call("kit_figures", ASKED))["figures"]
    links = [figure[key] for figure in figures if figure["value"] for key in ("markdown", "change")]
    assert links == LINK.findall(result.calls[0].result)
    assert "FY2010" in figures[1]["reason"] and "FY2010: missing" in result.calls[0].result
    partly = await demo.call("kit_figures", {"tickers": ["ACME", "NONE"], "metrics": ["revenue"]})
    assert len(partly["figures"]) == 1 and partly["skipped"][0]["path"] == "NONE"


async def test_feedback_has_the_right_number_and_a_link_to_paste(demo):
    revenue = await (await demo.evidence.snapshot("ACME")).figure("revenue", "FY2025")
    good, profit = f"Revenue was {revenue.cite('$4.1 billion')}.", "Net income was {} in FY2025."
    first = f"{good.replace('$4.1', '$4.4')} {profit.format('$987 million')}"
    model = ScriptedModel(first, lambda m: f"{good} {profit.format(*LINK.findall(m[-1]['content']))}")
    result = await run(researcher, "go", client=demo, model=model)
    assert "Write $4.1 billion" in result.steps[0].feedback
    assert result.ok and len(result.verdict) == 2


async def test_the_examples_in_the_skills_and_the_instructions_verify(client, tmp_path):
    report = (
        "<p>(In millions)</p><table><tr><td></td><td>2025</td><td>2024</td></tr>"
        "<tr><td>Revenue</td><td>$1,254</td><td>$1,100</td></tr></table>"
    )
    (tmp_path / "report.htm").write_text(report)
    await client.evidence.add("T", tmp_path / "report.htm")
    snapshot = await client.evidence.snapshot("T")
    new, old = [(await snapshot.cite(number)).locator for number in ("1,254", "1,100")]
    texts = [
        (await client.skills.read(s.name, path)).text for s in await client.skills.list() for path in s.files
    ]
    lines = (line.strip(" `") for text in (*texts, INSTRUCTIONS) for line in text.splitlines())
    examples = [line for line in lines if re.search(r"\]\((?:NEW|<calc:|estimate:)", line)]
    assert len(examples) >= 4
    for example in examples:
        memo = f"Revenue was [1,254](NEW). {example}".replace("NEW", new).replace("OLD", old)
        assert await client.verify(memo, strict=True), example
