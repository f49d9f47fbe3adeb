"""A figure that its source gives as a limit, such as "up to $5 million", is cited as one."""

import openpyxl
import pytest

from tests.analysis.memos.filings import CONTEXT, NAMESPACES, XBRL, linked

pytestmark = pytest.mark.anyio


def tag(name, digits):
    attributes = 'contextRef="c2024" unitRef="usd" scale="6" decimals="-6"'
    return f'<ix:nonFraction name="loom:{name}" {attributes}>{digits}</ix:nonFraction>'


REPORT = f"""<html {NAMESPACES}><body>{XBRL.format(contexts=CONTEXT.format(2024))}
<p>The board let us buy back up to ${tag("Buyback", 510)} million of stock.</p>
<p>We must keep no less than ${tag("Floor", 72)} million in cash.</p>
<p>We may borrow up to an additional ${tag("Line", 44)} million.</p>
<p>Orders of ${tag("Large", 36)} million or more need approval.</p>
<p>Rent was ${tag("Rent", 19)} million.</p>
<p>No dealer placed 15% or more of orders. Scrap was &lt;3% of output. Fees have a maximum of $83 million.</p>
</body></html>"""
KEPT = [
    "up to [$510 million]({510})",
    "Up to $[0.5]({510}) billion",
    "[up to $0.51 billion]({510})",
    "as much as [$510 million]({510})",
    "no more than [$510 million]({510})",
    "[$510 million]({510}) or less",
    "at least [$72 million]({72})",
    "[no less than $72 million]({72})",
    "up to another [$44 million]({44})",
    "[$36 million or more]({36})",
    "at least [15%]({15%})",
    "under [3%]({3%})",
    "It went up to [$19 million]({19})",
    "[a maximum of $83 million]({a maximum of $83 million})",
    "[maximum of $83 million]({maximum of $83 million})",
    "It may [buy back]({buy back}) up to $510 million.",
]
LOST = [
    "[$510 million]({510})",
    "[$510 million]({up to $510 million})",
    "more than [$510 million]({510})",
    "[at least $510 million]({510})",
    "[up to $520 million]({510})",
    "less than [$72 million]({72})",
    "[$44 million]({44})",
    "[$36 million]({36})",
    "[15%]({15%})",
    "[up to $19 million]({19})",
    "It may [buy back]({buy back}) $510 million.",
]


async def test_a_memo_must_limit_a_figure_as_its_source_does(client, publish):
    document = await (await publish(REPORT)).document("report.htm")
    verdicts = {memo: await client.verify(linked(document, memo)) for memo in (*KEPT, *LOST)}
    assert [memo for memo, verdict in verdicts.items() if verdict.ok] == KEPT
    assert verdicts[LOST[0]][0].reason == "The source qualifies the figure. Write up to $510 million."
    assert "up to $510 million" in verdicts[LOST[-1]].unsupported[0].reason


async def test_a_figures_own_link_keeps_its_bound(client, publish):
    facts = await (await publish(REPORT)).facts()
    links = [fact.cite() for fact in facts] + [facts[0].cite(text) for text in ("$0.5bn", "up to $0.5bn")]
    verdict = await client.verify("\n\n".join(links))
    assert verdict.ok and await client.verify("\n\n".join(fact.markdown for fact in facts))
    assert [check.quote for check in verdict] == [
        "up to $510 million",
        "no less than $72 million",
        "up to an additional $44 million",
        "$36 million or more",
        "$19 million",
        *["up to $0.5bn"] * 2,
    ]


async def test_an_edit_to_an_exported_limit_is_caught(client, publish, tmp_path):
    path = (await (await publish(REPORT)).facts()).series("Buyback").export(tmp_path / "buyback.xlsx")
    assert (await client.verify(path)).ok
    book = openpyxl.load_workbook(path)
    next(cell for row in book.worksheets[0] for cell in row if cell.comment).value = 1
    book.save(path)
    assert not (await client.verify(path)).ok


async def test_a_rate_without_its_percent_sign_is_told_the_sources_spelling(client, publish):
    rate = tag("Rate", "3.45").replace('scale="6"', 'scale="-2"')
    [fact] = (
        await (await publish(REPORT.replace("Fees have", f"Rates are {rate}-6.57%. Fees have"))).facts()
    )[-1:]
    [check] = await client.verify(f"[3.45]({fact.locator})")
    assert check.reason == "The source qualifies the figure. Write 3.45-6.57%."
    assert (await client.verify(f"[3.45-6.57%]({fact.citation.locator})")).ok
