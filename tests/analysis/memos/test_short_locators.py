import hashlib
import random
from itertools import count

import pytest

from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.short import ShortLocator, short_form, with_short_locators
from kit.documents import Anchor, Area
from kit.documents.places import Box

pytestmark = pytest.mark.anyio
REPORT = (
    "<p>Demand was strong in every region. Margins rose 3% in Europe. Wages rose 3% in Asia.</p>"
    "<p>(In millions)</p><table><tr><td></td><td>2025</td><td>2024</td></tr>"
    "<tr><td>Revenue</td><td>$1,254</td><td>$1,100</td></tr>"
    "<tr><td>Interest expense</td><td>17</td><td>17</td></tr></table>"
)


async def add(client, tmp_path, name, text, **options):
    (tmp_path / name).write_text(text)
    await client.evidence.add("T", tmp_path / name, **options)
    return f"ev:T/{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def test_a_short_form_reads_back_as_the_same_place():
    chance = random.Random(19)
    for _ in range(300):
        first, box = chance.randrange(1, 10**6), Box(*chance.sample(range(900), 4))
        anchor = chance.choice(
            [
                None,
                Anchor("bytes", first, first + chance.randrange(500)),
                Anchor(chance.choice(["page", "sheet", "paragraph"]), first, first + chance.randrange(2)),
                Area(first, first, [box, box]),
                Area(first, first + 1, [box], [box]),
            ]
        )
        ticker = chance.choice(["NVDA", "BRK.B", "^GSPC", "M&M.NS", "EURUSD=X"])
        locator = Locator(ticker, "v 1", "a b/é.htm", chance.randbytes(16).hex(), anchor)
        short = with_short_locators(f"[a]({locator})")[4:-1]
        assert ShortLocator.parse(short) == short_form(locator)


async def test_quotes_and_figures_are_narrowed_from_a_passage(client, tmp_path):
    passage = f"{await add(client, tmp_path, 'a.htm', REPORT)}/0+{len(REPORT)}"
    verdict = await client.verify(
        f"[Demand was strong]({passage}). Revenue was [$1,254 million]({passage}) in 2025.\n\n"
        f"Revenue was [$1.3 billion]({passage}~1,254), "
        f"up [14%](<calc:a/b-1;a={passage}~1,254;b={passage}~1100>).",
        strict=True,
    )
    assert verdict.ok, verdict
    snapshot = await client.evidence.snapshot("T")
    assert verdict[0].locator == (await snapshot.cite("Demand was strong")).locator
    assert verdict[1].locator == verdict[2].locator == (await snapshot.cite("$1,254")).locator
    assert "ev:" not in verdict.with_suggestions()


@pytest.mark.parametrize(
    ("text", "ending", "reason"),
    [
        ("17", "", "more than once"),
        ("rose 3%", "", "Wages rose"),
        ("$1.3 billion", "", "No figure is printed"),
        ("$1.3 billion", "~1,255", "No figure is printed"),
        ("$1.4 billion", "~1,254", "Write $1.3 billion"),
        ("Demand was weak in every region", "", "does not say"),
        ("Demand", "/12-20", "not a short locator"),
        ("Demand", "/0+99999", "outside the document"),
    ],
)
async def test_what_a_short_locator_does_not_settle_fails(client, tmp_path, text, ending, reason):
    verdict = await client.verify(f"[{text}]({await add(client, tmp_path, 'a.htm', REPORT)}{ending})")
    assert not verdict.ok and reason in verdict[0].reason


async def test_the_memos_own_words_choose_between_equal_numbers(client, tmp_path):
    short = await add(client, tmp_path, "a.htm", REPORT)
    wages, both = await client.verify(f"Wages rose [3%]({short}).\n\nWages and margins rose [3%]({short}).")
    assert wages.passage.after.startswith(" in Asia") and "ambiguous" in both.reason


async def test_a_file_of_an_earlier_version_is_found_by_its_hash(client, tmp_path):
    old = await add(client, tmp_path, "a.htm", REPORT)
    await add(client, tmp_path, "a.htm", "<p>Replaced.</p>", replace=True)
    assert (await client.verify(f"[Demand was strong]({old})")).ok
    assert (await client.open(f"{old}/3+6")).text == "Demand"
    assert (await client.verify("[Demand was strong](ev:T/0123abcd/3+17)"))[0].status == "unavailable"


async def test_a_hash_that_two_files_share_is_an_error(client, tmp_path):
    seen = {}
    for number in count():
        text = f"Note {number} says little."
        digits = hashlib.sha256(text.encode()).hexdigest()[:6]
        if seen.setdefault(digits, text) != text:
            break
    await add(client, tmp_path, "a.txt", seen[digits])
    longer = await add(client, tmp_path, "a.txt", text, replace=True)
    assert "ambiguous" in (await client.verify(f"[says little](ev:T/{digits})"))[0].reason
    assert (await client.verify(f"[says little]({longer})")).ok


async def test_prose_about_enterprise_value_is_no_locator(client, tmp_path):
    short = await add(client, tmp_path, "a.htm", REPORT)
    verdict = await client.verify(f"[Demand was strong]({short}). See EV:EBITDA/share and ev:sales/ebitda.")
    assert verdict.ok
