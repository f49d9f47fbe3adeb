import json
import random
import re
from pathlib import Path

import pytest

from kit.analysis.figures.formula import MAX_TOKENS
from tests.benchmarks import memos as sweeps

pytestmark = pytest.mark.anyio

LABELS = {
    "new": "130,497",
    "old": "60,922",
    "gross": "97,858",
    "gross0": "44,301",
    "loss": "(11,817)",
    "eps": "2.94",
    "tax": "13.3%",
    "tax0": "12.0%",
    "same": "130,497",
    "euros": "75 million",
    "row": "Revenue|$130,497|$60,922",
    "words": "makes looms",
}


def memo(written, formula, after=""):
    used = [label for label in LABELS if label in re.findall(r"\w+", formula)]
    return f"It is [{written}](<calc:{formula}>){after}.\n\n" + "".join(
        f"[{n}]: {{{LABELS[n]}}}\n" for n in used
    )


async def test_a_right_result_verifies(verify):
    right = [
        ("114%", "new/old-1"),
        ("up 114.2%", "(new - old) / old"),
        ("114%", "(new-old)/old*100"),
        ("2.1x", "new/old"),
        ("2.14", "new/old"),
        ("$69.6 billion", "new-old"),
        ("69,575", "new-old"),
        ("$130.5 billion", "new/1e9"),
        ("$95,709.5 million", "(new+old)/2"),
        ("2.3 points", "gross/new-gross0/old"),
        ("227 bps", "gross/new-gross0/old"),
        ("1.3 percentage points", "tax-tax0"),
        ("46%", "(new/old)^(1/2)-1"),
        ("-19.4%", "loss/old"),
        ("19.4%", "abs(loss)/old"),
    ]
    verdicts = {case: await verify(memo(*case), strict=True) for case in right}
    assert {case: str(verdict) for case, verdict in verdicts.items() if not verdict} == {}


@pytest.mark.parametrize(
    ("status", "cases"),
    [
        (
            "miscalculated",
            {
                ("115%", "new/old-1"): "Write 114%.",
                ("1.14%", "new/old-1"): "Write 114.20%.",
                ("-114%", "new/old-1"): "Write 114%.",
                ("$69,575 billion", "new-old"): "Write $69,575 million.",
                ("€69.6 billion", "new-old"): "in USD",
                ("900%", "new*0+9"): "does not depend",
                ("100%", "new/same"): "does not depend",
                ("900%", "new-new+9"): "does not depend",
                ("900%", "9+new/old/1e6"): "does not depend",
                ("$5 billion", "new-130497e6+5e9"): "cancels",
                ("$130.6 billion", "new+euros"): "different units",
            },
        ),
        (
            "malformed",
            {
                ("900%", "9"): "no input",
                ("114%", "new/older-1"): "older is not defined",
                ("114%", "new/(old-old)"): "divides by zero",
                ("114%", "new**new"): "out of range",
                ("114%", "new.__class__"): "unexpected",
                ("114%", "row/old"): "holds 2 figures",
                ("114%", "words/old"): "no single figure",
                ("doubled", "new/old"): "one number",
                ("114% or 900%", "new/old-1"): "one number",
                ("1", "+".join(["new"] * MAX_TOKENS)): "parts",
                ("1", "(" * 100 + "new" + ")" * 100): "nested",
            },
        ),
    ],
)
async def test_a_wrong_result_or_formula_fails_with_its_reason(verify, status, cases):
    checks = {case: (await verify(memo(*case)))[0] for case in cases}
    assert {c: k.reason for c, k in checks.items() if k.status != status or cases[c] not in k.reason} == {}


async def test_a_negative_result_needs_its_sign_or_words_that_say_so(verify):
    assert not await verify(memo("53%", "old/new-1"))
    assert not await verify(memo("$5.9 billion", "loss/2"))
    assert await verify(memo("53%", "old/new-1", " lower"))


async def test_a_constant_of_the_authors_own_earns_no_check_mark_and_must_be_declared(verify):
    smuggled = await verify(memo("900%", "new/old-1+7.86"), strict=True)
    assert not smuggled and [number.figure for number in smuggled.uncited] == ["7.86"]
    declared = await verify(memo("$143.5 billion", "new*1.1", " at [10%](estimate:) growth"), strict=True)
    assert declared and "†1" in declared._repr_html_() and "✓" not in declared._repr_html_()


