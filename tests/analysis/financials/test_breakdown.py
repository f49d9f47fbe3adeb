import json
import random
from types import SimpleNamespace

import pytest

from kit.analysis.financials.member_labels import labels_of
from kit.errors import InputError, NotFoundError
from tests.analysis.financials.dimensions import Tagged
from tests.files import write_files

pytestmark = pytest.mark.anyio


@pytest.fixture
def pinned(client, tmp_path):
    async def add(*filings, ticker="T"):
        files = {f"{filing.spans[0][1]}.htm": filing.html() for filing in filings}
        await client.evidence.add(ticker, write_files(tmp_path / ticker, files))
        return await client.evidence.snapshot(ticker)

    return add


def millions(figures):
    return {figure.label: figure.value / 10**6 for figure in figures}


async def test_the_demo_by_segment(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    found = await snapshot.breakdown("revenue", by="segment")
    assert millions(found) == {"Data Center": 3010, "Industrial": 1110}
    assert (found.total.value, found.difference.value) == (4_120_000_000, 0)
    assert found.to_dataframe()["share"].sum() == pytest.approx(1)
    assert (await demo.verify("\n\n".join(f.markdown for f in [*found, found.difference]))).ok
    restated = await snapshot.breakdown("revenue", period="FY2024")
    assert millions(restated) == {"Data Center": 1890, "Industrial": 996}
    assert millions(await snapshot.breakdown("Revenues")) == millions(found)


async def test_what_cannot_be_broken_down_says_why(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    with pytest.raises(NotFoundError, match=r"no XBRL tags that give revenue by geography.*by segment"):
        await snapshot.breakdown("revenue", by="geography")
    with pytest.raises(NotFoundError, match="No file reports"):
        await snapshot.breakdown("revenue", period="FY2015")
    for metric, by, message in [
        ("revenue", "colour", "segment"),
        ("gross_margin", "segment", "Break down gross_profit and revenue"),
        ("eps_diluted", "segment", "not a sum"),
    ]:
        with pytest.raises(InputError, match=message):
            await snapshot.breakdown(metric, by=by)


async def test_a_subtotal_is_set_apart_from_its_parts(pinned):
    parts = {"Servers": (700, 500), "Chips": (450, 320), "Cables": (250, 180), "Games": (300, 290)}
    found = await (await pinned(Tagged((1000, 790)).parts("product", **parts))).breakdown(
        "revenue", "product"
    )
    assert millions(found) == {"Chips": 450, "Cables": 250, "Games": 300}
    assert found["servers"].value == 700_000_000
    assert list(found.to_dataframe()["group"].fillna("")) == ["Servers", "Servers", ""]


async def test_a_part_that_equals_two_others_by_chance_stays(pinned):
    filing = Tagged((600, 60)).parts("segment", A=(300, 30), B=(200, 20), C=(100, 10))
    assert millions(await (await pinned(filing)).breakdown("revenue")) == {"A": 300, "B": 200, "C": 100}


async def test_a_country_inside_a_region_is_left_out(pinned):
    filing = Tagged((1000, 900)).parts("place", Americas=(600, 550), US=(520, 480), Europe=(400, 350))
    found = await (await pinned(filing)).breakdown("revenue", "geography")
    assert millions(found) == {"Americas": 600, "Europe": 400}
    assert "overlap the others: US" in str(found)


async def test_members_that_overlap_in_an_unknown_way_are_refused(pinned):
    filing = Tagged((1000, 900)).parts("place", Americas=(600, 550), US=(520, 480), Europe=(310, 250))
    with pytest.raises(NotFoundError, match="overlap"):
        await (await pinned(filing)).breakdown("revenue", "geography")


async def test_of_two_cuts_on_one_axis_the_finer_is_taken(pinned):
    filing = Tagged((1000, 900)).parts("product", Goods=(640, 600), Services=(360, 300))
    filing.parts("product", Online=(510, 470), Stores=(215, 200), Cloud=(275, 230))
    found = await (await pinned(filing)).breakdown("revenue", "product")
    assert millions(found) == {"Online": 510, "Stores": 215, "Cloud": 275}


async def test_eliminations_close_the_gap_and_members_may_be_columns(pinned):
    filing = Tagged((1000, 900))
    cells = [filing.tag(n, segment=s, item="OperatingSegments") for s, n in (("S1", 700), ("S2", 380))]
    cells.append(filing.tag(-80, item="IntersegmentElimination"))
    filing.table("|".join(["Revenue", *cells]), head="|Air (1)|Sea|Eliminations")
    found = await (await pinned(filing)).breakdown("revenue")
    assert millions(found) == {"Air": 700, "Sea": 380, "Eliminations": -80}
    assert "(80)" in str(found)


async def test_a_difference_is_shown_and_members_may_be_sections(pinned):
    filing = Tagged((1000, 900))
    filing.table(
        "Air:||",
        filing.row("Operating income", (450, 400), "OperatingIncomeLoss", segment="S1"),
        "Sea:||",
        filing.row("Operating income", (190, 170), "OperatingIncomeLoss", segment="S2"),
        "Rail:||",
        filing.row("Operating loss", (-20, -10), "OperatingIncomeLoss", segment="S3"),
    )
    found = await (await pinned(filing)).breakdown("operating_income")
    assert millions(found) == {"Air": 450, "Sea": 190, "Rail": -20}
    assert found.difference.value == -120_000_000
    assert "(120)" in str(found)


async def test_a_segment_that_is_tagged_in_two_ways_counts_once(pinned):
    filing = Tagged((1000, 900))
    rows = [
        filing.row(name, amounts, segment=name, **more)
        for more in ({}, {"item": "OperatingSegments"})
        for name, amounts in (("Air", (310, 280)), ("Sea", (170, 150)))
    ]
    found = await (await pinned(filing.table(*rows))).breakdown("revenue")
    assert (len(found), found.difference.value) == (2, 520_000_000)


async def test_products_within_segments(pinned):
    filing = Tagged((1000, 900)).parts("segment", Apps=(930, 850), Labs=(70, 50))
    filing.table(
        filing.row("Ads", (890, 820), product="Ads", segment="Apps"),
        filing.row("Fees", (40, 30), product="Fees", segment="Apps"),
    )
    found = await (await pinned(filing)).breakdown("revenue", "product")
    assert millions(found) == {"Ads": 890, "Fees": 40, "Labs": 70}


async def test_a_fourth_quarter_is_worked_out_unless_segments_were_recast(client, pinned):
    nine_months = Tagged((700, 600), end="09-30").parts("segment", A=(400, 350), B=(300, 250))
    year = Tagged((1000, 900)).parts("segment", A=(590, 520), B=(410, 380))
    found = await (await pinned(nine_months, year)).breakdown("revenue", period="Q4 FY2024")
    assert millions(found) == {"A": 190, "B": 110}
    assert (await client.verify(found["A"].markdown)).ok

    before = Tagged((900, 800), 2023).parts("segment", A=(480, 400), B=(420, 400))
    with pytest.raises(NotFoundError, match="do not cut it alike"):
        await (await pinned(before, nine_months, year, ticker="U")).breakdown("revenue", period="Q4 FY2024")


@pytest.mark.parametrize("seed", range(5))
async def test_nothing_is_counted_twice_however_the_parts_nest(pinned, seed):
    choose, leaves = random.Random(seed), {}

    def rows_of(name, depth):
        if depth == 2 or (depth and choose.random() < 0.4):
            leaves[name] = (choose.randint(50, 9000), choose.randint(50, 9000))
            return leaves[name], [(name, leaves[name])]
        parts = [rows_of(name + letter, depth + 1) for letter in "abcd"[: choose.randint(2, 4)]]
        total = tuple(map(sum, zip(*(amounts for amounts, _ in parts), strict=True)))
        rows, own = [row for _, inner in parts for row in inner], [(name, total)] if depth else []
        return total, [*own, *rows] if seed % 2 else [*rows, *own]

    total, rows = rows_of("P", 0)
    found = await (await pinned(Tagged(total).parts("product", **dict(rows)))).breakdown("revenue", "product")
    assert millions(found) == {name: amounts[0] for name, amounts in leaves.items()}


def test_the_verb(command):
    ran = command("breakdown", "ACME", "revenue", "FY2025", "--server", "demo", "--json")
    assert ran.status == 0
    assert [figure["label"] for figure in json.loads(ran.out)["figures"]] == ["Data Center", "Industrial"]


@pytest.mark.slow
@pytest.mark.parametrize("ticker", ["AAPL", "AMZN", "BA", "CRM", "JNJ", "KO", "META", "NVDA", "TSLA"])
async def test_real_revenue_is_cut_without_overlap(client, shared, ticker):
    await client.evidence.add(ticker, shared / "filings" / ticker)
    snapshot = await client.evidence.snapshot(ticker)
    for by in ("geography", "product") if ticker == "CRM" else ("segment", "geography", "product"):
        found = await snapshot.breakdown("revenue", by=by)
        assert len({figure.label for figure in found}) == len(found) > 1
        assert abs(found.difference) < found.total / 100


def test_a_member_that_no_table_names_keeps_every_letter_of_its_name():
    names = ["t:ClassASegmentMember", "t:ClassBSegmentMember", "t:EMEA27RegionMember", "us-gaap:NonUsMember"]
    facts = [SimpleNamespace(dimensions={"t:SegmentAxis": name}) for name in names]
    assert labels_of(facts, "segment", {}) == ["Class A", "Class B", "EMEA 27 Region", "Non-US"]
