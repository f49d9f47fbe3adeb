"""Invented statements, and the ways to read them."""

import hashlib

from kit.analysis.financials.reports import report_of
from kit.store.file import File
from kit.store.inventory import Inventory
from tests.analysis.figures.samples import table

COVER = (
    "<p>SECURITIES AND EXCHANGE COMMISSION</p><p>FORM 10-K</p><p>Annual report pursuant to Section 13</p>"
    "<p>For the fiscal year ended December 31, 2024</p>"
    f"<p>{'We weave cloth. ' * 30}</p>"
)
YEARS = "|Year ended December 31, 2024|Year ended December 31, 2023"
INCOME = (
    "Revenue|$ 9,120|$ 8,433",
    "Cost of revenue|5,017|4,808",
    "Gross profit|4,103|3,625",
    "Selling and administrative|1,911|1,762",
    "Operating income|2,192|1,863",
    "Interest expense|144|171",
    "Interest income|37|29",
    "Income before income taxes|2,085|1,721",
    "Income taxes|438|361",
    "Net income|$ 1,647|$ 1,360",
    "Diluted earnings per share|$ 3.29|$ 2.70",
)


def page(title, *rows, note="(In millions, except per share amounts)"):
    return f"<h2>{title}</h2><p>{note}</p>{table(*rows)}<p>See accompanying notes.</p>"


def document(*pages, cover=COVER):
    return f"<html><body>{cover}{''.join(pages)}</body></html>"


def income_statement(*rows, cover=COVER):
    return document(page("Consolidated Statements of Income", *(rows or (YEARS, *INCOME))), cover=cover)


def listed(store, files, *, absent=()):
    """An inventory of {path: content}, with the bytes stored."""
    entries = []
    for path, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        if path not in absent:
            store.blobs.put([data])
        entries.append(File(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest()))
    return Inventory.versioned_by_content("T", entries)


def first_report(store, files, **options):
    inventory = listed(store, files, **options)
    return report_of(store, inventory, inventory.file(next(iter(files))))


def figures_of(report, metric):
    return [report.sum_of(terms, metric) for terms in report.sums(metric)]


def sums(statement):
    """Each total's label, with the signed labels of its rows."""
    found = {}
    for row in statement.rows:
        if row.parent is not None:
            found.setdefault(statement.rows[row.parent].label, []).append("+-"[row.weight < 0] + row.label)
    return found


def values(statement, label):
    row = next(row for row in statement.rows if row.label == label)
    return [entry and entry.value for entry in row.entries]
