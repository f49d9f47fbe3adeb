import json
from datetime import date
from decimal import Decimal

import pytest

import kit
from kit.analysis.filings.periods import asked_for
from kit.analysis.filings.spans import Span
from kit.analysis.financials.filed import needed_files
from kit.analysis.financials.history import FinancialHistory
from kit.errors import InputError, NotFoundError
from kit.store.file import File
from tests.analysis.figures.samples import context, filing, number
from tests.analysis.financials.company import MILLION, Books, millions
from tests.analysis.financials.printing import listed
from tests.plain_server import PlainServer

pytestmark = pytest.mark.anyio

PURE = '<xbrli:unit id="pure"><xbrli:measure>xbrli:pure</xbrli:measure></xbrli:unit>'
BOOKS, RECAST = Books(), Books(sold=90)


@pytest.fixture
def history_of(client):
    def make(*groups):
        inventory = listed(client.store, {path: text for group in groups for path, text in group.items()})
        return FinancialHistory(client.store, inventory, inventory.files)

    return make


def quarters(books, *years):
    return {f"Q{q} FY{year}": books.revenue(year, q, q) for year in years for q in (1, 2, 3, 4)}


async def test_periods_have_the_company_s_own_names(snapshot_of, verifies):
    books = Books(last_month=6)
    snapshot = await snapshot_of(books.reports(2024, (2025, 1), (2025, 2)))
    trailing = books.revenue(2024, 3, 4) + books.revenue(2025, 1, 2)
    figures = []
    for names, expected, start, end in [
        (
            (None, "FY2024", "2024", 2024, "fy24", "2024-06-30"),
            books.revenue(2024),
            "2023-07-01",
            "2024-06-30",
        ),
        (
            ("Q2 FY2025", "Q2 2025", "2q25", date(2024, 12, 31)),
            books.revenue(2025, 2, 2),
            "2024-10-01",
            "2024-12-31",
        ),
        (("Q4 FY2024", "2024Q4"), books.revenue(2024, 4, 4), "2024-04-01", "2024-06-30"),
        (("H2 2024",), books.revenue(2024, 3, 4), "2024-01-01", "2024-06-30"),
        (("9M 2024",), books.revenue(2024, 1, 3), "2023-07-01", "2024-03-31"),
        (("TTM", "ltm", "TTM Q2 FY2025"), trailing, "2024-01-01", "2024-12-31"),
    ]:
        for name in names:
            figure = await snapshot.figure("revenue", name)
            assert (figure.value / MILLION, figure.period_start, figure.period_end) == (
                expected,
                start,
                end,
            ), name
        figures.append(figure)
    for name, place in [
        (None, (2024, 4)),
        ("Q1 FY2025", (2025, 1)),
        ("TTM", (2025, 2)),
        ("Q4 2023", (2023, 4)),
    ]:
        cash = await snapshot.figure("cash", name)
        assert (cash.value / MILLION, cash.period_start) == (books.cash(*place), None)
    free_cash = await snapshot.figure("free_cash_flow", "Q3 FY2024")
    assert free_cash.value / MILLION == books.profit(2024, 3, 3) + 71 - 35 and len(free_cash.sources) == 4
    await verifies([free_cash, *figures])


async def test_what_cannot_be_given_says_why(snapshot_of):
    snapshot = await snapshot_of(BOOKS.reports((2024, 4)))
    for metric, period, reason in [
        ("revenue", "FY2010", "No file reports FY2010"),
        ("revenue", "Q4 FY2024", "or the periods that would give it"),
        ("buybacks", None, "2024-q4.htm: The cash flow statement has no line"),
        ("revnue", None, "Nearest: revenue"),
        ("Revenues", None, "ask for revenue"),
    ]:
        with pytest.raises(NotFoundError, match=reason):
            await snapshot.figure(metric, period)
    for period in ("Q5 2024", "Q2", "2023 2024", "soon", "2024-02-31", 24):
        with pytest.raises(InputError, match="is not a period"):
            await snapshot.figure("revenue", period)
    with pytest.raises(InputError, match="annual, quarterly or ttm"):
        await snapshot.series("revenue", period="weekly")
    with pytest.raises(NotFoundError, match="no quarterly series"):
        await snapshot.series("revenue", period="quarterly")


