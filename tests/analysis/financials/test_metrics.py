"""Each case is a way that companies lay out a statement, with what it must give. None is a gap."""

import pytest

from tests.analysis.financials.typed import read

INCOME = {
    "parts under headings, with unlabelled totals": (
        """
        Revenues:
          Products | 700
          Services | 231
          | 931
        Cost of revenues:
          Products | 410
          Hosting | 93
        Operating expenses:
          Research, development and engineering expenses | 61
          Selling, general and administrative | 127
        Operating profit | 240
        Interest expense, net of amounts capitalized | -17
        Earnings before income taxes | 223
        Income tax (expense) benefit | -47
        Net earnings | 176
        Less: Net earnings attributable to noncontrolling interests | 11
        Net earnings attributable to Loom Corp. | 165
        """,
        "revenue=931 cost_of_revenue=503 gross_profit=428 research_and_development=61 operating_income=240 "
        "interest_expense=17 pretax_income=223 income_tax=47 net_income=165 consolidated_net_income=176",
    ),
    "revenues and costs with no totals": (
        """
        Product revenue, net | 700
        Collaboration revenue | 231
        Cost of services (exclusive of items shown below) | 410
        Cost of wireless equipment | 93
        General and administrative | 127
        Income from operations | 301
        Interest expense (income), net | 17
        Income before taxes | 284
        Benefit from income taxes | 23
        Net income | 307
        """,
        "revenue=931 cost_of_revenue=503 income_tax=-23 net_income=307 interest_expense=None",
    ),
    "net income comes after the minority": (
        """
        Net sales | 931
        Cost of sales | 503
        Income before income taxes and minority interest | 428
        Provision for income taxes | 97
        Income before minority interest | 331
        Minority interest in earnings of subsidiaries | 13
        Net income | 318
        Preferred stock dividends | 7
        Net income available to common stockholders | 311
        """,
        "net_income=318 consolidated_net_income=331 net_income_to_common=311 pretax_income=428",
    ),
    "the parent's share is not printed": (
        """
        Revenue | 931
        Operating costs | 503
        Income before income taxes | 428
        Income taxes | 97
        Net income | 331
        Net income attributable to noncontrolling interests | 13
        Preferred dividends | 7
        Net income attributable to common shareholders | 311
        """,
        "net_income=318 gross_profit=None cost_of_revenue=None",
    ),
    "a loss printed without brackets": (
        """
        Research and development | 410
        General and administrative | 93
        Operating loss | 503
        Interest income | -17
        Net loss | 486
        Net loss per share, basic and diluted | 1.25
        Weighted-average shares, basic and diluted | 389sh
        """,
        "operating_income=-503 net_income=-486 research_and_development=410 eps_diluted=-1.25 "
        "shares_diluted=389 revenue=None",
    ),
    "IFRS": (
        """
        Revenue | 931
        Cost of sales | -503
        Gross profit | 428
        Other income | 19
        Administrative expenses | -127
        Operating profit | 320
        Finance costs | -17
        Profit before taxation | 303
        Taxation | -71
        Profit for the year | 232
        Attributable to:
        Owners of the parent | 219
        Non-controlling interests | 13
        Earnings per share from continuing operations
        Diluted | 2.01
        Earnings per share
        Basic | 2.19
        Diluted | 2.17
        """,
        "revenue=931 cost_of_revenue=503 income_tax=71 interest_expense=17 net_income=219 "
        "noncontrolling_income=13 eps_diluted=2.17",
    ),
    "a bank with no total of revenue": (
        """
        Interest income:
          Loans | 700
          Securities | 231
          Total interest income | 931
        Interest expense:
          Deposits | 410
          Borrowings | 93
          Total interest expense | 503
        Net interest income | 428
        Provision for credit losses | 31
        Net interest income after provision for credit losses | 397
        Noninterest income:
          Trust revenue | 61 | us-gaap:RevenueFromContractWithCustomerExcludingAssessedTax
          Card revenue | 43
          Total noninterest income | 104
        Noninterest expense | 277
        Income before income taxes | 224
        Applicable income taxes | 47
        Net income | 177
        """,
        "revenue=532 interest_expense=503 credit_loss_provision=31 gross_profit=None operating_income=None",
    ),
    "a bank whose operating income is its revenue": (
        """
        Interest income | 931
        Interest expense | -503
        Net interest income | 428
        Net fee and commission income | 104
        Total operating income | 532
        Operating expenses | -277
        Profit before tax | 255
        """,
        "revenue=532 operating_income=None",
    ),
    "an insurer that also sells products": (
        """
        Revenues:
        Premiums | 700
        Products | 231
        Total revenues | 931
        Operating costs:
        Medical costs | 610
        Cost of products sold | 193
        Total operating costs | 803
        Earnings from operations | 128
        """,
        "revenue=931 policy_benefits=610 gross_profit=None operating_income=128",
    ),
    "partners' share, and a table of costs underneath": (
        """
        Revenue | 931
        Cost of revenue | 503
        Research and development | 97
        Net income | 331
        Net income attributable to joint venture partners | -13
        Net income attributable to Loom Trust | 318
        Includes stock-based compensation as follows:
        Cost of revenue | 7
        Research and development | 19
        """,
        "net_income=318 noncontrolling_income=13 cost_of_revenue=503 research_and_development=97",
    ),
    "classes of shares": (
        """
        Net income | 176
        Diluted earnings per share:
          Class B common stock | 2.91
          Class A common stock | 3.20
        Pro forma diluted earnings per share | 2.50
        """,
        "eps_diluted=3.2",
    ),
    "depositary shares": (
        """
        Net income | 176
        Earnings per ordinary share:
          Diluted | 0.40
        Earnings per ADS:
          Diluted | 3.20
        """,
        "eps_diluted=3.2",
    ),
    "tags, with parts as members": (
        """
        Cloth | 700 | us-gaap:Revenues us-gaap:ProductMember
        Dyeing | 231 | us-gaap:Revenues us-gaap:ServiceMember
        Takings | 931 | us-gaap:SalesRevenueNet
        Outgoings | 503 | us-gaap:CostOfGoodsSold
        Net income | 428 | us-gaap:ProfitLoss
        Others' share | 13 | us-gaap:NetIncomeLossAttributableToNoncontrollingInterest
        Ours | 415 | us-gaap:NetIncomeLoss
        """,
        "revenue=931 cost_of_revenue=503 net_income=415 consolidated_net_income=428",
    ),
}

