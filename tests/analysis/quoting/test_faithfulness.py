"""What verifies, and what never does."""

import random

import pytest

from kit.analysis.quoting.citation import citation_at
from kit.analysis.quoting.locator import markdown_link

pytestmark = pytest.mark.anyio

# The source, with the cited range between « and », and a quote that would mislead.
FALSE = [
    ("grew 1«12%» in all", "12%"),
    ("grew 1.«5%» in all", "5%"),
    ("grew «12».5% in all", "12"),
    ("grew «12»% in all", "12"),
    ("grew «12» percent in all", "12"),
    ("grew .«5» points", "5"),
    ("grew 1\u200b«12%» in all", "12%"),
    ("a margin of -«12%» in all", "12%"),
    ("a margin of −«12%» in all", "12%"),
    ("a margin of negative «12%» in all", "12%"),
    ("a share of <«1%» in all", "1%"),
    ("a result of -«$5» each", "$5"),
    ("a result of -$«5» each", "5"),
    ("Net loss\t$\t(«1,234»\t)\t5", "1,234"),
    ("Net loss «(1,234»)", "(1,234"),
    ("a result of («$5 million») then", "$5 million"),
    ("Margin\t«12»\t%", "12"),
    ("sales of «130»,497 units", "130"),
    ("sales of 130,«497» units", "497"),
    ("paid «$5» billion for it", "$5"),
    ("paid «$5»\nbillion for it", "$5"),
    ("paid «$5» B for it", "$5"),
    ("paid HK«$5» for it", "$5"),
    ("«paid $5 each, or 3 million»", "paid $5 … million"),
    ("1,2,3," * 20 + "1«12»" + ",4,5" * 20, "12"),
    ("paid «$5»B for it", "$5"),
    ("paid «5»½ for it", "5"),
    ("about «10»² units", "10"),
    ("in 2023«-2024» we", "-2024"),
    ("it was un«profitable» then", "profitable"),
    ("it was un-\n«profitable» then", "profitable"),
    ("it was un\ufffe«profitable» then", "profitable"),
    ("a split of 10:«1» then", "1"),
    ("the non-«GAAP margin» rose", "GAAP margin"),
    ("we are not «dependent on it» now", "dependent on it"),
    ("we may not be «able to pay» it", "able to pay"),
    ("we aren’t «dependent on it» now", "dependent on it"),
    ("No «customer was over 10%» then", "customer was over 10%"),
    ("we are no longer «a party» to it", "a party"),
    ("as to paying, «we can»’t say", "we can"),
    ("as to paying, «we will» not", "we will"),
    ("«we are not dependent on it»", "we are dependent on it"),
    ("«we are not dependent on it»", "we are … dependent on it"),
    ("«Revenue rose 112% and costs 12%»", "Revenue rose … 12%"),
    ("«Revenue rose 112% that year»", "…12% that year"),
    ("«Revenue rose 12% that year»", "that year … Revenue"),
    ("«Revenue rose 12%»", "Revenue rose 13%"),
    ("«Revenue rose 12%»", "Revenue rose -12%"),
    ("«Revenue of $5 million»", "Revenue of $5 billion"),
    ("«Revenue of $5 million»", "Revenue of €5 million"),
    ("«Revenue of $1.5 million»", "Revenue of $15 million"),
    ("«Other\t—\t5»", "Other -5"),
    ("Other\t«—\t5»", "-5"),
    ("«growth—5% in all»", "growth -5% in all"),
    ("«Other\t1\t.5»", "Other 1.5"),
    ("«Other\t1\t2»", "Other 12"),
    ("«a plant of 5 mW»", "a plant of 5 MW"),
    ("«a link of 400 Gb»", "a link of 400 GB"),
    ("«about 10² units»", "about 102 units"),
    ("«about 5① units»", "about 51 units"),
    ("«first» and second", "second"),
    ("grew 1«12%» in all", "112%"),
]
TRUE = [
    ("paid $«130,497» in all", "130,497"),
    ("«Revenue\t$\t130,497\t12\t%»", "Revenue $130,497 12%"),
    ("«Net loss\t(1,234\t)»", "Net loss\t(1,234)"),
    ("in 2023-«2024» we", "2024"),
    ("«in 2023 – 2024» we", "in 2023-2024"),
    ("Year\t«2024»\t% Change", "2024"),
    ("«a fall of −5%»", "a fall of -5%"),
    ("«NVIDIA»’s plan", "nvidia"),
    ("«the company’s “oﬃce”»", 'The company\'s "office"'),
    ("«a single supplier» makes it", "“a single supplier,”"),
    ("«The supplier» makes it", '"[t]he supplier"'),
    ("«We rely, for now, on one supplier»", "We rely … on one supplier"),
    ("«We rely, for now, on one supplier»", "... rely [...] on one supplier."),
    ("«wait... what»", "wait... what"),
    ("«long-term manufacturing»", "long-\nterm manu-\nfacturing"),
    ("«long-\nterm manu-\nfacturing»", "long-term manufacturing"),
    ("«total revenue»¹ rose", "total revenue"),
    ("«total revenue»1 rose", "total revenue"),
    ("1«Includes shares» withheld", "Includes shares"),
    ("whether or not «it is paid»", "it is paid"),
    ("Shell company: No\n«Indicate the number»", "Indicate the number"),
    ("«112% and then 12% more»", "12%"),
    ("«11 1 1»", "1 1"),
    ("本公司«营业收入»增长", "营业收入"),
    ("«a *star* [in] `code` <b> a|b \\ &amp; $5 _x_»", "a *star* [in] `code` <b> a|b \\ &amp; $5 _x_"),
]


