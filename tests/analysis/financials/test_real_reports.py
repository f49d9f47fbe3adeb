"""The statements of the shared filings, against their linkbases and their own arithmetic."""

import pytest

from kit.analysis.financials.reports import report_of
from kit.analysis.statements import MAIN_KINDS
from kit.documents.xbrl.linkbases import read_linkbases
from kit.store.store import Store
from tests.analysis.financials.printing import first_report, listed

# What each file prints, where that is not all three. Some keep their statements in an exhibit.
PRINTS = {
    **dict.fromkeys(("IBM/", "WFC-", "medicis", "buckle.htm", "no-body"), ()),
    # Its pages are images.
    "MCDONALDS_2022Q4": (),
    "buckle-exhibit": ("income", "balance"),
    **dict.fromkeys(("JOHNSON_JOHNSON", "PFIZER_2023Q2"), ("income",)),
}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def inferred_links(statement):
    """Each total's concept, with its rows' concepts and the weights of their tags' values."""

    def sign(row):
        return -1 if any(entry and entry.negated for entry in row.entries) else 1

    for row in statement.rows:
        if row.parent is not None and row.concept != (total := statement.rows[row.parent]).concept:
            yield total.concept, row.concept, row.weight * sign(row) * sign(total)


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("AAPL-10-Q-2025", ["aapl-20250329.htm"]),
        ("AEON-10-Q-2023", ["aeon-20230930x10q.htm"]),
        pytest.param(
            "MSFT-10-K-2015",
            ["msft-20150630.xml", "msft-20150731_pre.xml", "msft-20150731_lab.xml"],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_inferred_sums_agree_with_the_calculation_linkbase(store, shared, folder, names):
    folder = shared / "xbrl" / folder
    report = first_report(store, {name: (folder / name).read_bytes() for name in names})
    networks = read_linkbases([next(folder.glob("*_cal.xml")).read_bytes()]).calculation.values()
    stated = [{(total, a.child, a.weight) for total, arcs in net.items() for a in arcs} for net in networks]
    for kind in MAIN_KINDS:
        statement = report.statements[kind]
        inferred = set(inferred_links(statement))
        own = max(stated, key=lambda links: len(links & inferred))
        # A row of dashes has no sign to find, and no linkbase can add a flow to a balance.
        amounts = {row.concept for row in statement.rows if any(e and float(e.value) for e in row.entries)}
        balances = {row.concept for row in statement.rows if any(e and not e.span.start for e in row.entries)}
        compared = amounts - balances if kind == "cash_flow" else amounts
        ours, theirs = ({link for link in links if set(link[:2]) <= compared} for links in (inferred, own))
        assert ours == theirs
        assert len(ours) > 8


@pytest.mark.slow
def test_nearly_all_statements_are_found_and_nearly_all_totals_foot(store, shared):
    pages = [*shared.glob("filings/*/*/*.htm"), *shared.glob("xbrl/*/*.htm")]
    found, foots = {}, []
    for path in [*pages, *shared.glob("financebench/pdfs/*.pdf")]:
        # An 8-K that dates no column needs one of the company's reports beside it.
        beside = shared.glob("filings/JNJ/*/*") if "JOHNSON_2023_8K" in path.name else ()
        inventory = listed(store, {file.name: file.read_bytes() for file in (path, *beside)})
        statements = report_of(store, inventory, inventory.file(path.name)).statements
        expected = next((kinds for part, kinds in PRINTS.items() if part in path.as_posix()), MAIN_KINDS)
        found |= {(path.name, path.parts[-3], kind): kind in statements for kind in expected}
        foots += [row.foots for one in statements.values() for row in one.rows if row.foots is not None]
    print(f"{sum(found.values())} of {len(found)} statements; {sum(foots)} of {len(foots)} totals")
    assert sum(found.values()) >= 0.98 * len(found), [key for key in found if not found[key]]
    assert sum(foots) >= 0.99 * len(foots) > 900
