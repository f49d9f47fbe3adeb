from datetime import date

import pytest

from kit.display import typed_frame


@pytest.mark.parametrize("texts", [["a", None, "None", "nan", ""], [None, None], []])
def test_a_missing_text_stays_missing_and_the_word_stays_a_word(texts):
    column = typed_frame([{"note": text} for text in texts], {"note": "str"})["note"]
    assert column.isna().tolist() == [text is None for text in texts]
    assert column.dropna().tolist() == [text for text in texts if text is not None]


def test_a_date_may_lie_centuries_away():
    column = typed_frame([[date(9999, 12, 31)], [None]], {"ends": "datetime64[s]"})["ends"]
    assert column[0].date() == date(9999, 12, 31) and column.isna().tolist() == [False, True]
