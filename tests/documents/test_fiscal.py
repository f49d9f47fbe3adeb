from datetime import date

import pytest

from kit.documents.fiscal import Length, mentions
from kit.documents.own_period import period_named, year_named


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("q2 fy24/25", ["Q2 FY2025"]),
        ("2h25 and 9m 2024", ["H2 2025", "9 months", "2024"]),
        ("fourth quarter '25", ["Q4", "2025"]),
        ("three months ended 6/30/2025", ["3 months", "2025-06-30"]),
        ("30 june 2025 or june 2024", ["2025-06-30", "2024-06"]),
        ("fiscal 99", ["FY1999"]),
        ("3m sold 9m units for $2000, or 2025 million", []),
    ],
)
def test_words_name_periods(words, names):
    assert [mention.period.name for mention in mentions(words)] == names


def test_a_length_is_kept_as_written():
    several, weeks, day = mentions("three and six months, or thirty-six weeks, to 2025-06-28")
    assert (several.lengths, several.last_quarter) == ((Length(3), Length(6)), 2)
    assert (weeks.lengths[0].months, day.period.day) == (9, date(2025, 6, 28))


@pytest.mark.parametrize(
    ("title", "period", "year"),
    [
        ("second quarter and first half 2023/2024", "Q2", 2024),
        ("2hfy25 results", "H2", 2025),
        ("9m '25 results", "Q3", 2025),
        ("results for the year ended 2025-06-30", "FY", 2025),
        ("results so far in the year ending march 31, 2025", None, None),
        ("half of 12-month results", None, None),
    ],
)
def test_a_title_names_one_period(title, period, year):
    assert (period_named(title), year_named(title)) == (period, year)
