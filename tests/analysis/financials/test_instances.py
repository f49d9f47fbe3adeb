import pytest

from kit.analysis.figures.facts import facts_in
from kit.documents.xbrl.linkbases import read_linkbases
from kit.store.store import Store
from tests.analysis.figures.samples import UNITS, context
from tests.analysis.financials.printing import figures_of, first_report, sums, values

LINES = {
    "Revenues": ("Sales", 9120),
    "CostOfRevenue": ("Cost of looms", 5017),
    "GrossProfit": ("Gross margin", 4103),
    "IncomeTaxExpenseBenefit": ("Tax", 838),
    "NetIncomeLoss": ("Earnings", 3265),
}
FISCAL_YEAR = "".join(
    f'<dei:Document{name} contextRef="c">{value}</dei:Document{name}>'
    for name, value in (("Type", "10-K"), ("PeriodEndDate", "2024-12-31"), ("FiscalYearFocus", 2024))
)
ARCS = (
    ("GrossProfit", "Revenues", 1),
    ("GrossProfit", "CostOfRevenue", -1),
    ("NetIncomeLoss", "GrossProfit", 1),
    ("NetIncomeLoss", "IncomeTaxExpenseBenefit", -1),
)


def instance(**changed):
    facts = (
        f'<us-gaap:{name} contextRef="c" unitRef="usd">{changed.get(name, value)}</us-gaap:{name}>'
        for name, (_, value) in reversed(LINES.items())
    )
    head = f'<link:schemaRef xlink:href="t-2024.xsd"/>{context("c", "2024-01-01", "2024-12-31")}{UNITS}'
    return f'<?xml version="1.0"?><xbrl>{head}{"".join(facts)}</xbrl>'


def linkbase(kind, body):
    names = ("IncomeStatementAbstract", *LINES)
    places = "".join(f'<loc xlink:label="{name}" xlink:href="g.xsd#us-gaap_{name}"/>' for name in names)
    return (
        '<linkbase xmlns="http://www.xbrl.org/2003/linkbase" xmlns:xlink="http://www.w3.org/1999/xlink">'
        f'<{kind}Link xlink:role="http://example.com/Income">{places}{"".join(body)}</{kind}Link></linkbase>'
    )


def arc(kind, parent, child, more=""):
    return f'<{kind}Arc xlink:from="{parent}" xlink:to="{child}" {more}/>'


def label_role(name):
    return "http://example.com/role/" + ("negatedLabel" if name == "CostOfRevenue" else "terseLabel")


LINKBASES = {
    "t-2024_pre.xml": linkbase(
        "presentation",
        (
            arc(
                "presentation",
                "IncomeStatementAbstract",
                name,
                f'order="{n}" preferredLabel="{label_role(name)}"',
            )
            for n, name in enumerate(LINES)
        ),
    ),
    "t-2024_cal.xml": linkbase(
        "calculation", (arc("calculation", a, b, f'weight="{w}"') for a, b, w in ARCS)
    ),
    "t-2024_lab.xml": linkbase(
        "label",
        (
            f'<label xlink:label="{label}" xlink:role="{label_role(name)}">{label}</label>'
            + arc("label", name, label)
            for name, (label, _) in LINES.items()
        ),
    ),
}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def income(store, files, **options):
    return first_report(store, files, **options).statements["income"]


def test_linkbases_give_the_order_the_labels_the_signs_and_the_sums(store):
    statement = income(store, {"t-2024.xml": instance(), **LINKBASES})
    assert sums(statement) == {
        "Gross margin": ["+Sales", "+Cost of looms"],
        "Earnings": ["+Gross margin", "-Tax"],
    }
    assert (values(statement, "Cost of looms"), statement.notes) == (["-5017"], [])


def test_a_sum_of_the_linkbase_is_checked(store):
    statement = income(store, {"t-2024.xml": instance(NetIncomeLoss=3300), **LINKBASES})
    assert (statement.rows[-1].foots, statement.rows[-1].differences) == (False, ["35"])


def test_standard_concepts_serve_until_the_linkbases_arrive(store):
    files = {"t-2024.xml": instance(), **LINKBASES}
    for statement in (income(store, {"t-2024.xml": instance()}), income(store, files, absent=LINKBASES)):
        assert sums(statement)["Gross profit"] == ["+Revenues", "-Cost of revenue"]
        assert "not as printed" in statement.notes[0]
    assert income(store, files).rows[0].label == "Sales"


def test_a_damaged_linkbase_is_named(store):
    statement = income(store, {"t-2024.xml": instance(), "t-2024_pre.xml": "<linkbase"})
    assert values(statement, "Revenues") == ["9120"]
    assert "linkbase is damaged" in statement.notes[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_number_is_cited_as_its_fact_is_without_the_text(store, encoding):
    source = instance(Revenues=" +9120.0\r\n").replace("<xbrl>", f"<xbrl><!-- é\r\n -->{FISCAL_YEAR}")
    report = first_report(store, {"t-2024.xml": source.encode(encoding), **LINKBASES})
    [revenue] = figures_of(report, "revenue")[0].sources
    citation = revenue.citation
    assert (report.file.fiscal_year, store.texts.in_memory(report.file)) == (2024, None)
    fact = next(f for f in facts_in(store, report.inventory, [report.file]) if f.concept.endswith("Revenues"))
    assert (citation.markdown, revenue.span) == (fact.citation.markdown, fact.span)


def test_only_the_wanted_networks_are_parsed():
    roles = "".join(
        f'<roleType roleURI="http://example.com/{role}"><definition>{title}</definition></roleType>'
        for role, title in (("Income", "1 - Statement"), ("Leases", "2 - Details"))
    )
    notes = '<presentationLink xlink:role="http://example.com/Leases"><broken></presentationLink>'
    empty = '<presentationLink xlink:role="http://example.com/Leases"/>'
    presentation = LINKBASES["t-2024_pre.xml"].replace(
        "<presentationLink", f"{notes}{empty}<presentationLink"
    )
    schema = f'<schema xmlns="http://www.xbrl.org/2003/linkbase">{roles}</schema>'
    found = read_linkbases([presentation.encode(), schema.encode()], lambda title: "Statement" in title)
    assert {role: len(found.presented(role)) for role in found.presentation} == {
        "http://example.com/Income": 6
    }
