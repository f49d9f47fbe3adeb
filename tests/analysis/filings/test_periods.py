import pytest

from kit.analysis.filings.periods import asked_for
from kit.errors import InputError


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (2025, "2025"),
        ("FY25Q2", "Q2 2025"),
        ("2025 9M", "9M 2025"),
        ("TTM Q2 2025", "TTM Q2 2025"),
        ("second half of fiscal 2025", "H2 2025"),
    ],
)
def test_a_typed_period_has_a_length_and_a_last_quarter(typed, name):
    assert asked_for(typed).name == name


@pytest.mark.parametrize(
    "typed", ["Q2", "three months 2025", "2025 year to date", "13 weeks 2025", "6/7/2025", "2025-02-30"]
)
def test_words_that_settle_no_period_are_refused(typed):
    with pytest.raises(InputError, match="is not a period"):
        asked_for(typed)
