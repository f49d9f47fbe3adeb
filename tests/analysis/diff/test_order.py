"""A diff leads with what matters, under its headings, and filters by kind and subject."""

import json
import textwrap

import pytest

from kit.analysis.diff.kinds import kind_of_rewording
from kit.errors import InputError
from tests.analysis.memos import filings

pytestmark = pytest.mark.anyio

MILL = "We depend on one mill for all of our yarn."
FLOOD = "A flood could close the looms that we run."
TARIFF = "New tariffs raise the cost of imported wool."
DEBT = "Our debt limits what we can spend on looms."
MOVED = "Moving to another spinner would take us many months of trials."
OLD = {
    MILL: [
        "The mill supplied 60% of what we wove in the year.",
        "Its capacity was sufficient for the orders that we took, and it delivered them on time.",
        "Our contract with it was in force on March 31, 2024 and at the start of the year.",
        MOVED,
    ],
    FLOOD: ["The river rises in most springs, and our insurance covers a part of the damage."],
    DEBT: ["Our lenders must approve each purchase of machinery, and they can refuse for any reason."],
}
NEW = {
    MILL: [
        "The mill supplied 75% of what we wove in the year.",
        "Its capacity was not sufficient for the orders that we took, and it delivered them on time.",
        "Our contract with it was in force on March 31, 2025 and at the start of the year.",
    ],
    FLOOD: ["The river rises in most springs. And our insurance covers a part of the damage.", MOVED],
    TARIFF: ["Since June a tariff has applied to all fleece from abroad, and we cannot pass the tariff on."],
}
HEADINGS = {
    "bold": '<p><span style="font-weight:700">{}</span></p>',
    "class": '<p class="wide risk">{}</p>',
    "plain": "<p>{}</p>",
}


def report(risks, style):
    parts = [("Item 1. Business", "We weave cloth for tailors in many countries.")]
    parts += [("Item 1A. Risk Factors", ""), *((heading, " ".join(body)) for heading, body in risks.items())]
    parts += [("Item 2. Properties", "We own one weaving shed beside the river.")]
    if style == "text":
        return "\n".join(line for part in parts for text in part for line in textwrap.wrap(text, 70))
    heading = HEADINGS[style]
    return "<style>.b, p.risk { font-weight: bold }</style>" + "".join(
        heading.format(title) + f"<p>{body}</p>" for title, body in parts
    )


async def compared(client, folder, old, new, suffix, **options):
    paths = [folder / f"{name}.{suffix}" for name in ("old", "new")]
    for path, text in zip(paths, (old, new), strict=True):
        path.write_text(text, encoding="utf-8")
    await client.evidence.add("WOOL", *paths)
    return await (await client.evidence.snapshot("WOOL")).diff(*(path.name for path in paths), **options)


@pytest.fixture
async def diff(client, tmp_path):
    return await compared(client, tmp_path, report(OLD, "bold"), report(NEW, "bold"), "htm", section="1A")


@pytest.mark.parametrize("style", [*HEADINGS, "text"])
async def test_changes_come_in_order_under_their_headings(client, tmp_path, style):
    suffix = "txt" if style == "text" else "htm"
    diff = await compared(client, tmp_path, report(OLD, style), report(NEW, style), suffix, section="1A")
    found = [(row.kind, row.heading) for row in diff]
    assert sorted(found[:4]) == [("added", TARIFF)] * 2 + [("removed", DEBT)] * 2
    assert found[4:] == [("figures", MILL), ("wording", MILL), ("wording", FLOOD), ("dates", MILL)]
    assert [row.is_small for row in diff[5:]] == [False, True, True]
    assert diff.summary.startswith(f"1 new heading: “{TARIFF[:-1]}”. 1 dropped heading: “{DEBT[:-1]}”.")
    places = [
        str(diff).index(words) for words in (diff.summary, f"New: {TARIFF}", "{+75+}", "{+not+}", "2025")
    ]
    assert places == sorted(places)
    assert "spinner" not in str(diff)


async def test_filters_by_kind_and_subject(diff):
    assert [row.kind for row in diff.where(kind="figures, dates")] == ["figures", "dates"]
    assert len(diff.where(kind="reworded")) == len(diff.reworded) == 4
    assert {row.heading for row in diff.where(about=["tariff", "lender approval"])} == {TARIFF, DEBT}
    assert "only added, about tariffs: 2 added" in str(diff.where(kind="added", about="tariffs"))
    assert "give “tariff, fleece”" in str(diff.where(about="tariff on fleece"))
    assert len(diff.where("75%")) == len(diff.where(heading=FLOOD)) == 1
    with pytest.raises(InputError, match="'new' is no kind of change"):
        diff.where(kind="new")


async def test_the_main_changes_are_lines_that_verify(client, diff):
    lines = [row.line(40) for row in diff.main(3)]
    assert sorted(line.split()[0] for line in lines) == ["Added", "Changed", "Removed"]
    assert len(diff.main(50)) == 6
    assert (await client.verify("\n\n".join(row.line(40) for row in diff))).ok


async def test_marked_is_a_string_that_a_notebook_shows_marked(diff):
    marked = diff.where(kind="figures")[0].marked()
    assert "[-60-] {+75+}" in json.loads(json.dumps(marked))
    assert "<del>60</del> <ins>75</ins>" in marked._repr_html_()


async def test_a_new_heading_over_the_same_text_is_no_new_risk(client, tmp_path):
    renamed = {"High water may halt production." if k == FLOOD else k: body for k, body in OLD.items()}
    diff = await compared(client, tmp_path, report(OLD, "bold"), report(renamed, "bold"), "htm")
    assert [(row.change, row.old_text, row.section) for row in diff] == [
        ("reworded", FLOOD, "Part I, Item 1A")
    ]


