"""Cuts that change an amount or drop a negation, and the fair cuts that are most like them."""

import pytest

from tests.analysis.quoting.test_faithfulness import statuses

pytestmark = pytest.mark.anyio

# A quote between « and », and the least that `cite` makes of it.
AMOUNTS = [
    ("We took «a charge of $250» to $300 million then", "a charge of $250 to $300 million"),
    ("We took «a cost of $251 to» $300 million then", "a cost of $251 to $300 million"),
    ("It costs «$5»-7 billion now", "$5-7 billion"),
    ("It costs «$6» – $7bn now", "$6 – $7bn"),
    ("A rise «of 3» to 5% then", "of 3 to 5%"),
    ("A rise «of 5» to 7 per cent then", "of 5 to 7 per cent"),
    ("It is «between $2» and $3 billion now", "between $2 and $3 billion"),
    ("Fees «were $1.2», $1.5 and $1.7 million", "were $1.2, $1.5 and $1.7 million"),
    ("It «needs two» to three million units", "needs two to three million"),
    ("It paid «$11» mln then", "$11 mln"),
    ("It paid «$12» m then", "$12 m"),
    ("It paid «€13» bn then", "€13 bn"),
    ("It paid «14» billions then", "14 billions"),
    ("It paid «$1,234»¹ million then", "$1,234¹ million"),
    ("It paid «$1,235» (1) million then", "$1,235 (1) million"),
    ("It «sold two» billion then", "sold two billion"),
    ("It has twenty-«five people» now", "twenty-five people"),
    ("It «took one» and a half years", "took one and a half"),
    ("It took one and «a half days»", "one and a half days"),
    ("It «holds two»-thirds of it", "holds two-thirds"),
    ("It has one hundred and «fifty shops»", "one hundred and fifty shops"),
    ("It paid half «a billion euros»", "half a billion euros"),
    ("It «rose five» percent", "rose five percent"),
    ("Notes «at 5» 1/2% are due", "at 5 1/2%"),
    ("Balance «1,236»- then", "1,236-"),
    ("Margin «(15)»% then", "(15)%"),
    ("Due in < «5 years» now", "< 5 years"),
    ("Due in less than «6 years» now", "less than 6 years"),
    ("It is no more than «$16 million»", "no more than $16 million"),
    ("It may buy up to $«17 million» of it", "up to $17 million"),
    ("It has at least «two plants»", "at least two plants"),
    ("It has over «$18 billion» of it", "over $18 billion"),
    ("Holders «of 10%» or more vote", "of 10% or more"),
    ("It paid HK«$19 billion» then", "HK$19 billion"),
    ("It paid NT «$21 billion» then", "NT $21 billion"),
    ("It paid Cdn«$22 billion» then", "Cdn$22 billion"),
    ("It paid Mex«$23 million» then", "Mex$23 million"),
    ("It paid CN«¥24 billion» then", "CN¥24 billion"),
    ("It holds «$25» trln now", "$25 trln"),
    ("It holds «$26» T now", "$26 T"),
    ("It holds «€27» mio now", "€27 mio"),
    ("It holds «$28» Millions now", "$28 Millions"),
    ("It paid «29» Cents then", "29 Cents"),
    ("It guides to «$8.2»/$8.3 billion now", "$8.2/$8.3 billion"),
]
NEGATIONS = [
    "We do not, however, «expect to pay dividends».",
    "We do not expect to «pay cash dividends».",
    "We do not currently intend «to repurchase shares».",
    "We are unable to «comply with these covenants».",
    "The supplier fails to «meet demand».",
    "It is no longer «a going concern».",
    "Neither the Company nor «its subsidiaries are in default».",
    "Neither the Company nor any subsidiary «is a party to a suit».",
    "There can be no assurance that «we will be profitable».",
    "There is no guarantee that «new products achieve acceptance».",
    "We cannot assure you that demand will grow, or that «prices will hold».",
    "It has never, to our knowledge, «breached a covenant».",
    "We do not believe that these matters, alone or together, «will have a material effect».",
    "We do not believe «our products infringe patents».",
    "No single customer «accounted for 10% of sales».",
    "None of «our employees are in a union».",
    "None of our staff in the U.S. and Canada «is covered by a contract».",
    "We have not declared or «paid any dividends».",
    "It is unlikely that «the loan will be repaid».",
    "The loss is not expected to be «material to our results».",
    "We are prohibited from «selling to China».",
    "We may fail to «accurately forecast the demand».",
    "We do not believe that\n«the outcome will harm us».",
    "«The effect is» not material.",
    "«The fine was», however, not paid.",
    "«The bank is currently» unable to lend.",
]
ELLIPSES = [
    ("«We expect a loss rather than a profit»", "We expect … a profit"),
    ("«Takings excluding the closed shops doubled»", "Takings … doubled"),
    ("«we are unable to comply with these»", "we are … comply with these"),
    ("«the plant failed to meet its target»", "the plant … meet its target"),
    ("«Revenue rose in Europe. Costs were high. Profit in Asia fell sharply».", "Revenue … fell sharply"),
    ("«Sales rose in the U.S. The margin fell a lot».", "Sales … fell a lot"),
    ("«Rents rose in the U.S. Profit in Asia sank badly».", "Rents … sank badly"),
    ("«Fees grew in the U.K. Acme lost its licence».", "Fees grew in the U.K. … lost its licence"),
    ("«Dues doubled outside the U.S. Data Center demand stalled».", "Dues doubled … demand stalled"),
    ("«Loom bought Weft Inc. Yarn prices then tripled».", "Loom … then tripled"),
    ("«Orders rose in Europe; profit in Asia halved».", "Orders … halved"),
    ("«We do not plan to hire, but will cut costs».", "We do not … cut costs"),
    ("«Rent\t5\nWages\tunchanged»", "Rent … unchanged"),
    ("«Churn was less than 5% then»", "Churn was … 5% then"),
]
FAIR = [
    "We do not pay dividends, but «we buy back shares».",
    "We have no debt; «cash was ample».",
    "We have no debt and «we expect to stay so».",
    "It is not only «a supplier of chips» but a rival.",
    "Risks include, but are not limited to, «the loss of a customer».",
    "We do not have long-term contracts with «our largest suppliers».",
    "We are not subject to «income tax in Bermuda».",
    "We do not believe that «the pending patent suits» will harm us.",
    "If we do not make products that meet demand, «our business will suffer».",
    "Although we do not believe it matters, «we have set money aside».",
    "It did not close because «the buyer had withdrawn».",
    "We are not a bank. «We are a broker».",
    "Whether or not it closes, «we will pay a fee».",
    "It is more likely than not that «the asset will be realized».",
    "Under ASU No. 5 «leases are capitalized».",
    "«The effect of the change» is not material.",
    "Sales declined to «$5 million».",
    "Not meaningful\t«704»\t626",
    "Sales\t«250»\t-\t300\t%",
    "It rose from «$5 million» to $7 million.",
    "It «rose 5%» to $300 million.",
    "It rose 5% to «$300 million».",
    "It went from 4% «in 2023» to 5% now.",
    "It was 4% «at June 30» and 5% before.",
    "It is paid over «5 years».",
    "For the three and «six months ended June».",
    "We use «one» third-party maker.",
    "It has «5»- and 7-year notes.",
    "It paid US«$5 billion».",
]
FAIR_ELLIPSES = [
    ("«We do not, for now, expect to pay»", "We do not … expect to pay"),
    ("«Sales in the U.S. and at Acme Inc. Europe rose»", "Sales … rose"),
    ("«Bonds, such as those of the U.S. Treasury, gained»", "Bonds … gained"),
    ("«Costs, with our U.S. Pension Plan, rose»", "Costs … rose"),
    ("«A debt, which came of the U.S. Tax Act, was paid»", "A debt … was paid"),
    ("«Sales rose. It rained. Costs fell.»", "Sales rose. … Costs fell."),
    ("«Risks, including but not limited to fire, may harm us»", "Risks … may harm us"),
]


