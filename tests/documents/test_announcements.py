import random

import pytest

from kit.documents import extract
from kit.documents.announcements import read_announcement, read_file_name


def read(text):
    return " ".join(str(part) for part in read_announcement(text) if part)


RELEASES = {
    "Tolvane Reports Q4 FY24 Results\nLEEDS, Aug. 6, 2024 - Sales rose.": "2024 Q4 2024-08-06",
    "Tolvane Announces Financial Results for Second Quarter Fiscal 2025\nAugust 28, 2024\n"
    "Tolvane (NASDAQ: TLV) today reported revenue for the second quarter ended July 28, 2024, of $30.0 "
    "billion.": "2025 Q2 2024-07-28 2024-08-28",
    "Tolvane Reports Fourth Quarter and Full Year Results; Provides 2025 Guidance\n"
    "DAYTON, February 4, 2025 /PRNewswire/ -- Tolvane today reported results for the quarter ended "
    "December 31, 2024. For the year "
    "ending December 31, 2025 it expects more.": "2024 Q4 2024-12-31 2025-02-04",
    "Tolvane Announces Fourth Quarter Results and Fiscal 2026 Outlook\nMarch 4, 2025\nSales for the "
    "13 weeks ended February 1, 2025 rose. "
    "Fourth quarter fiscal 2025 margin too.": "2025 Q4 2025-02-01 2025-03-04",
    "Tolvane Reports Fiscal 2023 Results and Issues First Quarter 2024 Guidance\nMarch 5, 2024 - Tolvane "
    "today announced results for the 53 weeks ended February 3, 2024.": "2023 FY 2024-02-03 2024-03-05",
    "Tolvane Reports Fourth Quarter Results\nJanuary 30, 2024 - Tolvane today announced results for the "
    "14 weeks ended January 2, 2024.": "2023 Q4 2024-01-02 2024-01-30",
    "25 July 2024\nTolvane plc\nHalf-year results for the six months ended 30 June 2024\n": (
        "2024 H1 2024-06-30 2024-07-25"
    ),
    "Tolvane PLC\nInterim Results 2024/25\n3 October 2024\n"
    "In the 26 weeks ended 24 August 2024 sales rose.": ("2025 H1 2024-08-24 2024-10-03"),
    "Tolvane plc\nPreliminary results\nfor the year ended 30 September 2024\n21 November 2024": (
        "2024 FY 2024-09-30 2024-11-21"
    ),
    "Tolvane Group\nH1 FY25 Results\n": "2025 H1",
    "Tolvane AB\nInterim report Q3 2024\n": "2024 Q3",
    "TOLVANE 3Q24 EARNINGS RELEASE\n": "2024 Q3",
    "Tolvane Reports Second-Quarter and First-Half 2024 Results": "2024 Q2",
    "Tolvane Reports Fiscal 2024 Third Quarter Results": "2024 Q3",
    "Tolvane Reports Record Revenue for the\nThird Quarter of 2024": "2024 Q3",
    "Cloud Strength Drives Third Quarter Results\nREDMOND - April 25, 2024 - Tolvane Corp. today announced "
    "the following results for the quarter ended March 31, 2024.": "2024 Q3 2024-03-31 2024-04-25",
    "Tolvane Air Announces June Quarter 2024 Financial Results\nATLANTA, July 11, 2024 - Revenue rose.\n"
    "Six Months Ended June 30, 2024": "2024 Q2 2024-06-30 2024-07-11",
    "Tolvane Reports First Quarter 2023 Results\nApril 18, 2023 - Sales rose. See our report for the "
    "fiscal year ended January 1, 2023.": "2023 Q1 2023-04-18",
    "Tolvane Reports First Quarter 2024 Results\nConference call at 5 p.m. today\nMay 2, 2024": (
        "2024 Q1 2024-05-02"
    ),
    "Tolvane Announces 2025 Guidance and Reports Fourth Quarter 2024 Results": "2024 Q4",
    "Tolvane Reports Q1 Earnings of $1.20, up 12% from Q1 2023\nApril 20, 2024": "2024 Q1 2024-04-20",
    "Tolvane plc\nInterim results for the six months ended 30 September 2024\nH1 FY25 sales rose.": (
        "2025 H1 2024-09-30"
    ),
    "Tolvane Q3 2024 Shareholder Letter": "2024 Q3",
    "Tolvane Reports Fourth Quarter Results\nSales for the 14 weeks ended February 3, 2024 rose. In the "
    "fourth quarter of fiscal 2024 we expect a new store.": "Q4 2024-02-03",
    # Its year ends in January, and only the year before is named.
    "Tolvane Reports Third Quarter Results\nNovember 22, 2024 - Sales for the quarter ended November 2, 2024 "
    "rose compared with the third quarter of fiscal 2024.": "Q3 2024-11-02 2024-11-22",
}


