"""Facts in instance files, and in filings of several documents."""

from collections import Counter

import pytest

from tests.files import write_files

pytestmark = pytest.mark.anyio


def definitions(year):
    period = f"<xbrli:startDate>{year}-01-01</xbrli:startDate><xbrli:endDate>{year}-12-31</xbrli:endDate>"
    return (
        f'<xbrli:context id="c-1"><xbrli:period>{period}</xbrli:period></xbrli:context>'
        '<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>'
    )


def page(body, namespace=""):
    return f'<html xmlns:co="http://example.com/{namespace}"><body>{body}</body></html>'


def main(year, namespace=""):
    cover = f'<ix:nonNumeric name="dei:DocumentType">10-K</ix:nonNumeric>{definitions(year)}'
    return page(f"<ix:header>{cover}</ix:header><p>See Exhibit 13.</p>", namespace)


def exhibit(millions, namespace=""):
    fact = f'<ix:nonFraction name="us-gaap:Revenues" contextRef="c-1" unitRef="usd" scale="6">{millions}'
    return page(f"<p>Revenue was ${fact}</ix:nonFraction> million.</p>", namespace)


@pytest.fixture
def snapshot_of(client, tmp_path):
    async def add(files):
        await client.evidence.add("T", write_files(tmp_path / "in", files))
        return await client.evidence.snapshot("T")

    return add


@pytest.mark.parametrize(
    "names",
    [
        [
            "10-K/2024-02-20.htm",
            "10-K/2024-02-20-ex13.htm",
            "10-K/2025-02-20.htm",
            "10-K/2025-02-20-ex13.htm",
        ],
        ["co-20231231.htm", "co-20231231_d2.htm", "co-20241231.htm", "co-20241231_d2.htm"],
        ["2023/main.htm", "2023/ex13.htm", "2024/main.htm", "2024/ex13.htm"],
    ],
)
async def test_an_exhibit_takes_its_periods_from_its_own_filing(snapshot_of, verifies, names):
    snapshot = await snapshot_of(
        dict(zip(names, [main(2023), exhibit(700), main(2024), exhibit(812)], strict=True))
    )
    series = await snapshot.series("Revenues")
    assert [(fact.period_end, fact.value) for fact in series] == [("2023-12-31", 7e8), ("2024-12-31", 812e6)]
    assert series.complete and series[1].path == names[3]
    await verifies(series)


@pytest.mark.parametrize(
    "files",
    [
        {"2024-02-20.htm": main(2023), "2025-02-20-ex13.htm": exhibit(812)},
        {"main.htm": main(2023, "20231231"), "ex13.htm": exhibit(812, "20241231")},
        {"a.htm": main(2023), "b.htm": main(2024), "ex13.htm": exhibit(812)},
    ],
)
async def test_another_filings_contexts_are_never_borrowed(snapshot_of, files):
    facts = await (await snapshot_of(files)).facts()
    assert not facts and "main document" in facts.skipped[0].reason


async def test_an_instance_file(snapshot_of, verifies):
    items = """
        <us-gaap:Revenues contextRef="c-1" decimals="-6"\n unitRef="usd"> 812000000 </us-gaap:Revenues>
        <!-- <us-gaap:Revenues contextRef="c-1" unitRef="usd">1</us-gaap:Revenues> -->
        <us-gaap:NetIncomeLoss unitRef='usd' contextRef='c-1'>-3.1E7</us-gaap:NetIncomeLoss>
        <us-gaap:Commitments contextRef="c-1" unitRef="usd" xsi:nil="true" />
        <us-gaap:Assets contextRef="c-1" unitRef="usd">lots</us-gaap:Assets>
        <dei:DocumentType contextRef="c-1">10-K</dei:DocumentType>
    """
    instance = f'<?xml version="1.0"?><xbrli:xbrl>{definitions(2024)}{items}</xbrli:xbrl>'
    facts = await (await snapshot_of({"co-20241231.xml": instance})).facts()
    assert [(fact.value, fact.period) for fact in facts] == [
        (812e6, "annual"),
        (-31e6, "annual"),
        (None, "annual"),
    ]
    assert [entry.concept for entry in facts.skipped] == ["us-gaap:Assets"]
    await verifies(facts)


@pytest.mark.slow
async def test_a_real_instance_has_the_facts_of_its_inline_filing(client, shared, verifies):
    await client.evidence.add("AAPL", *(shared / "xbrl/AAPL-10-Q-2025").glob("*htm*"))
    snapshot = await client.evidence.snapshot("AAPL")
    inline, instance = [await snapshot.facts(path=file.path) for file in snapshot]
    inline_keys, instance_keys = (
        Counter((f.concept, f.value, f.unit, f.when, str(f.dimensions)) for f in facts)
        for facts in (inline, instance)
    )
    assert inline_keys == instance_keys and len(instance) > 500 and instance.complete
    await verifies(instance)
