"""Small invented filings, with a form feed between pages."""

from tests.files import write_files

INCOME = """Consolidated Statements of Earnings
(in millions) {year} {before}
Net sales $ 9,{year_end}0 $ 8,100
Cost of products sold 5,200 4,900
Operating profit 1,400 1,200
Earnings before income taxes 1,300 1,100
Income taxes 300 250
Net earnings $ 1,000 $ 850
Diluted earnings per share $ 2.00 $ 1.70
See accompanying notes."""
BALANCE = """Consolidated Balance Sheets
(in millions) {year} {before}
Cash $ 1,500 $ 1,300
Inventories 2,100 1,900
Total assets 12,000 11,000
Accounts payable 1,700 1,600
Total liabilities 7,000 6,500
Retained earnings 5,000 4,500
See accompanying notes."""
CASH = """(in millions) {year} {before}
Net earnings $ 1,000 $ 850
Depreciation 400 380
Cash provided by operating activities 1,600 1,400
Additions to property (700) (650)
Cash used in investing activities (700) (650)
Cash used in financing activities (700) (600)"""
DIGEST = """Selected Financial Data
Statement of Earnings Data
Net sales $ 9,000 $ 8,100
Operating profit 1,400 1,200
Income taxes 300 250
Net earnings 1,000 850
Diluted earnings per share 2.00 1.70
Dividends 1.00 0.90"""
COVER = """UNITED STATES
SECURITIES AND EXCHANGE COMMISSION
Washington, D.C. 20549
FORM {form}
REPORT PURSUANT TO SECTION 13 OF THE SECURITIES EXCHANGE ACT OF 1934
{period}
HARBOR KETTLE, INC.
(Exact name of registrant as specified in its charter)"""
STORES = "We ran {} stores when the period closed, most of them leased, and each serves the town it is in."
BOAST = "Harbor Kettle is a name people trust. Harbor Kettle kettles carry the Harbor Kettle mark everywhere."


def annual(year):
    """Its year ends in June. Pages 4, 5 and 6 are the statements; the last has no title."""
    numbers = {"year": year, "before": year - 1, "year_end": year % 100}
    cover = COVER.format(form="10-K", period=f"For the fiscal year ended June 30, {year}")
    statements = [page.format(**numbers) for page in (INCOME, BALANCE, CASH)]
    return "\f".join([cover, STORES.format(year - 1900), DIGEST, *statements, BOAST])


def quarterly(ended):
    return (
        COVER.format(form="10-Q", period=f"For the quarterly period ended {ended}")
        + "\f"
        + STORES.format(130)
    )


def current(day, news):
    cover = COVER.format(form="8-K", period=f"Date of Report (Date of earliest event reported): {day}")
    return f"{cover}\fItem 8.01 Other Events.\n{news}\nSIGNATURES"


FILES = {
    "a.txt": annual(2021),
    "b.txt": annual(2023),
    "c.txt": annual(2022),
    "d.txt": quarterly("September 30, 2023"),
    "e.txt": quarterly("December 31, 2023"),
    "f.txt": current("March 3, 2023", "A fire closed the foundry."),
    "g.txt": current("May 9, 2023", "The board chose a new chair."),
    "h.txt": "Harbor Kettle Reports Fourth Quarter Results\nExpects FY24 adjusted EPS of $2.40\n"
    "August 2, 2023. Sales rose in the quarter (Q4 FY23), and the guidance assumes that they go on rising.",
}


async def snapshot_of(client, folder, files, ticker="HKET"):
    await client.evidence.add(ticker, write_files(folder / ticker, files))
    return await client.evidence.snapshot(ticker)