def quoted(source):
    return source, source[source.index("«") + 1 : source.index("»")]


async def test_a_cut_that_changes_the_meaning_never_verifies(client, publish):
    cases = [*(quoted(source) for source, _ in AMOUNTS), *map(quoted, NEGATIONS), *ELLIPSES]
    found = await statuses(client, publish, cases)
    assert [case for case, status in found.items() if status != "misquoted"] == []


async def test_a_fair_cut_verifies(client, publish):
    found = await statuses(client, publish, [*map(quoted, FAIR), *FAIR_ELLIPSES])
    assert [case for case, status in found.items() if status != "verified"] == []


async def test_cite_puts_back_what_a_quote_left_out(client, publish):
    cases = [(*quoted(source), whole) for source, whole in AMOUNTS]
    cases += [(source, quote, quoted(source)[1]) for source, quote in ELLIPSES]
    cases += [(*quoted(NEGATIONS[0]), "not, however, expect to pay dividends")]
    text = "\n\n".join(source.replace("«", "").replace("»", "") for source, _, _ in cases)
    snapshot = await publish(text, "report.txt")
    citations = [await snapshot.cite(quote) for _, quote, _ in cases]
    assert [citation.quote for citation in citations] == [" ".join(whole.split()) for *_, whole in cases]
    assert all("widened" in citation.notes[0] for citation in citations)
    assert (await client.verify("\n\n".join(citation.markdown for citation in citations))).ok


async def test_two_columns_of_a_text_table_are_two_figures(client, publish):
    snapshot = await publish("<pre>Sales      1,704     1,626\nCosts        704       626\n</pre>")
    citations = [await snapshot.cite(quote) for quote in ("Costs 704", "626")]
    assert [citation.quote for citation in citations] == ["Costs 704", "626"]
    assert (await client.verify(" ".join(citation.markdown for citation in citations))).ok


async def test_cite_widens_part_of_a_number_with_spaces_in_it(publish):
    assert (await (await publish("<p>Sales of 704 626 euros</p>")).cite("of 704")).quote == "of 704 626"


@pytest.mark.parametrize("leader", ["." * 30, " . . . . . . ", ".. ", " ……… ", " ······ ", "." * 900 + " "])
async def test_dot_leaders_are_not_text(client, publish, leader):
    text = f"Net sales{leader}812\nPer share{leader} .52\nAcme Inc.{leader} (31)\n"
    snapshot = await publish(text, "old.txt")
    for quote in ["Net sales 812", "Per share .52", "Acme Inc. (31)"]:
        (match,) = await snapshot.search(quote)
        citation = await snapshot.cite(quote)
        assert citation.quote == quote
        assert (await client.verify(f"{match.markdown} {citation.markdown}")).ok
    assert not (await client.verify(citation.markdown.replace("(31)", "31"))).ok
    assert not await snapshot.search("Per share 52")