BALANCE = {
    "gross amounts, leases and a mezzanine": (
        """
        Current assets:
          Cash and cash equivalents | 101
          Restricted cash | 7
          Accounts receivable — net of allowances of $95 | 211
          Other receivables | 13
          Inventories:
            Finished goods | 53
            Raw materials | 29
          Total current assets | 414
        Property, plant and equipment | 907
        Less: Accumulated depreciation | -311
        Long-term receivables | 37
        Total assets | 1047
        Current liabilities:
          Accounts payable | 149
          Accrued interest on long-term debt | 3
          Debt issuance costs payable | 2
          Current portion of long-term debt and finance leases | 43
          Commercial paper | 19
          Current operating lease liabilities | 11
          Total current liabilities | 227
        Long-term debt | 283
        Finance lease obligations | 31
        Self-insurance (Note G) | 17
        Redeemable noncontrolling interests | 23
        Equity:
          Common stock | 59
          Retained earnings | 366
          Noncontrolling interests | 41
          Total stockholders' equity | 466
        Total liabilities and equity | 1047
        """,
        "cash=101 receivables=211 inventory=82 ppe=596 payables=149 total_debt=345 total_liabilities=558 "
        "equity=425 current_liabilities=227",
    ),
    "IFRS, with unlabelled totals": (
        """
        ASSETS
        Non-current assets
        Property, plant and equipment | 596
        Trade and other receivables | 37
        | 633
        Current assets
        Inventories | 82
        Trade and other receivables | 211
        Cash and cash equivalents | 101
        | 394
        Total assets | 1027
        Equity
        Share capital | 59
        Retained earnings | 366
        Equity attributable to owners of the parent | 425
        Non-controlling interests | 41
        Total equity | 466
        Non-current liabilities
        Interest-bearing loans and borrowings | 283
        Lease liabilities | 31
        Trade and other payables | 17
        | 331
        Current liabilities
        Trade and other payables | 149
        Borrowings | 81
        | 230
        Total equity and liabilities | 1027
        """,
        "current_assets=394 receivables=211 ppe=596 payables=149 current_liabilities=230 total_debt=364 "
        "long_term_debt=283 total_liabilities=561 equity=425",
    ),
    "a utility, with subtotals of debt": (
        """
        Property, plant and equipment | 907
        Accumulated depreciation | -311
        Property, plant and equipment, net | 596
        Current assets:
        Cash, cash equivalents and restricted cash | 101
        Materials and supplies | 29
        Total current assets | 130
        Total assets | 726
        Capitalization:
        Common stock | 59
        Retained earnings | 166
        Total common shareholders' equity | 225
        Long-term debt | 283
        Redeemable preferred stock at redemption value | 3
        Total long-term debt | 286
        Total capitalization | 511
        Current liabilities:
        Short-term debt | 66
        Accounts payable and accrued liabilities | 149
        Total current liabilities | 215
        Total capitalization and liabilities | 726
        """,
        "ppe=596 cash=None payables=None inventory=29 total_debt=352 equity=225 total_liabilities=501",
    ),
    "a bank, which lends and holds shares": (
        """
        Cash and due from banks | 101
        Loans, net of allowance | 907
        Preferred stock | 29
        Premises and equipment, net | 53
        Total assets | 1090
        Deposits | 811
        Short-term borrowings | 43
        Federal Home Loan Bank advances | 61
        Subordinated notes | 19
        Total liabilities | 934
        Preferred stock | 37
        Common stock | 119
        Total shareholders' equity | 156
        Total liabilities and shareholders' equity | 1090
        """,
        "cash=None current_assets=None total_debt=123 short_term_debt=43 deposits=811 loans=907 equity=156 "
        "preferred_stock=37 ppe=53",
    ),
    "classes of property, and the subsidiaries' amounts repeated below": (
        """
        Cash and cash equivalents (including restricted cash of $7) | 101
        Land | 211
        Furniture and equipment | 696
        | 907
        Less accumulated depreciation | 311
        | 596
        Goodwill | 53
        Total assets | 750
        Automotive | 283 | us-gaap:LongTermDebtNoncurrent loom:AutomotiveMember
        Leasing arm | 149 | us-gaap:LongTermDebtNoncurrent loom:FinanceMember
        Stockholders' equity | 318
        Total liabilities and stockholders' equity | 750
        Included above, of variable interest entities:
        Long-term debt | 97
        """,
        "cash=None cash_and_restricted_cash=101 ppe=596 total_debt=432 total_liabilities=432",
    ),
    "no debt": (
        """
        Cash | 101
        Goodwill | 53
        Total assets | 154
        Operating lease liabilities | 31
        Stockholders' equity | 123
        Total liabilities and stockholders' equity | 154
        """,
        "total_debt=None total_liabilities=31",
    ),
}