async def test_ordinary_constants_need_no_source(verify):
    ordinary = [
        ("114%", "new/old*100-100"),
        ("227 bps", "(gross/new-gross0/old)*100*100"),
        ("$130.5 billion", "new/1000"),
        ("$358.5 million", "new/364"),
        ("$10.0 billion", "new/13"),
        ("$103.1 billion", "new*(1-0.21)"),
        ("$135.1 billion", "new*1.035"),
        ("$73.50", "eps*25"),
        ("46%", "(new/old)**(1/2)-1", " a year over 2 years"),
        ("114%", "new/old-1", " for FY24–25 (pp. 38–41)"),
    ]
    assert [case for case in ordinary if not await verify(memo(*case), strict=True)] == []
    chosen = [("$200 billion", "new*1.5326"), ("$130.5 trillion", "new*1000"), ("904%", "new/old-1+7.9")]
    assert [case for case in chosen if await verify(memo(*case), strict=True)] == []


async def test_a_link_with_words_around_a_figure_says_what_to_do(verify):
    [check] = await verify("It had [revenue of $130.5 billion]({130,497}).")
    assert check.status == "misquoted" and "only its number" in check.reason


async def test_a_formula_with_spaces_and_no_angle_brackets_is_not_passed_over(verify):
    verdict = await verify("[$130.5 billion]({130,497})\n\nUp [114%](calc:new / old - 1).")
    assert [check.status for check in verdict] == ["verified", "malformed"]


async def test_whatever_figures_work_out_verifies(client, linked):
    (table,) = await (await client.evidence.snapshot("T")).tables(path="report.htm")
    cells = [row.figure(column) for row in table[:4] for column in ("2025", "2024")]
    chance, links = random.Random(3), []
    for _ in range(40):
        a, b, c = chance.sample(cells, 3)
        figure = chance.choice([a, a - b, a / b - 1, abs(a - b) / c, sum([a, b, c]) / 3, a * 1.07, 1 - a / b])
        links += [figure.markdown, figure.cite(",.2f")]
    assert [c.reason for c in await client.verify("\n\n".join(links)) if c.status != "verified"] == []


async def test_a_notebook_may_define_its_labels_in_another_cell(client, linked):
    sources = [
        "[114%](calc:a/b-1) and [$60.9bn][b]",
        "[a]: {130,497}\n[b]: {60,922}",
        "[b]: {2.94}\n\n[$2.94][b]",
    ]
    cells = [{"cell_type": "markdown", "source": linked(source)} for source in sources]
    Path("memo.ipynb").write_text(json.dumps({"cells": cells}))
    verdict = await client.verify(Path("memo.ipynb"))
    assert verdict.ok and len(verdict) == 3


async def test_every_number_has_a_sign_and_a_calculation_opens_to_its_inputs(verify):
    text = (
        "Revenue was $[130.5]({130,497}) **billion**, against $60.9 billion, or 900% more. "
        "It may be [$200 billion](estimate:). Staff number 36,000.\n\n"
    )
    html = (await verify(text + memo("114%", "new/old-1")))._repr_html_()
    signs = [part.partition(">")[2].partition("<")[0] for part in html.split('<sup class="sign')[1:]]
    assert signs == ["✓1", "✓", "✗", "est.", "○", "ƒ2"]
    assert "new/old-1 = 114.2%" in html and "<b>old</b> = T, Revenue, 2024: $60,922 million" in html


async def test_a_calculation_gives_a_record_for_each_input(client, linked):
    records = await client.evidence_records(linked(memo("114%", "new/old-1")))
    assert [(r["quote"], r["claim"]) for r in records] == [
        ("$130,497", "It is 114%."),
        ("$60,922", "It is 114%."),
    ]


async def test_each_interface_can_be_strict(client, linked, command):
    text = linked("[$130.5 billion]({130,497}). It has 36,000 staff.")
    Path("memo.md").write_text(text)
    lax, strict = command("verify", "memo.md", "--json"), command("verify", "memo.md", "--strict")
    assert (lax.status, strict.status, lax.json["citations"][0]["stale"]) == (0, 1, None)
    assert lax.json["uncited"][0]["figure"] == "36,000"
    assert (await client.call("kit_verify", {"memo": text}))["ok"] is False
    assert (await client.call("kit_verify", {"memo": text, "strict": False}))["ok"] is True


@pytest.mark.slow
async def test_peoples_derivations_verify_and_planted_errors_do_not(client, shared, tmp_path):
    (tables := tmp_path / "tables").mkdir()
    (derivations, refused), (errors, passed) = await sweeps.tatqa(client, tables)
    assert derivations > 600 and len(refused) <= derivations / 100
    assert errors > 2000 and passed == []


@pytest.mark.slow
async def test_the_filings_own_sentences_raise_few_alarms(client, shared):
    documents = await sweeps.annual_reports(client, shared / "filings")
    counts = [await sweeps.false_alarms(client, document) for document in documents]
    sentences, alarms = sum(n for n, _ in counts), [alarm for _, found in counts for alarm in found.values()]
    assert sentences > 800 and len(alarms) < sentences / 100, alarms