async def test_quarters_and_trailing_years_are_worked_out(history_of):
    history = history_of(BOOKS.reports(2023, 2024))
    series = history.series("revenue", "quarterly")
    assert millions(series) == quarters(BOOKS, 2022, 2023, 2024) and not series.remarks
    assert [figure.period_name for figure in series if figure.formula] == [
        "Q4 FY2022",
        "Q4 FY2023",
        "Q4 FY2024",
    ]
    assert list(millions(history.series("capex", "quarterly")).values()) == [31, 33, 35, 37] * 3
    each = [figure.value for figure in series]
    assert [figure.value for figure in history.series("revenue", "ttm")][1:] == [
        sum(each[n : n + 4]) for n in range(9)
    ]


@pytest.mark.parametrize(
    ("first_recast", "with_next_year"),
    [(2, False), (4, False), pytest.param(4, True, marks=pytest.mark.slow)],
)
async def test_no_quarter_mixes_the_bases_of_a_recast(history_of, first_recast, with_next_year):
    old, new = [(2024, q) for q in range(1, first_recast)], [(2024, q) for q in range(first_recast, 5)]
    history = history_of(BOOKS.reports(2023, *old), RECAST.reports(*new, *[2025] * with_next_year))
    series = history.series("revenue", "quarterly")
    before, after = quarters(BOOKS, *range(2022, 2026)), quarters(RECAST, *range(2022, 2026))
    found = millions(series)
    assert all(value in (before[name], after[name]) for name, value in found.items())
    if first_recast == 4 and not with_next_year:
        assert "would mix two bases: 2024-q4.htm restates" in history.figure("revenue", "Q4 2024").reason
        assert "Q4 FY2024 of revenue would mix two bases" in repr(series)
    else:
        assert [found[f"Q{q} FY2024"] for q in (3, 4)] == [after["Q3 FY2024"], after["Q4 FY2024"]]
    for figure in history.series("revenue", "ttm")[1:]:
        end = date.fromisoformat(figure.period_end)
        quarter = end.month // 3
        sums = [
            b.revenue(end.year, 1, quarter) + b.revenue(end.year - 1, quarter + 1) for b in (BOOKS, RECAST)
        ]
        assert figure.value / MILLION in sums
    # A recast leaves the bottom line as it was.
    assert history.figure("net_income", "Q4 2024").value / MILLION == BOOKS.profit(2024, 4, 4)


async def test_a_recast_is_seen_without_any_repeated_period(history_of):
    history = history_of(BOOKS.reports((2024, 3)), RECAST.reports((2024, 4)))
    assert "2024-q4.htm has discontinued operations" in history.figure("revenue", "Q4 2024").reason


async def test_a_restatement_is_applied_and_named_and_the_original_is_kept(history_of):
    history = history_of(BOOKS.reports((2023, 4)), RECAST.reports((2024, 4)))
    series = history.series("revenue")
    assert list(millions(series).values()) == [BOOKS.revenue(2021), *map(RECAST.revenue, (2022, 2023, 2024))]
    assert millions(series.restated)["FY2023"] == RECAST.revenue(2023)
    assert "FY2023 was restated: 2023-q4.htm had" in repr(series) and "up to 2021-12-31 predate" in repr(
        series
    )
    reports = history.timeline(history.metric("revenue")).reports_of(Span("2023-01-01", "2023-12-31"))
    assert [one.value / MILLION for one in reports] == [BOOKS.revenue(2023), RECAST.revenue(2023)]


async def test_a_formula_s_inputs_share_a_basis(history_of):
    later = RECAST.report(2024).replace("Operating income", "Segment result")
    margin = history_of(BOOKS.reports((2023, 4)), {"later.htm": later}).figure("operating_margin", 2023)
    assert {source.path for source in margin.sources} == {"2023-q4.htm"} and margin.notes