@pytest.mark.parametrize(("text", "expected"), RELEASES.items(), ids=range(len(RELEASES)))
def test_a_release_has_its_own_period_and_not_that_of_its_guidance(text, expected):
    assert read(text) == f"release {expected}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tolvane (TLV) Q2 2025 Earnings Call Transcript\nAug 28, 2024", "transcript 2025 Q2 2024-08-28"),
        ("Tolvane\nQ3 FY24\nEarnings Conference Call\nOperator: Welcome to it.", "transcript 2024 Q3"),
        (
            "Operator: Good day, and welcome to Tolvane's first quarter 2024 earnings conference call. All "
            "lines are muted until the questions begin.\nAnn Lee: Thank you all.\nOperator: Next, please.",
            "transcript 2024 Q1",
        ),
        ("Transcript\nTolvane at a bank's conference\nMay 7, 2024", "transcript 2024-05-07"),
        (
            "Tolvane plc\nAnnual Report and Accounts 2023\nFor the year ended 30 June 2023",
            "annual 2023 FY 2023-06-30",
        ),
        ("2022\nANNUAL REPORT\nDear shareholders,", "annual 2022 FY"),
        ("Tolvane to Announce Third Quarter 2024 Results on October 24, 2024", "other"),
        ("Tolvane Announces Date of Second Quarter 2024 Earnings Release and Conference Call", "other"),
        (
            "Tolvane Announces Third Quarter Dividend\nDAYTON, May 3, 2024 - It is payable.",
            "other 2024-05-03",
        ),
        ("Tolvane Announces Results of Phase 3 Trial in the Second Quarter", "other"),
        ("Q2 2024 Earnings Presentation", "other"),
        ("Notes on Q2 2024 results\nThey were fine.", "other"),
        ("We read the annual report for 2023. The company reports second quarter results in July.", "other"),
        ("Item 1A. Risk Factors\nWe depend on one supplier.", "unknown"),
    ],
    ids=lambda value: value[:20],
)
def test_other_kinds(text, expected):
    assert read(text) == expected


def test_a_name_counts_only_if_it_gives_the_kind_the_year_and_the_quarter():
    assert read_file_name("TOLVANE_2022Q4_EARNINGS.pdf")[:3] == ("release", 2022, "Q4")
    assert read_file_name("q1-fy25-earnings-call.pdf")[:3] == ("transcript", 2025, "Q1")
    for name in ("2022Q4.pdf", "earnings-2022.pdf", "Q4-2022-earnings-slides.pdf"):
        assert read_file_name(name)[:3] == ("unknown", None, None)


def test_any_words_can_be_read():
    chance = random.Random(15)
    words = [
        *" ".join(RELEASES).split(" "),
        "February 30, 2024",
        "FY0000",
        "\n",
        "transcript",
        "Annual Report\n",
    ]
    for _ in range(300):
        found = read_announcement(" ".join(chance.choices(words, k=40)))
        assert (
            not (found.period_end and found.fiscal_year)
            or abs(found.period_end.year - found.fiscal_year) <= 1
        )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("BESTBUY_2023Q4", (2023, "Q4", "2023-01-28", "2023-03-02")),
        ("JOHNSON_JOHNSON_2022Q4", (2022, "Q4", "2023-01-01", "2023-01-24")),
        ("SALESFORCE_2024Q1", (2024, "Q1", "2023-04-30", "2023-05-31")),
        (None, (2024, "Q3", "2024-11-02", "2024-11-22")),
    ],
)
def test_real_releases(shared, name, expected):
    path = f"financebench/pdfs/{name}_EARNINGS.pdf" if name else "filings/OLD/8-K/buckle-exhibit-99.htm"
    text = extract((shared / path).read_bytes(), path)
    assert (text.report_kind, text.fiscal_year, text.fiscal_period, text.period_end, text.filed) == (
        "release",
        *expected,
    )


def test_a_period_end_may_stand_only_in_the_headings_of_tables():
    opening = "Tolvane Reports Q2 2023 Results\nLEEDS (July 20, 2023) - A deal closed on July 11, 2023.\n"
    tables = "Second Quarter\nJuly 2, 2023 July 3, 2022\nSales 812 700\n" * 2
    assert read(opening + tables) == "release 2023 Q2 2023-07-02 2023-07-20"
