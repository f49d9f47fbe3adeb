import re
from pathlib import Path

import pytest

from kit.analysis.figures.places import FileFigures
from tests.analysis.memos.context.filers import add_filers, written_out

pytestmark = pytest.mark.anyio
CHOICE = re.compile(r"<([^<>]*)>")


@pytest.fixture
async def figures(client, tmp_path):
    return await add_filers(client, tmp_path)


def variants(line):
    """The true wording, and then each with one wrong choice."""

    def right(text):
        return CHOICE.sub(lambda found: found[1].split("¦")[0], text)

    yield right(line), True
    for found in CHOICE.finditer(line):
        for wrong in found[1].split("¦")[1:]:
            yield right(line[: found.start()] + wrong + line[found.end() :]), False


async def test_true_wordings_pass_and_wrong_ones_fail(client, figures):
    lines = Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines()
    cases = [case for line in lines if not line.startswith("# ") for case in variants(line)]
    checks = iter(
        await client.verify("".join(f"# Case\n\n{written_out(text, figures)}\n\n" for text, _ in cases))
    )
    misjudged = []
    for text, is_true in cases:
        reasons = [
            check.reason
            for check in [next(checks) for _ in range(text.count("{"))]
            if check.status != "verified"
        ]
        if bool(reasons) == is_true:
            misjudged.append(f"{text} {reasons}")
    assert len(cases) > 300
    assert not misjudged, "\n".join(misjudged)


async def test_a_reason_says_what_the_figure_is(client, figures):
    [check] = await client.verify(written_out("Revenue was {revp} in FY2025.", figures))
    assert check.status == "contradicted"
    assert check.reason == (
        "The words date it FY2025. "
        "The figure is ZTX, Revenue, 2023-01-30 to 2024-01-28: $60,922 million (FY2024)."
    )


@pytest.mark.parametrize(
    ("opening", "ok"),
    [("In Q2 2025, Quillon said that", True), ("In Q2 2022,", False), ("At Borvald,", False)],
)
async def test_a_number_within_a_quote_is_judged_too(client, figures, opening, ok):
    quote = await (await client.evidence.snapshot("QLN")).cite("net income fell 12% to $88 million")
    assert (await client.verify(f"{opening} {quote.markdown}.")).ok is ok


async def test_a_quote_alone_verifies_under_any_heading(client, figures):
    quote = await (await client.evidence.snapshot("QLN")).cite("net income fell 12% to $88 million")
    assert (await client.verify(f"## Borvald\n\n### FY2019\n\n> {quote.markdown}")).ok


async def test_an_unlinked_number_of_the_cited_sentence_must_fit_its_words(client, figures):
    for way, ok in (("down", True), ("up", False)):
        assert (await client.verify(written_out(f"Net income was {{qni}}, {way} 12%.", figures))).ok is ok


async def test_a_spreadsheets_rows_and_years_are_judged(client, publish):
    snapshot = await publish("Segment,FY2023,FY2024\nPumps,1200,1410\nValves,2300,2100\n", "segments.csv")
    new, old = [(await snapshot.cite(number)).locator for number in ("1410", "1200")]
    lines = [
        f"Pumps <rose¦fell> [17.5%](calc:a/b-1;a={new};b={old}).",
        f"<Pumps¦Valves> sales were [1,410]({new}).",
    ]
    cases = [case for line in lines for case in variants(line)]
    assert [text for text, is_true in cases if (await client.verify(text)).ok != is_true] == []


async def test_a_total_is_not_one_of_its_parts(client, shared):
    await client.evidence.add("NVDA", shared / "filings/NVDA/10-K/2025-02-26.htm")
    revenue = await (await client.evidence.snapshot("NVDA")).figure("revenue")
    for name, ok in (("Data Center", False), ("Gaming", False), ("Total", True), ("Record", True)):
        assert (await client.verify(f"{name} revenue was {revenue.markdown}.")).ok is ok


async def test_earnings_per_share_are_no_total(client, shared):
    await client.evidence.add("NVDA", shared / "filings/NVDA/10-K/2025-02-26.htm")
    eps = (await (await client.evidence.snapshot("NVDA")).figure("eps_diluted")).markdown
    lines = [
        f"Net income was {eps}< per share¦>.",
        f"NVIDIA earned {eps} <a share¦in total>.",
        f"<Diluted EPS was¦Total earnings were¦NVIDIA earned a total of> {eps}.",
    ]
    cases = [case for line in lines for case in variants(line.replace("(<", "(").replace(">)", ")"))]
    assert [text for text, is_true in cases if (await client.verify(text)).ok != is_true] == []


async def test_half_of_a_copied_metric_may_not_change(client, publish):
    sentence = "Depreciation and {} totaled {} during the year, as the new plant came into use."
    snapshot = await publish(sentence.format("amortization", "$903 million"), "notes.txt")
    link = f"[$903 million]({(await snapshot.cite('$903 million')).locator})"
    for half, ok in (("amortization", True), ("capital expenditures", False)):
        assert (await client.verify(sentence.format(half, link))).ok is ok


async def test_an_instance_files_rows_go_by_their_own_labels(client, shared):
    await client.evidence.add("MSFT", shared / "xbrl/MSFT-10-K-2015")
    document = await (await client.evidence.snapshot("MSFT")).document("msft-20150630.xml")
    facts = list(FileFigures(document)._facts_within(0, len(document.text)))

    def link(concept, millions):
        fact = next(f for f in facts if concept in f.concept and f.value == millions * 10**6)
        return f"[${millions:,} million]({fact.locator})"

    payable, cash = link("DepositsReceived", 92), link("CashAnd", 8669)
    lines = [
        f"<Securities lending payable¦Accounts payable> was {payable} in <FY2015¦FY2014>.",
        f"Cash and cash equivalents, <beginning¦end> of period was {cash} in <FY2015¦FY2014>.",
    ]
    cases = [case for line in lines for case in variants(line)]
    assert [text for text, is_true in cases if (await client.verify(text)).ok != is_true] == []