async def test_a_series_that_stops_early_says_why(history_of):
    later = BOOKS.report(2026).replace("Depreciation and amortization", "Other items")
    history = history_of(BOOKS.reports((2022, 4)), {"later.htm": later})
    series = history.series("depreciation_and_amortization")
    assert [figure.period_name for figure in series.missing] == ["FY2024", "FY2025", "FY2026"]
    assert "later.htm: The cash flow statement has no line" in repr(series)
    assert "No file has the periods that end between 2022-12-31 and 2024-12-31" in repr(series)
    assert (
        "last reported for the period to 2022-12-31" in history.figure("depreciation_and_amortization").reason
    )


async def test_currencies_are_never_mixed(history_of):
    euros = Books(currency="euros")
    history = history_of(BOOKS.reports((2023, 4), (2024, 3)), euros.reports((2024, 4)))
    assert "2024-q4.htm is in EUR" in history.figure("revenue", "Q4 2024").reason
    series = history.series("revenue")
    assert (len(series), series.unit) == (3, "EUR") and "reported only in USD" in repr(series)


async def test_a_changed_year_end_is_named_and_not_subtracted_across(history_of):
    june = Books(last_month=6)
    history = history_of(june.reports((2022, 3), (2022, 4)), BOOKS.reports((2025, 4)))
    series = history.series("revenue")
    assert list(millions(series)) == [f"FY{year}" for year in range(2020, 2026)]
    assert "year's end changed between 2022-06-30 and 2023-12-31" in repr(series)
    assert history.figure("revenue", "Q4 2022").period_end == "2022-06-30"
    assert history.figure("revenue", "Q4 2023").value is None


@pytest.mark.parametrize(
    ("ratio", "name"),
    [(10, "10-for-1 split"), (Decimal("1.5"), "3-for-2 split"), (Decimal("0.125"), "1-for-8 reverse")],
)
async def test_a_split_is_applied_to_every_earlier_period(history_of, ratio, name):
    after = Books(split=ratio)
    history = history_of(BOOKS.reports((2023, 2), (2023, 4), (2024, 1)), after.reports((2024, 2), (2024, 4)))
    for period in ("annual", "quarterly"):
        for shares, eps in zip(
            *(history.series(m, period) for m in ("shares_diluted", "eps_diluted")), strict=True
        ):
            year, quarter = int(shares.period_end[:4]), int(shares.period_end[5:7]) // 3
            assert shares.value / MILLION == after.shares(year)
            exact = Decimal(
                BOOKS.profit(year, quarter if period == "quarterly" else 1, quarter)
            ) / after.shares(year)
            assert abs(eps.value - exact) <= Decimal("0.005") / min(ratio, 1)
    series = history.series("eps_diluted")
    assert f"FY2021: Adjusted for the {name}" in repr(series) and not series.restated


async def test_a_share_count_that_jumps_between_unlinked_files_is_pointed_out(history_of):
    history = history_of(BOOKS.reports((2021, 4)), Books(split=4).reports((2025, 4)))
    assert "If that is a split" in repr(history.series("eps_diluted"))


async def test_a_tagged_split_links_files_that_share_no_period(history_of):
    ratio = number("4", unit="pure", name="us-gaap:StockholdersEquityNoteStockSplitConversionRatio1")
    header = context("c", "2025-03-01", "2025-03-01") + PURE
    tagged = f'<div style="display:none"><ix:header>{header}</ix:header></div><p>{ratio}-for-1</p></body>'
    later = Books(split=4).report(2025, 1).replace("</body>", tagged)
    eps = history_of(BOOKS.reports((2024, 4)), {"later.htm": later}).figure("eps_diluted")
    assert eps.value == BOOKS.eps(2024) / 4 and "4-for-1 split" in eps.notes[0]


async def test_a_change_is_seen_in_what_a_year_to_date_implies(history_of):
    history = history_of(BOOKS.reports((2023, 3)), Books(sold=-40).reports((2024, 2), (2024, 4)))
    assert "would mix two bases" in history.figure("revenue", "Q4 2023").reason


