import pytest

from kit.analysis.whereabouts import Whereabouts

pytestmark = pytest.mark.anyio


@pytest.mark.slow
async def test_statements_among_the_exhibits_have_the_item_that_points_to_them(client, shared):
    await client.evidence.add("NVDA", shared / "filings/NVDA")
    filing = await (await client.evidence.snapshot("NVDA")).document("10-K/2025-02-26.htm")
    name = Whereabouts(filing).at(filing.text.rindex("Revenue\t$\t130,497\t$\t60,922\t$\t26,974"))
    assert str(name) == "NVIDIA 10-K, fiscal 2025, Item 8, page 52"


@pytest.mark.parametrize(
    ("registrant", "prose", "known_as"),
    [
        ("TOLVANE MILLS CO", "Tolvane-Mills makes cloth.", "Tolvane-Mills"),
        ("TMX CORP /DE/", "TMX makes cloth.", "TMX"),
        ("The Tolvane Company, Inc.", "We make cloth.", "Tolvane"),
    ],
)
async def test_a_company_is_named_as_its_prose_names_it(publish, registrant, prose, known_as):
    snapshot = await publish(f"<p>{registrant}</p><p>(Exact name of registrant)</p><p>{prose}</p>")
    assert Whereabouts(await snapshot.document("report.htm")).at(0).company == known_as


async def test_what_is_not_known_is_left_out(publish):
    snapshot = await publish("We make cloth.", "notes.txt")
    assert str(Whereabouts(await snapshot.document("notes.txt")).at(3)) == "T notes.txt"


async def test_a_place_is_named_the_same_from_the_cache(demo):
    filing = await (await demo.evidence.snapshot("ACME")).document("10-K/2026-02-19.htm")
    first, again = (Whereabouts(filing).at(filing.sections["1A"].start + 50) for _ in range(2))
    assert first == again
    assert (first.form, first.fiscal_year, first.section) == ("10-K", 2025, "Item 1A")
