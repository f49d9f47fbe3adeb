from datetime import date

import pytest

from kit.analysis.filings.calendar import FiscalCalendar
from kit.store.file import File


def calendar(*periods):
    return FiscalCalendar(
        File(path=end, size=1, sha256="0" * 64, period_end=end, fiscal_year=year, fiscal_period=period)
        for end, year, period in periods
    )


@pytest.mark.parametrize(
    ("stated", "day", "place"),
    [
        (("2024-12-31", 2024, "FY"), "2025-01-01", (2025, 1)),
        (("2024-12-31", 2024, "FY"), "2019-06-30", (2019, 2)),
        (("2024-06-30", 2024, "FY"), "2024-09-30", (2025, 1)),
        (("2025-01-26", 2025, "FY"), "2025-07-27", (2026, 2)),
        (("2025-01-26", 2025, "FY"), "2021-01-31", (2021, 4)),
        (("2025-01-26", 2025, "FY"), "2025-02-26", (2026, 1)),
        (("2022-01-29", 2021, "FY"), "2024-02-03", (2023, 4)),  # A year of 53 weeks.
        (("2024-02-03", 2023, "FY"), "2024-05-25", (2024, 1)),  # A first quarter of 16 weeks.
        (("2023-12-30", 2023, "FY"), "2024-09-07", (2024, 3)),  # Three quarters of 12.
        (("2023-07-29", 2024, "Q2"), "2023-01-28", (2023, 4)),
    ],
)
def test_a_day_is_placed_by_the_companys_own_names(stated, day, place):
    assert calendar(stated).place(date.fromisoformat(day)) == place


def test_bounds():
    june = calendar(("2024-06-30", 2024, "FY"))
    assert june.bounds(2023) == (date(2022, 7, 1), date(2023, 6, 30))
    assert june.bounds(2025, 3) == (date(2025, 1, 1), date(2025, 3, 31))
    weeks = calendar(("2023-01-28", 2022, "FY"), ("2024-02-03", 2023, "FY"))
    assert weeks.bounds(2023) == (date(2023, 1, 29), date(2024, 2, 3))


def test_with_no_stated_period_years_are_the_calendars():
    unknown = calendar(("soon", 2024, "FY"), ("2024-06-30", None, None))
    assert (unknown.known, unknown.bounds(2024), unknown.place(date(2024, 4, 1))) == (False, None, (2024, 2))