async def test_a_long_title_in_wrapped_text_is_a_heading(client, tmp_path):
    title = "We Could Face Additional Taxes and Duties Wherever We Sell Cloth"
    old, new = (report({**OLD, title: body}, "text") for body in ([MOVED], [MOVED, *NEW[TARIFF]]))
    assert [row.heading for row in await compared(client, tmp_path, old, new, "txt")] == [title]


async def test_a_row_of_bare_figures_keeps_its_partner(client, tmp_path):
    diff = await compared(client, tmp_path, "Sales\n\n$9 - $10\n", "Sales\n\n$11 - $12\n", "txt")
    assert [row.kind for row in diff] == ["figures"]


async def test_a_heading_may_run_into_its_paragraph(client, tmp_path):
    old = f"We weave cloth.\n\nRaw Materials. {MILL}\n\nCompetition. Many weavers sell to the same tailors.\n"
    diff = await compared(client, tmp_path, old, old.replace("one mill", "two mills"), "txt")
    assert [row.heading for row in diff] == ["Raw Materials."]


@pytest.mark.parametrize(
    "lines",
    [
        "Revenue 10 12\nOverhead ratio NM NM 51 62",
        "Prices rose. For the rules, refer to Regulatory\nDevelopments in the Annual Report of Wool Co",
    ],
)
async def test_a_row_or_a_wrapped_line_is_no_heading(client, tmp_path, lines):
    old = f"Supply\n{MOVED}\n{lines}\n{MILL}\n"
    diff = await compared(client, tmp_path, old, old.replace("one mill", "two mills"), "txt")
    assert [row.heading for row in diff] == ["Supply"]


GUIDANCE = """Wool Co. Reports {0} Quarter 2025 Results

Wool Co. today announced results for the {0} quarter of 2025.

Outlook

(1) The tax rate is expected to be about {1}% for the year.
Amortization of intangibles $ 0.4{1} $ 1.89
Basic {2}Earnings per Share(2) $0.7{1} - $0.80 $2.6{1} - $2.69
Adjusted {2}Earnings per Share(2) $1.8{1} - $1.90 $7.4{1} - $7.49
Revenue $8.5{1} - $8.59
Billion
$34.{1} - $34.9
Billion
Cloth volume
Change on the year {1}.0% - 9.0% / 8.0%
Yarn volume
Change on the year {1}.5% - 9.5% / 8.5%
The guidance for {3} assumes no buyback.
"""


async def test_guidance_in_wrapped_text_keeps_its_rows_whole_and_leads_with_earnings(client, tmp_path):
    old = GUIDANCE.format("First", 1, "", "earnings per share")
    diff = await compared(
        client, tmp_path, old, GUIDANCE.format("Second", 2, "Diluted ", "EPS"), "txt", about="guidance"
    )
    assert [row.text.split()[0] for row in diff.where(kind="figures")] == [
        *("Basic", "Adjusted", "Revenue", "Amortization", "Cloth", "Yarn", "(1)")
    ]
    assert "$34.2" in diff[2].text and len(diff) == 8 and diff[-1].is_small
    assert (await client.verify("\n\n".join(row.line() for row in diff))).ok


async def test_what_a_quarterly_report_leaves_out_may_still_stand(client, tmp_path):
    diff = await compared(client, tmp_path, filings.report(2023), filings.report(2024, 1), "htm")
    assert "may still stand" in str(diff.removed) and diff.to_json()["notes"]


def release(quarter, revenue, expected):
    return (
        f"<p>Wool Co. Reports {quarter} Quarter 2025 Results</p>"
        f"<p>Wool Co. today announced results for the {quarter.lower()} quarter of 2025.</p>"
        f"<p>Financial Results</p><p>Revenue for the quarter was ${revenue} million, as weaving grew.</p>"
        f"<p>Outlook</p><p>Revenue for the next quarter should be ${expected} million, as weaving grows.</p>"
    )


def test_two_releases_compare_on_guidance_alone(command, tmp_path):
    (tmp_path / "q1.htm").write_text(release("First", 90, 95))
    (tmp_path / "q2.htm").write_text(release("Second", 95, 99))
    command("add", "WOOL", "q1.htm", "q2.htm")
    (change,) = command("diff", "WOOL", "--about", "guidance", "--kind", "figures", "--json").json["changes"]
    assert (change["heading"], "$95" in change["old_text"], "$99" in change["new_text"]) == (
        "Outlook",
        True,
        True,
    )


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("As of June 29, 2024, we had cash.", "As of June 28, 2025, we had cash.", "dates"),
        ("Sales rose in the first quarter of FY24.", "Sales rose in the second quarter of FY24.", "dates"),
        ("The notes mature in 2026.", "The notes mature in 2031.", "figures"),
        ("Sales were $5 million in 2024.", "Sales were $5 billion in 2025.", "figures"),
        ("Income\t(12)", "Income\t12", "figures"),
        ("Sales were $1,500 million.", "Sales came to $1.5 billion.", "wording"),
        ("See Note 6 for more.", "See Note 7 for more.", "wording"),
    ],
)
def test_kinds_of_rewording(old, new, kind):
    assert kind_of_rewording(old, new, {1}) == kind


@pytest.mark.slow
async def test_nvidias_new_export_rule_is_first_and_every_change_verifies(client, shared):
    await client.evidence.add("NVDA", shared / "filings/NVDA/10-K")
    diff = await (await client.evidence.snapshot("NVDA")).diff(section="1A")
    assert "AI Diffusion" in repr(diff)[:1500]
    assert "restrictions on the export" in diff[0].heading
    assert (await client.verify("\n\n".join(c.markdown for row in diff for c in (row.old, row.new) if c))).ok
