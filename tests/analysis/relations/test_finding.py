import random

import pytest

from kit.analysis.relations.finding import relations_in
from kit.analysis.relations.suggesting import ticker_of
from kit.documents import extract

COVER = "ACME DEVICES, INC.\n(Exact name of registrant as specified in its charter)\n\n"


def found(text):
    return [(r.kind, r.name) for r in relations_in(extract((COVER + text).encode(), "a.txt"))]


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("competitor", "We compete with Zorn and Halvex in the market for routers."),
        ("competitor", "Competitors to Flow include software vendors, such as Zorn, Halvex, and others."),
        ("competitor", "Our databases compete with products from Zorn, Halvex, and other companies."),
        ("competitor", "Zorn and Halvex are our principal competitors."),
        ("competitor", "Many of our competitors, including Zorn and Halvex, are larger than we are."),
        ("competitor", "We compete with suppliers such as Zorn and Halvex."),
        ("competitor", "Our rivals include: Zorn, Halvex, India-based firms, and others."),
        ("competitor", "Our competitors include:\n\n• suppliers of chips, such as Zorn; and\n\n• Halvex."),
        ("supplier", "Our wafers are fabricated by Zorn and Halvex."),
        ("supplier", "We purchase substrates from Zorn, and memory from Halvex."),
        ("supplier", "We use foundries, such as Zorn and Halvex, to produce our wafers."),
        ("supplier", "We rely on Zorn and Halvex to host our platform."),
        ("supplier", "Two suppliers – Zorn and Halvex – were 57% of merchandise purchased."),
        ("customer", "Net sales to Zorn and Halvex represented 14% and 11% of our total net sales."),
        ("customer", "We sell our products to manufacturers such as Zorn and Halvex."),
        ("customer", "Zorn and Halvex accounted for 21% of net sales. No other customer had 10%."),
    ],
)
def test_a_relation_in_its_usual_wordings(kind, sentence):
    assert found(sentence) == [(kind, "Zorn"), (kind, "Halvex")]


def test_a_table_of_the_largest_customers():
    lead = "The following customers each had 10% or more of our revenue:"
    table = "2024 2023\nZorn, Inc. 19 % 16 %\nCustomer A 12 % 10 %\nRest of World 5 % 4 %"
    assert found(f"{lead}\n\n{table}\n\nWe hold these stakes:\n\nHalvex Ltd. 20 %") == [
        ("customer", "Zorn, Inc.")
    ]


def test_a_name_keeps_its_legal_form_and_is_spelled_out():
    text = (
        "We buy wafers from Brevik Foundry Co., Ltd., or BFC, Eli Tumbrel and Company, Zorn & Dep, Inc. "
        "(“Zorn”), Under Wraps and V.F. Quill S.A. Our competitors include BFC and Zorn."
    )
    suppliers = ["Brevik Foundry Co., Ltd.", "Eli Tumbrel and Company", "Zorn & Dep, Inc.", "Under Wraps"]
    text = text.replace("S.A. Our", "S.A.\n\nOur")
    assert found(text) == [
        *(("supplier", name) for name in (*suppliers, "V.F. Quill S.A.")),
        ("competitor", "Brevik Foundry Co., Ltd."),
        ("competitor", "Zorn & Dep, Inc."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Our largest customers are Customer A and Distributor B.",
        "Our customers include the Department of Defense and the FDA.",
        "The National Flight Administration (NFA) funds it. Our customers include NFA.",
        "Our customers include OEMs and ODMs.",
        "We source our juice from Florida and Brazil.",
        "Our suppliers include Acme Devices Taiwan Ltd.",
        "Halvex Ltd. is a wholly owned subsidiary of the Company. Halvex Ltd. manufactures our sensors.",
        "We acquired Halvex Inc. in May. Our competitors include Halvex.",
        "Our suppliers include Halvex Ltd.\n\nSubsidiaries of the Registrant\n\nHalvex Ltd.\tIreland",
        "Roadstone competes with Zornex and Halvexin.",
        "Our competitors include Zornex® and Halvexin®.",
        "We face competition from Zornos and Halvix operating systems.",
        "Roadstone accounted for 40% of our revenue.",
        "We do not compete with Zorn Inc.",
        "Our competitors’ customers include Zorn Inc.",
        "We compete for talent with companies such as Zorn Inc.",
        "We purchase shares from Zorn Capital LLC.",
        "Ann Zorn is our Chief Customer Officer.",
        "A large portion of our customers is Hispanic.",
        "Reconciliation of Net Sales to Organic Net Sales",
    ],
)
def test_what_is_no_other_company_is_not_proposed(text):
    assert found(text) == []


def test_any_words_give_only_names_that_are_there():
    chance = random.Random(3)
    words = [
        "We compete with",
        "our customers include",
        "Zorn",
        "Inc.",
        ",",
        ", or",
        "and",
        "(",
        ")",
        "“",
        "&",
        "of",
        "such as",
        "The",
        ":",
        "\n\n•",
        ".",
    ]
    texts = (" ".join(chance.choices(words, k=25)).replace(" ,", ",") for _ in range(150))
    names = [(name, text) for text in texts for _, name in found(text)]
    assert names
    assert all(name in " ".join(text.split()) for name, text in names)


@pytest.mark.parametrize(
    ("spellings", "ticker"),
    [
        (["Meta"], "META"),
        (["Alphabet Inc."], "GOOG"),
        (["IBM"], "IBM"),
        (["Advanced Micro Devices, Inc.", "AMD"], "AMD"),
        (["Apple"], None),
        (["HP"], None),
    ],
)
def test_a_ticker_is_given_only_where_the_name_fits(spellings, ticker):
    known = {
        "META": "Meta Platforms, Inc.",
        "GOOGL": "Alphabet Inc.",
        "GOOG": "Alphabet Inc.",
        "IBM": "INTERNATIONAL BUSINESS MACHINES CORP",
        "AMD": None,
        "APLE": "Apple Hospitality REIT, Inc.",
        "HP": "Helmerich & Payne, Inc.",
    }
    assert ticker_of(spellings, known.items()) == ticker