CASH_FLOW = {
    "several kinds of amortization and of payout": (
        """
        Net income | 331
        Depreciation | 61
        Amortization of purchased intangibles | 23
        Amortization of debt discount and issuance costs | 7
        Amortization of operating lease right-of-use assets | 13
        Amortization of content assets | 97
        Dividends from affiliates | 5
        Inventories | -29
        Net cash provided by operating activities | 508
        Capital expenditures, net of construction payable | -127
        Proceeds from sales of property and equipment | 11
        Purchases of investments | -53
        Net cash used in investing activities | -169
        Cash dividends paid | -71
        Dividends paid to noncontrolling interests | -3
        Share repurchases - common | -89
        Share repurchases - preferred | -2
        Shares repurchased for tax withholdings on vesting | -17
        Net cash used in financing activities | -182
        Net increase in cash | 157
        Purchases of property and equipment not yet paid | 19
        """,
        "depreciation_and_amortization=84 operating_cash_flow=508 capex=127 dividends_paid=71 buybacks=89 "
        "change_in_inventory=-29 inventory=None",
    ),
    "IFRS, where operations come before tax": (
        """
        Profit before tax | 331
        Depreciation of property, plant and equipment | 61
        Depreciation of right-of-use assets | 13
        Amortisation of intangible assets | 23
        Cash generated from operations | 428
        Income taxes paid | -71
        Net cash inflow from operating activities | 357
        Payments for property, plant and equipment | -127
        Acquisition of subsidiaries, net of cash acquired | -53
        Net cash outflow from investing activities | -180
        Purchase of own shares | -89
        Dividends paid to equity holders of the parent | -37
        Net cash outflow from financing activities | -126
        """,
        "operating_cash_flow=357 depreciation_and_amortization=84 capex=127 buybacks=89 dividends_paid=37",
    ),
    "discontinued operations, and a tag of the company's own": (
        """
        Operating activities:
          Income from continuing operations | 331
          Depreciation and amortization | 61
          Net cash provided by operating activities of continuing operations | 392
          Net cash used in operating activities of discontinued operations | -13
          Net cash provided by operating activities | 379
        Investing activities:
          Purchases related to property and equipment and intangible assets | -127 | loom:Purchases
          Other | 11
          Net cash used in investing activities | -116
        """,
        "operating_cash_flow=379 capex=127 dividends_paid=None",
    ),
}
CASES = {"income": INCOME, "balance": BALANCE, "cash_flow": CASH_FLOW}


@pytest.mark.parametrize(("kind", "case"), [(kind, case) for kind in CASES for case in CASES[kind]])
def test_a_layout_gives_its_metrics(kind, case):
    text, expected = CASES[kind][case]
    pairs = (pair.split("=") for pair in expected.split())
    wanted = {name: None if amount == "None" else float(amount) for name, amount in pairs}
    statement, amounts, gaps = read(kind, text)
    assert {name: amounts.get(name) for name in wanted} == wanted
    assert not gaps.keys() & amounts.keys()
    names = [row.name for row in statement.rows if row.name]
    assert len(names) == len(set(names))


def test_a_part_never_has_the_name_of_a_sum():
    statement, amounts, _ = read("income", INCOME["revenues and costs with no totals"][0])
    assert [row.name for row in statement.rows[:4]] == ["product_revenue", "other_revenue", None, None]
    assert "revenue" in amounts


def test_a_gap_names_what_is_printed_instead():
    _, _, gaps = read("balance", BALANCE["a utility, with subtotals of debt"][0])
    assert (
        gaps["cash"] == "The balance sheet has no line that is surely cash. It has cash_and_restricted_cash."
    )


def test_a_tax_that_is_in_no_sum_has_no_known_sign():
    _, amounts, gaps = read("income", "Revenue | 931\nIncome tax (expense) benefit | 47")
    assert "income_tax" not in amounts
    assert "a cost or a gain" in gaps["income_tax"]
