"""Words that name what stands beside a figure in its source, in an invented release."""

import re

import pytest

from kit.analysis.figures.places import FileFigures
from kit.research.verifying import problems
from tests.analysis.figures.samples import table
from tests.analysis.memos.context.test_wordings import variants

pytestmark = pytest.mark.anyio

RELEASE = "".join(
    [
        "<p>Norvale Reports Fiscal 2025 Results</p>",
        "<p>Earnings before interest and taxes by region were as follows (dollars in millions):</p>",
        table(
            "|Fiscal 2025|Fiscal 2024",
            "North Coast|$5,189|$2,799",
            "Europe, Levant &amp; Africa|2,535|1,641",
            "Highlands|3,343|2,590",
            "Total|$11,067|$7,030",
        ),
        "<p>Capital was as follows (in millions, except ratios):</p>",
        table(
            '|<td colspan="2">Standard</td>|<td colspan="2">Modelled</td>',
            "|June 30, 2025|December 31, 2024|June 30, 2025|December 31, 2024",
            "Core capital|$235,127|$218,334|$235,128|$218,335",
            "Weighted exposure|1,706,127|1,653,138|1,694,114|1,609,173",
            "Core capital ratio|13.7%|13.1%|13.9%|13.6%",
            "Total capital ratio|17.4|16.8|16.6|16.4",
            "Coverage ratio|2.7|2.8|2.6|2.4",
        ),
        "<p>Scheduled payments of principal are as follows (dollars in millions):</p>",
        table("|2026|2027|2028", "Notes|$1,273|$8,122|$4,464"),
        "<p>Capital of the holding company and its bank:</p>",
        table(
            "|Norvale Corp.|Norvale Bank, N.A.",
            "Leverage ratio|6.9%|8.4%",
            "Liquidity ratio|112%|129%",
        ),
        "<p>Results of discontinued operations (dollars in millions):</p>",
        table("|Fiscal 2025|Fiscal 2024", "Income from discontinued operations|$2,529|$5,318"),
        "<p>We completed the spin-off of Kelmar.</p>",
        "<p>The potential additional tax and interest liability could be about $14 billion.</p>",
        "<p>We paid $6.3 billion against a potential liability of $18 billion.</p>",
        "<p>We bought Tessin, whose drug has potential, for $4.4 billion.</p>",
        "<p>Branch survey</p>",
        table("|North|South", "Satisfied|61.5|0.45", "Unsure|22.5|0.25"),
        "<p>Sales to Customer A were 23% of revenue; and sales to Customer B were 16% of revenue.</p>",
        "<p>Sales of our drug, VELTRAX, were 12.2% of revenue. Sales of ORMIDA were 11.7% of it.</p>",
        "<p>We expect this change will reduce our 2026 depreciation expense by about $2.9 billion.</p>",
        "<p>GAAP diluted EPS(1) was $1.28, and non-GAAP diluted EPS(2) was $2.12.</p>",
        "<p>We give EPS guidance of $6.05 to $6.45, which compares to prior guidance of $5.75 to $6.55.</p>",
        "<p>We expect net interest income to be $87.5 billion. We expect expense to be $84.5 billion.</p>",
        "<p>We had $7.1 billion of cash, $3.2 billion of short-term investments and no debt.</p>",
        "<p>The current portion of long-term debt is $19 million of notes.</p>",
        "<p>The current portion of the long-term debt was $1.9 billion.</p>",
        "<p>Rent and freight were $311 million and $422 million, respectively.</p>",
    ]
)
# In <right¦wrong>, the first is true. {text} cites the figure with those digits.
WORDINGS = [
    "<North Coast¦Highlands¦ELA¦Europe> EBIT was {$5,189 million} in fiscal 2025.",
    "Highlands <EBIT¦revenue> was {$3,343 million}.",
    "It earned {$3,343 million} in <the Highlands¦North Coast>.",
    "<Group¦Highlands> EBIT came in at {$11,067 million}.",
    "Growth in Highlands lifted EBIT to {$11,067 million}.",
    "The home market outdid the Highlands at {$5,189 million}.",
    "Excluding North Coast, the best region made {$3,343 million}.",
    "<Highlands¦North Coast> EBIT rose to {$3,343 million}, while North Coast's was {$5,189 million}.",
    "| Region | EBIT |\n|---|---|\n| <Highlands¦North Coast> | {$3,343 million} |",
    "The <standard¦modelled> core ratio at <December 31, 2024¦June 30, 2025> was {13.1%}.",
    "The core ratio at June 30, 2025 was {13.7%}, up from {13.1%}.",
    "The <total¦core> capital ratio was {17.4%}.",
    "It has {$8,122 million} of notes due in <2027¦2028>.",
    "Customer <A¦B> was {23%} of revenue.",
    "Customer <B¦A> was {16%} of revenue.",
    "<Veltrax¦Ormida> was {12.2%} of revenue.",
    "Ahead of Ormida, the top seller was {12.2%} of revenue.",
    "The change will <reduce¦raise> 2026 depreciation by {$2.9 billion}.",
    "Depreciation will <fall¦rise> by {$2.9 billion}.",
    "<Management¦Vexcorp> will reduce 2026 depreciation by {$2.9 billion}.",
    "<Management¦Vexcorp>'s change will reduce 2026 depreciation by {$2.9 billion}.",
    "<Adjusted¦GAAP> EPS was {$2.12}.",
    "<GAAP¦Non-GAAP> EPS was {$1.28}.",
    "It <reported¦guides to> GAAP EPS of {$1.28}.",
    "It <guides to¦reported> EPS of {$6.05} or better.",
    "It <had guided¦now guides> to EPS of {$5.75} or better.",
    "Its <new¦prior> guidance starts at {$6.05}.",
    "The current portion of long-term debt stood at {$1.9 billion}.",
    "<Norvale Bank¦Norvale¦The firm>'s leverage ratio was {8.4%}.",
    "Norvale's main lender had a leverage ratio of {8.4%}.",
    "Norvale's leverage ratio was {6.9%}, and {8.4%} at the bank.",
    "Its lender is sound. The leverage ratio was {8.4%}.",
    "| Company | Liquidity ratio |\n|---|---|\n| <Norvale Bank¦Norvale> | {129%} |",
    "<Kelmar¦Veltrax¦The drug Ormida> earned {$2,529 million} in fiscal 2025.",
    "Unlike Veltrax, the unit that was sold earned {$2,529 million}.",
    "It <could owe¦paid¦has paid the IRS¦made a payment of> {$14 billion}.",
    "It has not yet paid {$14 billion}.",
    "It has paid a part of the {$14 billion}.",
    "It paid {$6.3 billion} of {$18 billion}.",
    "It paid {$4.4 billion} for Tessin.",
    "It guides to <costs¦net interest income> of {$84.5 billion}.",
]