async def statuses(client, publish, cases, name="report.txt"):
    text, spans = "", []
    for source, _ in cases:
        spans.append((len(text) + source.index("«"), len(text) + source.index("»") - 1))
        text += source.replace("«", "").replace("»", "") + "\n=\n"
    document = await (await publish(text, name)).document(name)
    links = [
        markdown_link(quote, document.locate(*span)) for (_, quote), span in zip(cases, spans, strict=True)
    ]
    verdict = await client.verify("\n\n".join(links))
    return dict(zip(cases, (check.status for check in verdict), strict=True))


async def test_a_misleading_quote_never_verifies(client, publish):
    assert await statuses(client, publish, FALSE) == dict.fromkeys(FALSE, "misquoted")


async def test_spaces_between_thousands_do_not_part_a_figure_in_html(client, publish):
    document = await (await publish("<p>Sales of 1&nbsp;234&nbsp;567 euros</p>", "a.htm")).document("a.htm")
    whole = document.locate(0, len(document.text))
    quotes = ["234 567 euros", "Sales of 1 234", "1 234 567 euros"]
    verdict = await client.verify("\n\n".join(markdown_link(quote, whole) for quote in quotes))
    assert [check.status for check in verdict] == ["misquoted", "misquoted", "verified"]


async def test_a_true_quote_verifies_however_it_was_pasted(client, publish):
    assert await statuses(client, publish, TRUE) == dict.fromkeys(TRUE, "verified")


async def test_a_comma_parts_the_values_of_a_csv_file_unless_it_is_quoted(client, publish):
    cases = [("units,2024,«120»,340", "120"), ('units,"«120»,340"', "120"), ("units,-«7»,1", "7")]
    found = await statuses(client, publish, cases, "data.csv")
    assert list(found.values()) == ["verified", "misquoted", "misquoted"]


async def test_a_match_keeps_its_range_and_its_markdown_verifies(client, publish):
    source = "<p>up 112%</p><table><tr><td>(1,234</td><td>)</td></tr></table>"
    snapshot = await publish(source)
    for phrase, quoted in [("12%", "112%"), ("1,234", "(1,234)")]:
        (match,) = await snapshot.search(phrase)
        assert source[match.start : match.end] == phrase
        verdict = await client.verify(f"{match.markdown} [{phrase}]({match.locator})")
        assert [(c.quote, c.status) for c in verdict] == [(quoted, "verified"), (phrase, "misquoted")]


