import json

import pytest

from kit.errors import InputError, NotFoundError
from tests.analysis.financials.company import MILLION, Books, millions

pytestmark = pytest.mark.anyio

BOOKS = Books()


async def test_rows_are_joined_across_filings_as_they_are_renamed_or_come_and_go(snapshot_of, verifies):
    later = (
        Books(selling="Overheads", split=2).report(2024).replace("Operating income", "Income from operations")
    )
    snapshot = await snapshot_of({**BOOKS.reports((2022, 4)), "later.htm": later})
    statement = await snapshot.statement("income")
    assert [period.name for period in statement.periods] == [f"FY{year}" for year in range(2020, 2025)]
    assert len(statement) == len(BOOKS.income(2024, 1, 4)) and all(f.value for row in statement for f in row)
    assert statement.row("Selling and administrative") is statement.row("overheads")
    operating = statement.row("operating_income")
    assert (operating.label, operating.other_labels) == ("Income from operations", ["Operating income"])
    assert operating.foots and not statement["revenue"].is_total
    revenue = statement.row("Revenue")
    assert revenue["FY2021"] is revenue[2021] is revenue[1] is revenue["2021-12-31"] is statement["FY2021"][0]
    assert statement.row("eps_diluted")[2020].value == BOOKS.eps(2020) / 2 and "2-for-1 split" in repr(
        statement
    )
    frame = statement.to_dataframe().set_index("name")
    assert frame.loc["revenue", "FY2024"] == BOOKS.revenue(2024) * MILLION
    assert json.loads(json.dumps(statement.to_json()))["rows"][0]["figures"][0]["period_name"] == "FY2020"
    await verifies([*revenue, *statement.row("eps_diluted")])
    with pytest.raises(NotFoundError, match="It has FY2020"):
        revenue["FY2001"]
    with pytest.raises(NotFoundError, match="Nearest"):
        statement.row("goodwill")


async def test_a_restated_column_comes_whole_from_the_later_filing(snapshot_of):
    recast = Books(sold=90)
    snapshot = await snapshot_of(BOOKS.reports((2023, 4), (2024, 3)) | recast.reports((2024, 4)))
    statement = await snapshot.statement("income")
    assert {source.path for figure in statement[2022] for source in figure.sources} == {"2024-q4.htm"}
    assert "FY2022 was restated in: Revenue" in repr(statement)
    discontinued = statement.row("Income from discontinued operations")
    assert discontinued[2021].value is None and "2023-q4.htm prints no such" in discontinued[2021].reason
    quarterly = await snapshot.statement("income", period="quarterly")
    assert "Q4 FY2024" not in millions(quarterly[0]) and "would mix two bases" in repr(quarterly)


async def test_quarters_are_worked_out_for_each_row_that_adds(snapshot_of):
    snapshot = await snapshot_of(BOOKS.reports(2024))
    income = await snapshot.statement("income", period="quarterly", periods=2)
    assert millions(income.row("revenue")) == {f"Q{q} FY2024": BOOKS.revenue(2024, q, q) for q in (3, 4)}
    for name in ("eps_diluted", "shares_diluted"):
        assert income.row(name)[0].value and "never subtracted" in income.row(name)["Q4 2024"].reason
    cash_flow = await snapshot.statement("cash_flow", period="quarterly", periods=4)
    assert list(millions(cash_flow.row("capex")).values()) == [-31, -33, -35, -37]
    for opening, change, closing in zip(cash_flow[-2], cash_flow[-3], cash_flow[-1], strict=True):
        assert opening.value + change.value == closing.value
    one_year = await snapshot.statement("income", period="FY2023")
    assert millions(one_year[0]) == {"FY2023": BOOKS.revenue(2023)}
    balance = await snapshot.statement("balance sheet", period="quarterly")
    assert balance.row("cash")[balance.periods[-1]] is balance.row("cash")["FY2024"]
    assert balance.row("cash")["FY2024"].value / MILLION == BOOKS.cash(2024, 4) and len(balance.periods) == 5


async def test_a_cost_that_one_filing_prints_in_brackets_is_still_subtracted_rightly(snapshot_of):
    third = BOOKS.report(2024, 3)
    for amount in (53, 159):
        third = third.replace(f"<td>{amount}</td>", f"<td>({amount})</td>")
    snapshot = await snapshot_of({"q.htm": third, **BOOKS.reports((2024, 4))})
    statement = await snapshot.statement("income", period="quarterly")
    assert statement.row("Income taxes")["Q4 2024"].value == 53 * MILLION


async def test_a_total_that_does_not_add_up_says_so(snapshot_of):
    wrong = BOOKS.report(2024).replace("<td>312</td>", "<td>352</td>", 1)
    statement = await (await snapshot_of({"k.htm": wrong})).statement("balance")
    assert statement.row("current_assets").foots is False and statement.row("total_assets").foots
    assert "does not add up for the period to 2024-12-31 in k.htm: it is 40,000,000 less" in repr(statement)
    assert sum("does not add up" in note for note in statement.remarks) == 1


async def test_bad_choices_and_absent_statements_are_explained(snapshot_of):
    snapshot = await snapshot_of({"release.htm": BOOKS.release(2024)})
    for kind, options in [("equity", {}), ("income", {"period": "weekly"}), ("income", {"periods": 0})]:
        with pytest.raises(InputError):
            await snapshot.statement(kind, **options)
    with pytest.raises(NotFoundError, match="No balance sheet was found"):
        await snapshot.statement("balance")


def test_the_command_shows_a_statement(command):
    shown = command("statement", "ACME", "cash_flow", "--periods", "2", "--server", "demo", "--json").json
    assert [period["name"] for period in shown["periods"]] == ["FY2024", "FY2025"]
    assert next(row for row in shown["rows"] if row["name"] == "capex")["figures"][1]["value"] < 0