@pytest.fixture
async def cited(publish):
    # A short file cannot show that a name is foreign to it.
    snapshot = await publish(f"<html>{RELEASE}<p>{'Nothing else happened. ' * 900}</p></html>", "release.htm")
    document = await snapshot.document("release.htm")
    figures = FileFigures(document)

    def link(found):
        text, _, printed = found[1].partition("=")
        digits = re.escape(printed or re.search(r"[\d.,]+", text)[0])
        [figure] = figures.within(*re.search(rf"(?<![\d.,]){digits}(?![,.]?\d)", document.text).span())
        return f"[{text}]({figure.locator})"

    return lambda text: re.sub(r"\{([^}]*)\}", link, text)


async def test_a_siblings_name_fails_and_a_mention_of_it_passes(client, cited):
    cases = [case for line in WORDINGS for case in variants(line)]
    checks = iter(await client.verify("".join(f"# Case\n\n{cited(text)}\n\n" for text, _ in cases)))
    misjudged = []
    for text, is_true in cases:
        own = [next(checks) for _ in range(text.count("{"))]
        if {check.status for check in own} - {"verified"} != (set() if is_true else {"contradicted"}):
            misjudged.append(f"{text} {[check.reason for check in own]}")
    assert not misjudged, "\n".join(misjudged)


async def test_a_cell_without_its_percent_sign_is_never_a_hundred_times_larger(client, cited):
    right = ["17.4%", "17%=17.4", "2.7", "61.5%", "61.5", "0.45%"]
    wrong = {"1,740%=17.4": "17%", "6,150%=61.5": "61.5%", "45%=0.45": "0.45%"}
    verdict = await client.verify("\n\n".join(cited(f"It was {{{text}}}.") for text in (*right, *wrong)))
    assert [check.reason for check in verdict[: len(right)]] == [None] * len(right)
    assert [check.reason.rpartition("Write ")[2] for check in verdict[len(right) :]] == [
        f"{advice}." for advice in wrong.values()
    ]
    assert verdict[0].description.endswith("17.4%")
    assert "%" not in verdict[2].description


async def test_a_data_files_fraction_is_a_percentage(client, publish):
    snapshot = await publish("Region,Share\nNorth,0.173\nSouth,0.827\n", "shares.csv")
    assert (await client.verify(f"It was [17.3%]({(await snapshot.cite('0.173')).locator}).")).ok


async def test_a_number_in_prose_is_labelled_by_its_own_clause_or_not_at_all(client, cited):
    held, listed = await client.verify(cited("It was {$3.2 billion}.\n\nIt was {$422 million}."))
    assert "“… of short-term investments and no debt”" in held.description
    assert "cash" not in held.description
    assert "“" not in listed.description


async def test_an_agent_is_told_once_what_the_figure_is(client, cited):
    [problem] = problems(await client.verify(cited("Highlands EBIT was {$5,189 million}.")))
    assert problem.count("North Coast") == 1


async def test_a_subsidiary_is_known_by_initials_that_start_with_the_ticker(client, tmp_path):
    title = "<p>The following table presents NRVSE’s capital ratios:</p>"
    ratios = table("|2025|2024", "Leverage ratio|8.4%|8.1%", "Liquidity ratio|129%|120%")
    path = tmp_path / "release.htm"
    path.write_text(f"<html><p>Norvale Reports Fiscal 2025 Results</p>{title}{ratios}</html>", "utf-8")
    await client.evidence.add("NRV", path)
    link = (await (await client.evidence.snapshot("NRV")).cite("8.4%")).markdown
    checks = [
        (await client.verify(f"{who}'s leverage ratio was {link}."))[0] for who in ("NRVSE", "The firm")
    ]
    assert [check.status for check in checks] == ["verified", "contradicted"]
