import re

import pytest

from kit.agent import ScriptedModel, researcher, run
from kit.agent.research import INSTRUCTIONS

pytestmark = pytest.mark.anyio
LINK = re.compile(r"\[[^\]]+\]\((?:<[^>]+>|ev:[^\s)]+)\)")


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
        "<p>We found that demand was strong.</p>"
        "<p>(In millions)</p><table><tr><td></td><td>2025</td><td>2024</td></tr>"
        "<tr><td>Revenue</td><td>$1,254</td><td>$1,100</td></tr></table>"
    )
    (tmp_path / "report.htm").write_text(report)
    await client.evidence.add("T", tmp_path / "report.htm")
    snapshot = await client.evidence.snapshot("T")
    new, old = [(await snapshot.cite(number)).locator for number in ("1,254", "1,100")]
    here = f"ev:T/{snapshot[0].sha256[:8]}/0+{len(report)}"
    texts = [
        (await client.skills.read(s.name, path)).text for s in await client.skills.list() for path in s.files
    ]
    lines = (line.strip(" `") for text in (*texts, INSTRUCTIONS) for line in text.splitlines())
    examples = [line for line in lines if re.search(r"\]\((?:NEW|HERE|<calc:|estimate:)", line)]
    assert len(examples) >= 4
    for example in examples:
        memo = (
            f"Revenue was [1,254](NEW). {example}".replace("NEW", new)
            .replace("OLD", old)
            .replace("HERE", here)
        )
        assert await client.verify(memo, strict=True), example