async def test_a_fourth_quarter_per_share_comes_only_from_a_release(history_of):
    reports = BOOKS.reports(2024, (2025, 1))
    history = history_of(reports)
    for metric, period in [("eps_diluted", "Q4 2024"), ("shares_diluted", "Q4 2024"), ("eps_diluted", "TTM")]:
        assert "never subtracted" in history.figure(metric, period).reason
    history = history_of(reports, {"release.htm": BOOKS.release(2024)})
    eps = history.figure("eps_diluted", "Q4 2024")
    assert (eps.value, eps.sources[0].path) == (BOOKS.eps(2024, 4, 4), "release.htm")
    trailing = history.figure("eps_diluted", "TTM")
    assert trailing.value == sum(BOOKS.eps(2024, q, q) for q in (2, 3, 4)) + BOOKS.eps(2025, 1, 1)


async def test_a_report_outranks_a_release(history_of):
    preliminary = {"release.htm": Books(sold=-5).release(2024)}
    history = history_of(BOOKS.reports(2024), preliminary)
    assert history.figure("revenue").value / MILLION == BOOKS.revenue(2024)
    assert history.figure("revenue", "Q4 2024").value / MILLION == BOOKS.revenue(2024, 4, 4)
    early = history_of(BOOKS.reports((2023, 4)), preliminary).figure("revenue")
    assert (early.period_name, early.notes) == ("FY2024", ["release.htm is a release."])


def tagged_year(year, amounts, **cover):
    contexts = "".join(context(f"y{y}", f"{y}-01-01", f"{y}-12-31") for y in (year, year - 1))
    body = " and ".join(
        number(str(value), f'decimals="{places}"', f"y{y}", name=name) for name, y, value, places in amounts
    )
    return filing(body, contexts, **{"period_end": f"{year}-12-31", **cover})


async def test_a_proxy_or_a_rounded_repeat_replaces_nothing(snapshot_of):
    name = "us-gaap:NetIncomeLoss"
    snapshot = await snapshot_of(
        {
            "a.htm": tagged_year(2023, [(name, 2023, 1249, 0)]),
            "b.htm": tagged_year(2024, [(name, 2023, 1200, -2), (name, 2024, 1300, 0)]),
            "proxy.htm": tagged_year(2024, [(name, 2024, 7, 0)], form="DEF 14A", period_end="2025-05-01"),
        }
    )
    for asked in ("net_income", "NetIncomeLoss"):
        series = await snapshot.series(asked)
        assert [figure.value for figure in series] == [1249, 1300] and not series.restated
    assert "proxy.htm gives 7 for 2024-12-31, but b.htm outranks it" in repr(series)


async def test_a_standard_name_follows_a_renamed_concept_and_a_concept_says_where_it_ends(snapshot_of):
    old, new = "us-gaap:SalesRevenueNet", "us-gaap:Revenues"
    snapshot = await snapshot_of(
        {
            "a.htm": tagged_year(2023, [(old, 2022, 410, 0), (old, 2023, 520, 0)]),
            "b.htm": tagged_year(2024, [(new, 2023, 520, 0), (new, 2024, 630, 0)]),
        }
    )
    assert [figure.value for figure in await snapshot.series("revenue")] == [410, 520, 630]
    assert (await snapshot.figure("SalesRevenueNet", 2022)).value == 410
    stopped, late = await snapshot.series("SalesRevenueNet"), await snapshot.series("Revenues")
    assert isinstance(late, kit.Series) and isinstance(late[0], kit.Fact) and len(late) == 2
    assert f"the later b.htm does not tag {old} in this way. b.htm has the same value as {new}" in repr(
        stopped
    )
    assert f"the earlier a.htm does not tag {new}" in repr(late)


async def test_a_concept_that_is_now_tagged_by_class_says_so(snapshot_of):
    by_class = filing(number("9"), context("c", "2024-01-01", "2024-12-31", "x:ClassAMember"))
    snapshot = await snapshot_of(
        {"a.htm": tagged_year(2021, [("us-gaap:Revenues", 2021, 5, 0)]), "b.htm": by_class}
    )
    assert "At 2024-12-31 it is tagged for x:ClassAMember" in repr(await snapshot.series("Revenues"))


