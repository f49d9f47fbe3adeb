import random
import re
from decimal import Decimal

import pytest

from kit.analysis.figures.scales import scales_in
from kit.analysis.figures.written import read_number
from kit.documents import numerals
from kit.documents.tables.values import meaning
from kit.documents.xbrl.formats import reader_for


def test_a_cell_a_sentence_and_a_tag_read_the_same_digits_alike():
    chance = random.Random(21)
    for _ in range(300):
        value = Decimal(chance.randrange(10 ** chance.randrange(1, 13))).scaleb(-chance.randrange(4))
        digits = f"{value:,f}".replace(",", chance.choice(["", *numerals.GROUP_MARKS]))
        readings = meaning(digits)[1], read_number(digits).digits, reader_for("num-dot-decimal")(digits)
        assert {reading.as_tuple() for reading in readings} == {value.as_tuple()}, digits


@pytest.mark.parametrize("sign", [*numerals.CURRENCIES, *numerals.CODES])
def test_every_currency_is_read_in_a_cell_and_in_a_sentence(sign):
    assert meaning(f"{sign}(1,250)")[1:3] == (-1250, sign)
    assert read_number(f"{sign}(1,250)").currency == sign
    assert re.fullmatch(numerals.CURRENCY, sign)


@pytest.mark.parametrize(("word", "power"), numerals.SCALE_WORDS.items())
def test_every_scale_is_read_in_a_cell_a_sentence_and_a_note(word, power):
    assert meaning(f"1.5 {word}")[1] == Decimal("1.5")
    assert read_number(f"two and a half {word}").value == Decimal("2.5").scaleb(power)
    assert scales_in(f"(in {word}s, except shares in thousands)")[:2] == (power, 3)


@pytest.mark.parametrize("text", ["", ".", "1.2.3", "1.234,5", "-5", "1e5", "NaN", "1_000"])
def test_only_digits_and_their_marks_are_a_number(text):
    with pytest.raises(ValueError):
        numerals.from_digits(text)


@pytest.mark.parametrize("text", ["007", "0,123", "1.5.", "1,23"])
def test_a_code_in_a_cell_is_no_number(text):
    assert meaning(text)[1] is None
