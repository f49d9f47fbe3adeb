"""Small filings and workbooks for the tests."""

import io

from kit.documents import extract
from kit.documents.encoding import decode_source
from kit.documents.xbrl import read_tagged

UNITS = (
    '<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>'
    '<xbrli:unit id="eur"><xbrli:measure>iso4217:EUR</xbrli:measure></xbrli:unit>'
)


def context(name, start, end, member=""):
    period = f"<xbrli:instant>{end}</xbrli:instant>"
    if start:
        period = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
    member = member and f'<xbrldi:explicitMember dimension="x:SegmentAxis">{member}</xbrldi:explicitMember>'
    return f'<xbrli:context id="{name}">{member}<xbrli:period>{period}</xbrli:period></xbrli:context>'


def number(shown, extra="", context="c", unit="usd", name="us-gaap:Revenues"):
    given = f'name="{name}" contextRef="{context}" unitRef="{unit}" {extra}'
    return f"<ix:nonFraction {given}>{shown}</ix:nonFraction>"


def filing(body, contexts=None, hidden="", form="10-K", period_end="2024-12-31"):
    contexts = contexts or context("c", "2024-01-01", "2024-12-31")
    cover = (
        f'<ix:nonNumeric name="dei:DocumentType">{form}</ix:nonNumeric>'
        f'<ix:nonNumeric name="dei:DocumentPeriodEndDate">{period_end}</ix:nonNumeric>'
    )
    header = f"<ix:header><ix:hidden>{cover}{hidden}</ix:hidden>{contexts}{UNITS}</ix:header>"
    return f'<html><body><div style="display:none">{header}</div><p>Report</p><p>{body}</p></body></html>'


def tagged(source):
    data = source.encode() if isinstance(source, str) else source
    return read_tagged(decode_source(data).characters, extract(data, "filing.htm"))


def table(*rows):
    """Cells are parted by bars. One that starts with <td is taken as written."""
    cells = ("".join(c if c.startswith("<td") else f"<td>{c}</td>" for c in row.split("|")) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def saved(document):
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def records(table):
    """Its DataFrame as plain rows, headings first."""
    frame = table.to_dataframe()
    return [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
