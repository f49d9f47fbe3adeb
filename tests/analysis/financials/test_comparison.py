import json

import pytest

from kit.errors import InputError, NotFoundError
from tests.analysis.financials.dimensions import Tagged
from tests.files import write_files

pytestmark = pytest.mark.anyio


async def test_rows_hold_figures_that_verify(demo):
    found = await demo.evidence.compare(["brvk", "ACME", "BRVK"], ["revenue", "gross_margin", "Assets"])
    assert [(row.ticker, row.period_end) for row in found] == [("BRVK", "2025-12-31"), ("ACME", "2025-12-31")]
    assert found["ACME"]["revenue"].value == 4_120_000_000
    assert found.complete
    assert (await demo.verify("\n\n".join(figure.markdown for row in found for figure in row))).ok
    frame = found.to_dataframe().set_index("ticker")
    assert frame.loc["BRVK", "gross_margin"] == pytest.approx(0.4)
    assert frame.loc["ACME", "Assets"] == 3_240_000_000


async def test_a_failure_costs_only_its_own_cells(demo):
    found = await demo.evidence.compare("ACME,NOPE,not one", "revenue,buybacks", "FY2024")
    assert found["ACME"]["revenue"].value == 2_886_000_000
    assert [entry.path for entry in found.skipped] == ["NOPE", "NOT ONE"]
    assert len(found.missing) == 5
    for shown in (str(found), found._repr_html_(), " ".join(found.to_dataframe()["notes"])):
        assert "no evidence for NOPE" in shown
        assert found["ACME"]["buybacks"].reason[:24] in shown
        assert "restated" in shown
    assert "(incomplete)" in str(found)


async def test_bad_requests_are_errors(demo):
    with pytest.raises(NotFoundError, match="NOPE"):
        await demo.evidence.compare(["NOPE"], ["revenue"])
    with pytest.raises(NotFoundError, match="no metric 'revnue'"):
        await demo.evidence.compare(["ACME"], ["revnue"])
    for arguments in ((["ACME"], []), ([], ["revenue"]), (["ACME"], ["revenue"], "soon")):
        with pytest.raises(InputError):
            await demo.evidence.compare(*arguments)


async def test_currencies_and_periods_are_never_mixed_silently(client, tmp_path):
    for ticker, filing in (("A", Tagged((1000, 900))), ("B", Tagged((800, 700), 2023, unit="eur"))):
        await client.evidence.add(ticker, write_files(tmp_path / ticker, {"10-K.htm": filing.html()}))
    found = await client.evidence.compare("A,B", ["revenue", "operating_margin"])
    for expected in ("USD 1,000", "EUR 800", "not converted", "from 2023-12-31 to 2024-12-31"):
        assert expected in str(found)
    assert list(found.to_dataframe()["currency"]) == ["USD", "EUR"]
    with pytest.raises(InputError, match="EUR and USD"):
        found.plot("revenue")
    assert [bar.get_width() for bar in found.plot("operating_margin").patches] == [0.5, 0.5]


def test_the_verb(command):
    ran = command("compare", "ACME,BRVK", "revenue", "FY2024", "--server", "demo", "--json")
    assert ran.status == 0
    values = [company["figures"]["revenue"]["value"] for company in json.loads(ran.out)["companies"]]
    assert values == [2_886_000_000, 5_230_000_000]
