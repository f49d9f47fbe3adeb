import random
from decimal import Decimal

import pytest

from tests.analysis.figures.samples import UNITS, context, filing, number, tagged


@pytest.mark.parametrize(
    ("shown", "extra", "value"),
    [
        ("130,497", 'format="ixt:num-dot-decimal" scale="6"', "130497000000"),
        ("1 234.5", 'format="ixt:numdotdecimal" sign="-"', "-1234.5"),
        ("1,23,456", 'format="ixt:numdotdecimalin"', "123456"),
        ("1.234,5", 'format="ixt:num-comma-decimal" scale="3"', "1234500"),
        ("1&#160;234,5", 'format="ixt:numspacecomma"', "1234.5"),
        ("1'234.5", 'format="ixt:num-dot-decimal-apos"', "1234.5"),
        ("12.3", 'scale="-2"', "0.123"),
        ("&#8212;", 'format="ixt:fixed-zero" sign="-"', "0"),
        ("–", 'format="ixt:zerodash"', "0"),
        ("1,005 dollars 7 cents", 'format="ixt:num-unit-decimal"', "1005.07"),
        ("No", 'format="ixt-sec:numwordsen"', "0"),
        ("two hundred and twenty-one thousand five", 'format="ixt-sec:numwordsen"', "221005"),
        ("1234567890123456789012345678901", 'scale="1"', "12345678901234567890123456789010"),
        ("<b>1</b>,200", 'format="ixt:num-dot-decimal"', "1200"),
        ("", 'xsi:nil="true"', None),
    ],
)
def test_formats_scale_and_sign_give_the_exact_value(shown, extra, value):
    result = tagged(filing(number(shown, extra)))
    assert ([n.value for n in result.numbers], result.unread) == ([value], [])


@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        (number("1,2", 'format="ixt:num-roman"'), "ixt:num-roman, is not known"),
        (number("1,200", 'format="own:num-dot-decimal"'), "is not known"),
        (number("1,200"), "does not fit"),
        (number("1.200,5", 'format="ixt:num-dot-decimal"'), "does not fit"),
        (number("two two", 'format="ixt-sec:numwordsen"'), "does not fit"),
        (number("1", 'scale="999999999"'), "scale"),
        (number("1", context="absent"), "period"),
        (number("1").removesuffix("</ix:nonFraction>"), "not closed"),
    ],
)
def test_what_is_not_certain_is_listed_and_never_guessed(fact, reason):
    result = tagged(filing(fact))
    assert not result.numbers
    assert reason in result.unread[0].reason


def test_nested_facts_both_count_and_commented_ones_do_not():
    body = number(number("5", 'scale="3"', name="x:Inner")) + f"<!-- {number('9')} --> R&D <br>"
    found = [(n.concept, n.value) for n in tagged(filing(body)).numbers]
    assert found == [("us-gaap:Revenues", "5"), ("x:Inner", "5000")]


@pytest.mark.parametrize(
    "resave",
    [
        lambda page: page.replace("ix:nonFraction", "i:nonFraction").replace("xbrli:", ""),
        lambda page: page.replace("nonFraction", "nonfraction").replace("contextRef", "contextref"),
        lambda page: page.replace('"', "'").replace(" unitRef", "\r\nunitRef").encode("utf-16"),
    ],
)
def test_prefixes_letter_case_and_encoding_do_not_matter(resave):
    result = tagged(resave(filing("é " + number("7"))))
    assert [(n.value, n.unit, result.contexts[n.context].period_end) for n in result.numbers] == [
        ("7", "USD", "2024-12-31")
    ]


def test_typed_dimensions_instants_and_divided_units():
    typed = '<xbrldi:typedMember dimension="x:DueAxis"><x:Due>2026-01-01</x:Due></xbrldi:typedMember>'
    contexts = context("c", None, "2024-12-31", "x:AMember").replace(
        "<xbrli:period>", typed + "<xbrli:period>"
    )
    per_share = (
        '<unit id="eps"><divide><unitNumerator><measure>iso4217:USD</measure></unitNumerator>'
        "<unitDenominator><measure>xbrli:shares</measure></unitDenominator></divide></unit>"
    )
    result = tagged(filing(number("2.94", unit="eps"), contexts).replace(UNITS, per_share))
    assert result.numbers[0].unit == "USD/shares"
    assert result.contexts == [
        (None, "2024-12-31", (("x:DueAxis", "2026-01-01"), ("x:SegmentAxis", "x:AMember")))
    ]


def test_random_amounts_survive_being_printed_either_way():
    rng = random.Random(4)
    values = [Decimal(rng.randrange(1, 10**14)).scaleb(-rng.randrange(5)) for _ in range(200)]
    points = [number(f"{value:,f}", 'format="ixt:num-dot-decimal"') for value in values]
    swap = str.maketrans(",.", ".,")
    commas = [number(f"{value:,f}".translate(swap), 'format="ixt:num-comma-decimal"') for value in values]
    assert [Decimal(n.value) for n in tagged(filing(" ".join(points + commas))).numbers] == values * 2
