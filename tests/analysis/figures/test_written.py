import random
from decimal import Decimal

import pytest

from kit.analysis.figures.formula import Arithmetic
from kit.analysis.figures.units import spelled
from kit.analysis.figures.written import as_printed, numbers_in, quantities_in, read_number
from kit.errors import InputError


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        *(("$130.5 billion", "130.5e9", "$"), ("$130.5bn", "130.5e9", "$"), ("US$5m", "5e6", "US$")),
        *(("130,497 million", "130497e6", ""), ("EUR 3 mln", "3e6", "EUR"), ("3 billion EUR", "3e9", "EUR")),
        *(
            ("$(11,817)", "-11817", "$"),
            ("($11.8 billion)", "-11.8e9", "$"),
            ("$(11.8) billion", "-11.8e9", "$"),
        ),
        *(
            ("-$5", "-5", "$"),
            ("$-5", "-5", "$"),
            ("−2.5%", "-0.025", ""),
            ("(3)%", "-0.03", ""),
            ("+4%", "0.04", ""),
        ),
        *(("12 percent", "0.12", ""), ("230 bps", "0.023", ""), ("2.3 percentage points", "0.023", "")),
        *(
            ("2.1x", "2.1", ""),
            ("45 cents", "0.45", ""),
            (".5", "0.5", ""),
            ("₹1,23,456 crore", "123456e7", "₹"),
        ),
    ],
)
def test_spellings(text, value, currency):
    number = read_number(text)
    assert (number.value, number.currency) == (Decimal(value), currency)


def test_a_sentence_gives_each_number_and_no_false_sign():
    text = "Sales (up 5% to $3.2 billion) for 2023-2024, at H100 sites 5 miles apart (7 in all)."
    assert [number.text for number in numbers_in(text)] == ["5%", "$3.2 billion", "2023", "2024", "5", "7"]


def test_rounding_is_to_the_digits_shown_and_takes_both_sides_of_a_half():
    assert all(
        read_number(text).rounds(Decimal("2.45e9")) for text in ("2.4bn", "2.5bn", "2 billion", "2,450m")
    )
    assert not any(
        read_number(text).rounds(Decimal("2.45e9")) for text in ("2.6bn", "2.40bn", "2.45m", "-2.45bn")
    )


def test_what_is_spelled_or_respelled_reads_back_as_a_rounding():
    chance = random.Random(16)
    styles = [
        read_number(text) for text in ("$1.5 billion", "12%", "1,000", "(3.25)", "40 bps", "2x", "5m EUR")
    ]
    for _ in range(1000):
        value = Decimal(chance.randint(-(10**7), 10**7)).scaleb(chance.randint(-9, 7))
        unit, as_percent = chance.choice(["USD", "CHF", "shares", "USD/shares", ""]), chance.random() < 0.2
        for text in (spelled(value, unit, as_percent=as_percent), chance.choice(styles).respelled(value)):
            assert read_number(text).rounds(value), (text, value)


def test_arithmetic_agrees_with_python():
    chance = random.Random(17)

    def expression(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(["a", "b", "2.0", "0.5"])
        shape = chance.choice(
            ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "({})", "-{}", "abs({})", "{} * a ** -2"]
        )
        return shape.format(expression(depth - 1), expression(depth - 1))

    for text in (expression(4) for _ in range(500)):
        try:
            expected = eval(text, {"a": 4.0, "b": -0.25})
        except ZeroDivisionError:
            with pytest.raises(InputError, match="zero"):
                Arithmetic(text).value({"a": Decimal(4), "b": Decimal("-0.25")})
        else:
            assert float(Arithmetic(text).value({"a": Decimal(4), "b": Decimal("-0.25")})) == pytest.approx(
                expected
            )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a +",
        "(a",
        "a b",
        "a.b",
        "f(a)",
        "__import__('os')",
        "9**9**9",
        "(" * 60 + "a" + ")" * 60,
        "a+" * 10**6,
        "9" * 200,
    ],
    ids=lambda text: text[:12],
)
def test_anything_but_bounded_arithmetic_is_refused(text):
    with pytest.raises(InputError):
        Arithmetic(text).value({"a": Decimal(1)})


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Five percent, or two and a half billion euros", ["0.05", "2.5e9"]),
        ("one hundred and twenty-five million, then seventy basis points", ["125e6", "0.007"]),
        ("one of three segments, on May 5, 2024, in Form 10-K for Q3 FY25", []),
        ("$5-7 million, or five to seven percent", ["5e6", "7e6", "0.05", "0.07"]),
        ("a buyback of $2 \nbillion, or 5 \npercent", ["2e9", "0.05"]),
        ("between $1.2 and $1.4bn", ["1.2e9", "1.4e9"]),
        ("from $950 to $1.2 billion", ["950", "1.2e9"]),
        ("10%-15% of 2000 million", ["0.1", "0.15", "2e9"]),
    ],
)
def test_quantities_in_words_and_in_ranges(text, values):
    assert [number.value for number in quantities_in(text)] == list(map(Decimal, values))


def test_any_text_gives_numbers_that_stand_where_they_say():
    chance = random.Random(18)
    pieces = [
        "$",
        "€",
        "(",
        ")",
        "-",
        "–",
        "1",
        "25",
        ",000",
        ".5",
        "%",
        "x",
        "m",
        "bn",
        "million",
        "five",
        "twenty",
        "hundred",
        "and",
        "to",
        "percent",
        "half",
        "a",
        "USD",
    ]
    for _ in range(1000):
        text = "".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(10))
        done = 0
        for number in quantities_in(text):
            assert done <= number.start and text[number.start : number.end] == number.text, text
            done = number.end


@pytest.mark.parametrize(
    ("text", "value", "printed"),
    [
        *(("$([3,236])", 3236e6, "-3236"), ("(up [12.5]% on", 0.125, "12.5"), ("−[4]", 4000, "-4")),
        *(("[1.234,5]", 1234.5e6, "1234.5"), ("2023-[24]", 24, "24"), ("[—]", 0, "0"), ("[three]", 3, "3")),
    ],
)
def test_a_tagged_number_as_printed(text, value, printed):
    start, end = text.index("["), text.index("]") - 1
    plain = text.replace("[", "").replace("]", "")
    assert as_printed(plain, start, end, Decimal(str(value))) == Decimal(printed)
