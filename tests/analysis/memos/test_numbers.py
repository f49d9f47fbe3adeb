import random
from decimal import Decimal

import pytest

from kit.analysis.memos.memo import Memo
from kit.analysis.memos.mentions import Mentions
from tests.documents.samples import make_pdf

pytestmark = pytest.mark.anyio

RIGHT = [
    "[$130.5 billion]({130,497})",
    "[$130.5bn]({130,497})",
    "$[130.5]({130,497}) billion",
    "US$[130]({130,497})B",
    "[USD 0.13 trillion]({130,497})",
    "[130,497 million]({130,497})",
    "$[130,497]({130,497})",
    "[about $130 billion]({130,497})",
    "Revenue ([$130.5 billion]({130,497})) is large.",
    "[$1.2 billion]({1,250})",
    "[$1.3 billion]({1,250})",
    "[$2.94 per share]({2.94})",
    "[294 cents]({2.94})",
    "[13]({13.3%})%",
    "[1,330 bps]({13.3%})",
    "[-$11.8 billion]({(11,817)})",
    "a loss of [$11.8 billion]({(11,817)})",
    "$[(11,817)]({(11,817)}) million",
    "$[4.25]({4.25}) billion",
    "[$4,250 million]({4.25})",
    "up to [$0.9 billion]({900 million})",
    "[$60,922 million]({Revenue|$130,497|$60,922})",
    "from $[60.9]({60,922}) to $[130.5]({130,497}) billion",
    "| $ billions | 2025 |\n|-|-|\n| Revenue | [130.5]({130,497}) |",
    "| | Rate (%) |\n|-|-|\n| Tax | [13.3]({13.3%}) |",
]
WRONG = {
    "$[130,497]({130,497}) billion": "Write $130,497 million",
    "[$130.4 billion]({130,497})": "Write $130.5 billion",
    "[$130.5 million]({130,497})": "Write $130,497 million",
    "[$130,500 million]({130,497})": "Write $130,497 million",
    "[130.5]({130,497})": "Write $130,497 million",
    "1,[130,497]({130,497})": "Write 130,497",
    "€[130.5]({130,497}) billion": "in USD",
    "[$75 million]({75 million})": "in EUR",
    "-[$130.5 billion]({130,497})": "Write $130.5 billion",
    "[+$11.8 billion]({(11,817)})": "Write -$11.8 billion",
    "[$1.4 billion]({1,250})": "Write $1.3 billion",
    "$[2.94]({2.94}) million": "Write $2.94",
    "[294%]({2.94})": "not a ratio",
    "[13.3 bps]({13.3%})": "Write 1,330.0 bps",
    "[$4.25]({4.25})": "Write $4,250 million",
    "[$900 million]({900 million})": "up to $900 million",
    "[1%]({1% of})": "<1%",
    "[$60.9 billion]({Revenue|$130,497|$60,922})": "holds 2 figures",
    "[72,880]({*})": "far wider",
    "[rose 12%]({*})": "far wider",
    "| | 2025 |\n|-|-|\n| Revenue | ([130,497]({130,497})) |": "Write 130,497",
}


async def test_a_right_rounding_verifies_in_any_usual_spelling(outcomes):
    assert await outcomes(RIGHT) == dict.fromkeys(RIGHT, "verified")


async def test_a_wrong_number_fails_and_is_given_the_right_one(verify):
    checks = {memo: (await verify(memo))[0] for memo in WRONG}
    assert [memo for memo, check in checks.items() if check.status != "misquoted"] == []
    assert {memo: c.reason for memo, c in checks.items() if WRONG[memo] not in c.reason} == {}


async def test_every_rounding_passes_and_its_neighbours_fail(verify):
    chance, memos = random.Random(17), []
    for _ in range(40):
        power, word = chance.choice([(3, "k"), (6, " million"), (6, "mn"), (9, "bn"), (12, " trillion")])
        step = Decimal(1).scaleb(-chance.randrange(1, 4))
        right = Decimal(97_858_000_000).scaleb(-power).quantize(step)
        memos += [f"[${right + off * step:,f}{word}]({{97,858}})" for off in (0, 1, -1)]
    statuses = [check.status for check in await verify("\n\n".join(memos))]
    assert statuses == ["verified", "misquoted", "misquoted"] * 40


async def test_a_number_that_passes_is_described(verify):
    verdict = await verify("[$130.5 billion]({130,497})")
    assert verdict[0].description == "T, Revenue, 2025: $130,497 million"
    assert verdict[0].description in str(verdict) and verdict[0].description in verdict._repr_html_()


async def test_a_long_quote_or_a_quote_of_words_may_cite_a_wide_range(verify):
    assert await verify("[makes looms]({*}) and [Orders rose 12% to $4.25 billion]({*})")


async def test_a_quote_may_stop_short_of_words_that_the_memo_has_beside_it(outcomes):
    memos = [
        "up to [$900 million. Scrap]({$900 million. Scrap})",
        "[$900 million. Scrap]({$900 million. Scrap})",
    ]
    assert list((await outcomes(memos)).values()) == ["verified", "misquoted"]


async def test_a_page_holds_the_numbers_that_it_prints_and_lends_no_other(client, publish):
    pages = [["Sales were $512 million.", "Costs were $318 million."], ["Debt was $77 million."]]
    address = (await (await publish(make_pdf(*pages), "r.pdf")).document("r.pdf")).locator
    memos = {
        "[$318 million]({}#page=1)": True,
        "$[318]({}#page=1) billion": False,
        "[$0.3 billion]({}#page=1)": False,
        "[$318 million]({}#page=1-2)": False,
        "[$318 million]({}#page=1), of $512 million": False,
        "[$0.08 billion]({}#page=2)": True,
    }
    assert {memo: (await client.verify(memo.format(address))).ok for memo in memos} == memos


