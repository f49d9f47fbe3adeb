import re
from pathlib import Path

import pytest

from kit.analysis.financials import vocabulary
from kit.errors import InputError, NotFoundError
from tests.analysis.figures.samples import context, filing, number
from tests.analysis.financials.printing import INCOME, YEARS, document, page
from tests.analysis.financials.typed import read
from tests.files import write_files

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "metrics.md").read_text(encoding="utf-8")
ROWS = """
Net sales | 931
Café costs | 503
Technology and content | 61
Marketing | 127 | us-gaap:MarketingExpense
Operating income | 240
"""
ADDED = """
[income.cafe_costs]
labels = ["Café costs"]
deducted = true

[Income.research_and_development]
labels = "Technology & Content"

[income.promotion]
concepts = ["us-gaap:MarketingExpense"]
deducted = true

[formulas]
cafe_share = "cafe_costs / revenue"
"""


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_a_store_adds_names_labels_and_formulas_however_saved(tmp_path, encoding, line_end):
    (tmp_path / "vocabulary.toml").write_bytes(ADDED.replace("\n", line_end).encode(encoding))
    statement, amounts, _ = read("income", ROWS, tmp_path)
    assert [row.name for row in statement.rows[1:3]] == ["cafe_costs", "research_and_development"]
    assert (amounts["cafe_costs"], amounts["promotion"], amounts["sales_and_marketing"]) == (503, 127, 127)
    assert vocabulary.load(tmp_path).resolve("Cafe share").kind == "ratio"
    assert vocabulary.load(tmp_path).digest != vocabulary.load().digest


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[income.a\n", "not valid TOML.*line 1"),
        ("[fuel]\nlabels = ['Fuel']", r"'fuel' is unknown. Start each entry with \[income.NAME\]"),
        (
            "[income.fuel]\nlables = ['Fuel']",
            r"\[income.fuel\] has the unknown key 'lables'. Nearest: labels",
        ),
        ("[income.fuel]\nlabels = [1]", "needs labels to be a list of texts"),
        ("[income.fuel]", "fits no row"),
        ("[income.fuel]\npatterns = ['(']", "no regular expression"),
        ("[income.fuel]\nlabels = 'Fuel'\nkind = 'money'", "Use one of flow"),
        ("[income.cash]\nlabels = 'Till'", r"is already \[balance.cash\]"),
        ("[balance.a]\nlabels = 'A'\nwithin = 'investing'", "cannot be within 'investing'"),
        ("[balance.a]\nincludes = 'revenue'", "unknown name 'revenue'"),
        ("[income.a]\nformula = 'revenue'", r"call it \[formulas.a\]"),
        ("[formulas]\na = 'revnue / 2'", "unknown name 'revnue'. Nearest: revenue"),
        ("[formulas]\na = 'revenue +'", "ends too soon"),
        ("[formulas]\na = '1 + 2'", "uses no metric"),
        ("[formulas]\na = 'b'\nb = 'a'", "need each other"),
        pytest.param("#" * 1_000_001, "is over 1,000,000 bytes", id="huge"),
    ],
)
def test_a_fault_names_the_file_and_the_remedy(tmp_path, text, said):
    (tmp_path / "vocabulary.toml").write_text(text)
    with pytest.raises(InputError, match=f"vocabulary.toml.*{said}"):
        vocabulary.load(tmp_path).resolve("revenue")


def test_names_are_found_as_people_type_them():
    names = vocabulary.load()
    typed = ["Net income", "net-income", "R&D", "FCF", "EBITDA", "PP&E", "D&A"]
    assert [names.find(text).name for text in typed] == [
        *("net_income", "net_income", "research_and_development", "free_cash_flow", "ebitda", "ppe"),
        "depreciation_and_amortization",
    ]
    assert [names.find(concept) for concept in ("Revenues", "us-gaap:Assets", "NetIncomeLoss")] == [None] * 3
    with pytest.raises(NotFoundError, match="Nearest: revenue"):
        names.resolve("revnue")


def test_the_manual_lists_every_name():
    listed = re.findall(r"`(\w+)`", (DOCS / "names.md").read_text(encoding="utf-8"))
    assert set(vocabulary.load().metrics) <= set(listed)


@pytest.mark.anyio
async def test_the_manuals_example_applies_as_soon_as_it_is_saved(client, tmp_path):
    rows = [row.replace("Selling and administrative", "Aircraft fuel") for row in INCOME]
    report = document(page("Consolidated Statements of Income", YEARS, *rows))
    await client.evidence.add("T", write_files(tmp_path / "evidence", {"2025-02-20.htm": report}))
    snapshot = await client.evidence.snapshot("T")
    assert (await snapshot.figure("revenue")).value == 9120e6
    (snapshot._store.home / "vocabulary.toml").write_text(re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1])
    share = await snapshot.figure("fuel_share")
    assert float(share.value) == pytest.approx(1911 / 9120)
    assert (await client.verify(share.markdown)).ok


@pytest.mark.anyio
async def test_what_the_face_omits_comes_from_a_tagged_note(client, tmp_path):
    tag = number("212", 'scale="6" decimals="-6"').replace("Revenues", "ResearchAndDevelopmentExpense")
    note = f"<p>Research cost ${tag} million.</p>"
    report = filing(
        page("Consolidated Statements of Income", YEARS, *INCOME) + note,
        context("c", "2024-01-01", "2024-12-31"),
    )
    await client.evidence.add("T", write_files(tmp_path / "evidence", {"2025-02-20.htm": report}))
    research = await (await client.evidence.snapshot("T")).figure("research_and_development")
    assert (research.value, research.sources[0].citation.quote) == (212e6, "212 million")