def test_only_the_files_that_bear_on_a_period_are_needed():
    files = [
        File(path=f"{form} {year}", size=1, sha256="0" * 64, form=form, period_end=f"{year}-{day}")
        for year in range(2010, 2026)
        for form, day in [("10-K", "12-31"), ("10-Q", "06-30"), ("DEF 14A", "05-01")]
    ]
    needed = needed_files(files, asked_for(2015), interim=False, all_later=False)
    assert [file.path for file in needed] == [f"10-K {year}" for year in range(2013, 2019)]
    assert len(needed_files(files, asked_for("TTM"))) == 6 and len(needed_files(files)) == 32


async def test_another_server_gives_the_same_figures(monkeypatch):
    reports = {path: text.encode() for path, text in BOOKS.reports((2024, 3), (2024, 4)).items()}
    with PlainServer() as server:
        server.publish("T", {**reports, "data.csv": b"a,b\n1,2\n", "logo.png": b"x"})
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        async with kit.connect(server.url, token_env="PLAIN_TOKEN") as client:
            snapshot = await client.evidence.snapshot("T")
            assert (await snapshot.figure("revenue", "Q4 2024")).value / MILLION == BOOKS.revenue(2024, 4, 4)
        assert set(server.downloads) == set(reports)


def test_the_command_gives_a_figure_and_a_series(command):
    found = command("figure", "ACME", "revenue", "FY2024", "--server", "demo", "--json").json
    assert (found["value"], found["unit"], found["formula"]) == (2_886_000_000, "USD", None)
    assert (found["period_start"], found["period_end"]) == ("2024-01-01", "2024-12-31") and found["markdown"]
    for words in (["figure", "ACME", "revenue", "--series"], ["facts", "ACME", "revenue", "--series"]):
        assert command(*words, "--server", "demo", "--json").json["figures"][-2] == found
    assert command("figure", "ACME", "revenue", "FY2001", "--server", "demo").status == 1


@pytest.mark.slow
@pytest.mark.parametrize(("ticker", "cik"), [("NVDA", "0001045810"), ("AAPL", "0000320193")])
async def test_worked_out_periods_agree_with_companyfacts(shared, client, ticker, cik):
    await client.evidence.add(ticker, shared / "filings" / ticker)
    snapshot = await client.evidence.snapshot(ticker)
    history = FinancialHistory(client.store, snapshot._inventory, snapshot.files)
    listing = json.loads((shared / f"edgar/data.sec.gov/api/xbrl/companyfacts/CIK{cik}.json").read_bytes())
    checked = 0
    for metric, concept in {
        "gross_profit": "GrossProfit",
        "operating_income": "OperatingIncomeLoss",
        "net_income": "NetIncomeLoss",
        "income_tax": "IncomeTaxExpenseBenefit",
        "operating_cash_flow": "NetCashProvidedByUsedInOperatingActivities",
        "buybacks": "PaymentsForRepurchaseOfCommonStock",
    }.items():
        # The running total since the first year, at the end of each period.
        totals = {}
        facts = [
            fact for fact in listing["facts"]["us-gaap"][concept]["units"]["USD"] if fact["start"] > "2020"
        ]
        for fact in sorted(facts, key=lambda fact: (fact["end"], fact["start"])):
            before = date.fromisoformat(fact["start"]).toordinal() - 1
            totals.setdefault(
                date.fromisoformat(fact["end"]).toordinal(), totals.setdefault(before, 0) + fact["val"]
            )
        for period in ("quarterly", "ttm"):
            for figure in history.series(metric, period):
                first, last = (
                    date.fromisoformat(day).toordinal() for day in (figure.period_start, figure.period_end)
                )
                if figure.formula:
                    # Each is rounded to a million.
                    assert abs(figure.value - (totals[last] - totals[first - 1])) <= MILLION, figure
                    checked += 1
    assert checked >= 12
