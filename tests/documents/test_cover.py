import pytest

from kit.documents import extract

HEADING = "UNITED STATES\nSECURITIES AND EXCHANGE COMMISSION\nWashington, D.C. 20549\n"
BASIS = "\nREPORT PURSUANT TO SECTION 13\n"


def details(source, name="a.txt"):
    text = extract(source if isinstance(source, bytes) else source.encode(), name)
    return text.form, text.period_end, text.fiscal_year, text.fiscal_period, text.filed


@pytest.mark.parametrize(
    ("form", "period", "expected"),
    [
        ("FORM 10-K", "For the fiscal year ended June 30, 1999", ("10-K", "1999-06-30", 1999, "FY")),
        ("Form 10–K/A", "FISCAL YEAR ENDED: JANUARY 1,2023", ("10-K/A", "2023-01-01", 2022, "FY")),
        ("______ FORM 10-K ___", "year ended May 3, 2020", ("10-K", "2020-05-03", 2020, "FY")),
        ("FORM 20-F", "For the fiscal year ended 31 March 2020", ("20-F", "2020-03-31", 2020, "FY")),
        ("FORM\n10-Q", "For the quarterly period ended\nSept. 30, 2021", ("10-Q", "2021-09-30", None, None)),
        (
            "FORM 8-K",
            "May 3, 2023\nDate of Report (Date of earliest event)",
            ("8-K", "2023-05-03", None, None),
        ),
        ("FORM 10-K", "For the fiscal year ended February 31, 2020", ("10-K", None, None, None)),
    ],
)
def test_cover_pages(form, period, expected):
    assert details(HEADING + form + BASIS + period) == (*expected, None)


@pytest.mark.parametrize(
    ("end", "named", "year"),
    [("January 29, 2022", 2021, 2021), ("January 30, 2022", 2022, 2022), ("June 30, 2022", 2021, 2022)],
)
def test_a_year_that_ends_by_march_takes_the_name_that_the_report_uses(end, named, year):
    report = f"{HEADING}FORM 10-K{BASIS}For the fiscal year ended {end}\nSales rose in fiscal {named}."
    assert details(report)[2] == year


def test_a_filing_date_is_taken_only_where_stated():
    header = "CONFORMED SUBMISSION TYPE:\t10-K405\nFILED AS OF DATE:\t\t19990928\n"
    assert details(header + HEADING + "FORM 10-K" + BASIS) == ("10-K405", None, None, None, "1999-09-28")


@pytest.mark.parametrize(
    "source",
    [
        "See our Form 10-K for the fiscal year ended June 30, 2020, filed pursuant to the Act.",
        "Securities and Exchange Commission\nRe: Form 10-K for the year ended June 30, 2020" + BASIS,
        "Reports filed with the\nSecurities and Exchange Commission, such as our\nForm 10-K for the "
        "year ended June 30, 2020, under the heading Risk Factors",
    ],
)
def test_a_mention_of_a_form_is_not_a_filing(source):
    assert details(source) == (None,) * 5


def test_dei_facts_come_before_the_cover():
    def fact(name, value):
        return f'<ix:nonNumeric name="dei:{name}" contextRef="c">{value}</ix:nonNumeric>'

    hidden = fact("DocumentFiscalYearFocus", 2026) + fact("DocumentFiscalPeriodFocus", "Q2")
    end = fact("DocumentPeriodEndDate", fact("CurrentFiscalYearEndDate", "July&#160;27") + ", 2025")
    source = f"<ix:header>{hidden}</ix:header>{fact('DocumentType', '<b>10-Q</b>')}<p>{end}"
    assert details(source, "a.htm") == ("10-Q", "2025-07-27", 2026, "Q2", None)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("filings/AAPL/10-Q/2025-08-01.htm", ("10-Q", "2025-06-28", 2025, "Q3")),
        ("filings/OLD/10-K/medicis-1999.htm", ("10-K", "1999-06-30", 1999, "FY")),
        ("filings/OLD/20-F/loncor-2016.htm", ("20-F", "2015-12-31", 2015, "FY")),
        ("financebench/pdfs/BESTBUY_2024Q2_10Q.pdf", ("10-Q", "2023-07-29", 2024, "Q2")),
    ],
)
def test_real_filings(shared, path, expected):
    assert details((shared / path).read_bytes(), path) == (*expected, None)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (f"{HEADING}FORM 10-K{BASIS}Tolvane  Mills, Inc.\n_____\n(Exact name of registrant)", "a.txt"),
        ('<p><ix:nonNumeric name="dei:EntityRegistrantName">Tolvane Mills, Inc.</ix:nonNumeric>', "a.htm"),
        ("Tolvane Mills, Inc. Reports Results", "a.txt"),
    ],
)
def test_the_company(source, name):
    assert extract(source.encode(), name).company == "Tolvane Mills, Inc."


@pytest.mark.parametrize(
    "dated",
    ["March 3, 2025\nDate of Report (Date of earliest event reported)", "Date of Report: March 3, 2025"],
)
def test_a_current_report_has_its_own_date_and_not_one_from_its_body(dated):
    body = "\nWe announced results for the year ended December 31, 2024."
    assert details(f"{HEADING}FORM 8-K{BASIS}{dated}{body}")[1] == "2025-03-03"
    assert details(f"{HEADING}FORM 8-K{BASIS}{body}")[1] is None


@pytest.mark.parametrize(
    ("form", "end", "body", "expected"),
    [
        ("10-K", "January 29, 2022", "Fiscal 2021 was the 52 weeks ended January 29, 2022.", (2021, "FY")),
        ("10-K", "January 29, 2022", "Sales rose in 2021. During 2021 we opened stores.", (2021, "FY")),
        ("10-K", "February 3, 2024", "Fiscal 2023 had 53 weeks and ended February 3, 2024.", (2023, "FY")),
        ("10-K", "March 31, 2024", "The year ended March 31, 2024 (“FY2023”) was good.", (2023, "FY")),
        ("10-Q", "July 29, 2023", "The second quarter of fiscal 2024 ended on July 29, 2023.", (2024, "Q2")),
        ("10-Q", "July 29, 2023", "The 26 weeks ended July 29, 2023. Second quarter 2023.", (2023, "Q2")),
        ("10-Q", "July 29, 2023", "Sales for the six months ended July 29, 2023.", (None, "Q2")),
        ("10-Q", "September 30, 2023", "See our report for the year ended June 30, 2023.", (2024, "Q1")),
        ("10-Q", "Commission file\nJune 30, 2023", "The six months ended June 30, 2023.", (2023, "Q2")),
    ],
)
def test_a_report_without_xbrl_has_the_companys_own_name_for_its_period(form, end, body, expected):
    assert details(f"{HEADING}FORM {form}{BASIS}For the period ended {end}\n{body}")[2:4] == expected


def test_a_current_report_that_holds_its_release_has_the_releases_period():
    cover = f"{HEADING}FORM 8-K{BASIS}Date of Report: February 4, 2025\nItem 2.02\nSee Exhibit 99.1\n"
    release = "Exhibit 99.1\nTolvane Reports Fourth Quarter 2024 Results\n" + "Sales rose.\n" * 200
    assert details(cover) == ("8-K", "2025-02-04", None, None, None)
    assert details(cover + release) == ("8-K", None, 2024, "Q4", "2025-02-04")