async def failures_among_random_spans(client, document, seed, spans):
    chance = random.Random(seed)
    starts = [chance.randrange(len(document.text)) for _ in range(spans)]
    ends = [min(len(document.text), start + chance.choice([0, 1, 3, 8, 30, 200])) for start in starts]
    links = [citation_at(document, *span).markdown for span in zip(starts, ends, strict=True)]
    verdict = await client.verify("\n\n".join(links))
    assert len(verdict) == spans
    return [check for check in verdict if check.status != "verified"]


@pytest.mark.parametrize("name", ["noise.txt", "noise.csv", "noise.md", "noise.htm"])
async def test_any_span_of_awkward_text_gives_a_citation_that_verifies(client, publish, name):
    pieces = [
        *"0159.,,()%$-—−  \t\n\f*_[]\\|\"'`!²½ﬁ\u0301\xad\u200b\x07中",
        "-\n",
        "not ",
        "is ",
        " million",
        "ab",
    ]
    pieces += ["&amp;", "<td>", "...", "M", "non-"]
    text = "".join(random.Random(name).choices(pieces, k=4000))
    document = await (await publish("start " + text, name)).document(name)
    assert await failures_among_random_spans(client, document, name, 400) == []


@pytest.mark.slow
async def test_spans_and_matches_in_real_filings_verify(client, shared):
    pdf = min((shared / "financebench").rglob("*.pdf"), key=lambda path: path.stat().st_size)
    nvda = max((shared / "filings/NVDA/10-K").iterdir())
    await client.evidence.add("T", shared / "filings/OLD", nvda, pdf)
    snapshot = await client.evidence.snapshot("T")
    for file in snapshot:
        assert await failures_among_random_spans(client, await snapshot.document(file.path), 1, 100) == []
    for phrase in ["2%", "1,2", "able to", "-1", "$5"]:
        matches = await snapshot.search(phrase, limit=100)
        assert (await client.verify("\n\n".join(match.markdown for match in matches))).ok


@pytest.mark.parametrize("mark", ["<sup>1</sup>", '<span style="position:relative;top:-2.8pt">1</span>'])
async def test_a_footnote_mark_is_not_a_digit(client, publish, mark):
    document = await (await publish(f"<p>Units were 234{mark} in all.</p>")).document("report.htm")
    url = document.locate(0, len(document.text))
    verdict = await client.verify(f"[Units were 234]({url}) [Units were 2341]({url})")
    assert [check.status for check in verdict] == ["verified", "misquoted"]


async def test_a_match_in_an_endless_run_is_not_widened_to_all_of_it(client, publish):
    (match,) = await (await publish("Ab3" * 5000 + "needle" + "Cd4" * 5000, "blob.txt")).search("needle")
    assert len(match.markdown) < 200
    assert (await client.verify(match.markdown)).ok


async def test_a_hidden_fact_verifies_as_its_markup_and_no_other_hidden_text_does(client, shared):
    await client.evidence.add("T", max((shared / "filings/BA").rglob("*.htm")))
    snapshot = await client.evidence.snapshot("T")
    document = await snapshot.document(snapshot[0].path)
    fact = next(fact for fact in document.facts if fact.hidden)
    wider = f"{fact.locator.rpartition('=')[0]}=0-{fact.locator.rpartition('-')[2]}"
    memo = [fact.markdown, fact.markdown.replace("ix:", "iy:", 1), markdown_link(fact.citation.quote, wider)]
    assert [c.status for c in await client.verify(" ".join(memo))] == ["verified", "misquoted", "misquoted"]
    assert (await client.open(fact.locator)).text.startswith("<ix:")
