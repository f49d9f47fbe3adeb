"""An invented annual report with Items, a statement and page numbers."""


def report(year, business, risks=("Demand may fall.",)):
    revenue = {2023: "900", 2024: "1,100", 2025: "1,254", 2026: "1,500"}
    rows = [
        ("Revenue", f"${revenue[year]}", f"${revenue[year - 1]}"),
        ("Cost of revenue", "400", "400"),
        ("Research and development", "120", "120"),
        ("Income tax expense", "(30)", "(30)"),
        ("Net income", "$210", "$210"),
    ]
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    pages = [
        "<p>SECURITIES AND EXCHANGE COMMISSION</p><p>FORM 10-K</p><p>ANNUAL REPORT PURSUANT TO SECTION 13</p>"
        f"<p>For the fiscal year ended December 31, {year}</p><p>Acme Corp</p>",
        f"<p><b>Item 1. Business</b></p><p>{business}</p>",
        "<p><b>Item 1A. Risk Factors</b></p>" + "".join(f"<p>{risk}</p>" for risk in risks),
        "<p><b>Item 8. Financial Statements</b></p><p>Consolidated Statements of Income</p>"
        '<p>(In millions)</p><table><tr><td></td><td colspan="2">Year Ended December 31,</td></tr>'
        f"<tr><td></td><td>{year}</td><td>{year - 1}</td></tr>{cells}</table>",
        "<p><b>Note 1 - Leases</b></p><p>We lease one plant.</p>"
        "<p><b>Note 2 - Debt</b></p><p>We have none.</p>",
    ]
    breaks = '<hr style="page-break-after:always">'
    return breaks.join(f"{page}<p>{number}</p>" for number, page in enumerate(pages, 1)).encode()