async def test_other_numbers_must_be_in_the_cited_sentence_or_row(outcomes):
    revenue = "Revenue was [$130.5 billion]({130,497})"
    expected = {
        f"{revenue}, against $60.9 billion.": "verified",
        f"{revenue}, against $60.9 billion in 2024.": "verified",
        "Revenue was [$60.9 billion]({60,922}), against $130.5 billion in 2023.": "unsupported",
        "| | 2024 | 2023 |\n|-|-|-|\n| Revenue | [60,922]({60,922}) | 130,497 |": "unsupported",
        f"{revenue}, against 60,922.": "verified",
        f"{revenue}, and may be [$200 billion](estimate:) next year.": "verified",
        "[Orders rose]({Orders rose}) 12%, from $3,800 million, through 310 dealers.": "verified",
        f"{revenue}, up 900%.": "unsupported",
        f"{revenue}, up `900%`.": "unsupported",
        f"{revenue}, up [900%](https://example.com).": "unsupported",
        f"{revenue}, against $60.9 million.": "unsupported",
        f"{revenue}, against €60,922 million.": "unsupported",
        f"{revenue}, against -$60.9 billion.": "unsupported",
        f"{revenue}, and gross profit was $97.9 billion.": "unsupported",
        "[Orders rose]({Orders rose}) to $4.25.": "unsupported",
        "[Revenue $130,497]({Revenue|$130,497}) billion": "unsupported",
        "| | 2025 | 2024 |\n|-|-|-|\n| Revenue | [130,497]({130,497}) | 60,922 |": "verified",
        "| | 2025 | 2024 |\n|-|-|-|\n| Revenue | [130,497]({130,497}) | 60,923 |": "unsupported",
    }
    assert await outcomes(expected) == expected


async def test_an_uncited_number_is_counted_and_fails_only_when_strict(verify):
    memo = "Revenue was [$130.5 billion]({130,497}). Margins may reach 80%, or [85%](estimate:)."
    lax, strict = await verify(memo), await verify(memo, strict=True)
    assert (lax.ok, strict.ok, len(lax), [n.figure for n in lax.uncited]) == (True, False, 1, ["80%"])
    assert lax.to_json()["summary"] == (
        "Partly sourced: 1 of 1 citation verified, 1 estimate by the author, 1 number uncited"
    )
    assert not await verify("We expect [$210 billion](estimate:).")


async def test_front_matter_has_settings_and_claims(verify):
    page = (
        '---\nthesis: Sales grow 40%.\nlinks:\n  - confidence: 0.9\n    citation: "[makes looms]({*})"\n---\n'
    )
    verdict = await verify(page)
    assert verdict.ok and [number.figure for number in verdict.uncited] == ["40%"]


def figures_in(text):
    return [number.text for claim in Memo(text).claims for number in Mentions(claim).unlinked()]


@pytest.mark.parametrize(
    "text",
    [
        "The FY2025 10-K of Jan. 26, 2025 (Item 1A, Note 12, Q4, 4Q24, 1H25, FY25, 2024-25) and the 8-K.",
        "Boeing 737 MAX, the 787 program, the 737, 767 and 777, the 777X, A320neo and the H100.",
        "It cut 737 production, parked 777s and certified the 737-8.",
        "Microsoft 365 and Windows 11 run on 5G, 3D and 7nm chips, 24/7, as 3M and COVID-19 showed.",
        "Its 52-week high, Tier 1 capital, Level 3 assets, Phase 2 trial, 401(k) plan and the S&P 500.",
        "For the 12 months ended 31 March, the last 4 quarters, the 53 weeks, the 1990s, and fiscal '24.",
        "Under Section 232, ASC 606, Rule 10b5-1, Basel 3, Chapter 11 and Case No. 4:20-CV-01254.",
        "## 2. Risks\n\n### 2.1 Supply\n\nThere are (1) wafers and (2) memory.[^3]",
        "| # | Year |\n|-|-|\n| 1 | 2025E |",
    ],
)
def test_names_and_dates_are_not_figures(text):
    assert figures_in(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "It has «36,000» staff in «38» countries, and sold «500» GPUs and «900» MW.",
        "About «400» stores closed. The «900» stores remain. Only «12» remain.",
        "EPS «2.94», Revenue «$2024 million», «2025%», «3.5x», «40 bps», «1.2M» users and «$5»-«7 billion».",
        "In March «15%» left. Tier 1 capital was «13.1%», and its life is «7» years.",
        "In Q4 «300» stores closed, a «9»-fold rise.",
        "It delivered «348» aircraft.",
        "| Stores | 2025 |\n|-|-|\n| Texas | «365» |",
    ],
)
def test_quantities_are_figures(text):
    marked = [part.partition("»")[0] for part in text.split("«")[1:]]
    assert figures_in(text.replace("«", "").replace("»", "")) == marked


async def test_a_page_citation_of_a_printed_number_verifies(publish, client):
    page = "Sales\nOncology 493 515 -4.3%\n\fOur report for 2022 says more.\n21\n"
    document = await (await publish(page, "report.txt")).document("report.txt")
    for link, number in (("515", 1), ("2022", 2)):
        assert (await client.verify(f"[{link}]({document.locator}#page={number})")).ok
