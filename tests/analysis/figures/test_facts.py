import pytest

from kit.errors import NotFoundError
from tests.analysis.figures.samples import context, filing, number

pytestmark = pytest.mark.anyio


def report(figures, **cover):
    """Each figure is a start, an end and a value, and may have a member, a unit or more attributes."""
    contexts = body = ""
    for index, (start, end, value, *more) in enumerate(figures):
        given = more[0] if more else {}
        contexts += context(f"c{index}", start, end, given.get("member", ""))
        body += f"<p>{number(value, given.get('extra', ''), f'c{index}', given.get('unit', 'usd'))}</p>"
    return filing(body, contexts, **cover)


def values(series):
    return [fact.value for fact in series]


async def test_a_series_takes_the_restated_figure(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    series = await snapshot.series("revenues")
    assert {fact.period_end: fact.value for fact in series}["2024-12-31"] == 2_886_000_000
    assert [before.value for before in series.restated.values()] == [2_910_000_000]
    assert "2024-12-31 was restated" in repr(series)
    assert series.to_dataframe()["value"].dtype == "float64"
    assert [bar.get_height() for bar in series.plot().patches] == values(series)
    assert (await demo.verify(" ".join(fact.markdown for fact in series))).ok


async def test_a_series_never_mixes_periods_units_or_dimensions(snapshot_of):
    annual = [
        ("2022-01-30", "2023-01-28", "52"),
        ("2023-01-29", "2024-02-03", "53"),
        ("2023-01-29", "2024-02-03", "48", {"unit": "eur"}),
        ("2023-01-29", "2024-02-03", "20", {"member": "x:RetailSegmentMember"}),
    ]
    interim = [
        ("2024-02-04", "2024-05-25", "16"),
        ("2024-05-26", "2024-08-17", "12"),
        ("2024-02-04", "2024-08-17", "28"),
        ("2023-08-13", "2024-08-17", "99"),
    ]
    snapshot = await snapshot_of(
        {
            "k.htm": report(annual, period_end="2024-02-03"),
            "q.htm": report(interim, form="10-Q", period_end="2024-08-17"),
        }
    )
    assert values(await snapshot.series("us-gaap:Revenues")) == [52, 53]
    for choice, expected in [
        ({"period": "quarterly"}, [16, 12]),
        ({"period": "6 months"}, [28]),
        ({"period": "TTM"}, [99]),
        ({"unit": "eur"}, [48]),
        ({"dimensions": "Retail"}, [20]),
        ({"dimensions": {"Segment": "x:RetailSegmentMember"}}, [20]),
    ]:
        assert values(await snapshot.series("Revenues", **choice)) == expected


async def test_the_most_precise_repeat_of_the_latest_filing_wins(snapshot_of):
    year = "2024-01-01", "2024-12-31"
    rounded, precise = ({"extra": f'decimals="{places}"'} for places in (-2, 0))
    repeats = [(*year, "1200", rounded), (*year, "1234", precise), (*year, "1200", rounded)]
    snapshot = await snapshot_of({"a.htm": report(repeats, form="10-K/A"), "z.htm": report([(*year, "900")])})
    assert values(await snapshot.series("Revenues")) == [1234]


async def test_unread_files_and_formats_make_a_result_incomplete(snapshot_of):
    body = number("5") + " and " + number("V", 'format="ixt:roman"', name="x:Other")
    snapshot = await snapshot_of({"a.htm": filing(body), "b.htm": bytes(range(32)) * 9})
    facts = await snapshot.facts()
    assert [entry["path"] for entry in facts.to_json()["skipped"]] == ["a.htm", "b.htm"]
    assert "ixt:roman" in repr(facts)
    series = await snapshot.series("Revenues")
    assert not series.complete and "Not read: b.htm" in repr(series)
    with pytest.raises(NotFoundError, match=r"Nearest: us-gaap:Revenues.*Not read"):
        await snapshot.series("revenue growth")


async def test_every_fact_has_a_citation_that_verifies(document_of, verifies):
    hidden = number("3", name="x:Unseen") + number("0", 'id="h"', name="x:Linked")
    nil = number("", 'xsi:nil="true"')
    body = f'Loss of $({number("158")}) {nil} with <span style="-sec-ix-hidden:h">zero</span> shares'
    facts = (await document_of(filing(body, hidden=hidden))).facts
    assert [fact.hidden for fact in facts] == [True, False, False, True]
    assert [fact.citation.quote for fact in facts[1:3]] == ["zero", "(158)"]
    await verifies(facts)


async def test_a_damaged_cache_is_made_again(snapshot_of, client):
    from kit.analysis import fact_cache as cache

    snapshot = await snapshot_of({"a.htm": filing(number("5"))})
    await snapshot.facts()
    (path,) = client.store.cache.glob("facts-*/*/*")
    path.write_bytes(path.read_bytes()[:20])
    cache._load.cache_clear()
    assert values(await snapshot.facts()) == [5]


def test_the_command_prints_exact_json_numbers(command):
    facts = command("facts", "ACME", "--path", "10-K/2026-02-19.htm", "--server", "demo", "--json").json[
        "facts"
    ]
    revenue = next(fact for fact in facts if fact["concept"] == "us-gaap:Revenues")
    assert (revenue["value"], revenue["unit"], revenue["dimensions"]) == (4_120_000_000, "USD", {})
    assert type(revenue["value"]) is int
    assert next(fact for fact in facts if fact["concept"] == "us-gaap:InventoryNet")["period_start"] is None
    assert "2,886,000,000" in command("facts", "ACME", "Revenues", "--series", "--server", "demo").out
    assert command("facts", "ACME", "--series", "--server", "demo").status == 1


async def test_a_renamed_member_follows_the_latest_filing_and_says_so(snapshot_of):
    old = report([("2023-01-01", "2023-12-31", "1", {"member": "x:ChipsMember"})], period_end="2023-12-31")
    new = report([("2024-01-01", "2024-12-31", "2", {"member": "x:ChipsSegmentMember"})])
    series = await (await snapshot_of({"a.htm": old, "b.htm": new})).series("Revenues", dimensions="chips")
    assert values(series) == [2] and "tagged differently, as x:ChipsMember" in repr(series)
