"""An invented company's reports with prose, tags and a table of regions, and memos that cite them."""

import re

from tests.analysis.financials.company import Books

STANDING = (
    "We buy all of our cotton from two growers in Egypt, and a poor harvest could leave our mills idle.",
    "Our patents on jacquard looms may be challenged by competitors in European courts.",
    "Tariffs on imported dyes could raise our costs faster than we can raise prices.",
)
XBRL = """<div style="display:none"><ix:header><ix:resources>{contexts}
<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>
</ix:resources></ix:header></div>"""
CONTEXT = """<xbrli:context id="c{0}">
<xbrli:entity><xbrli:identifier scheme="s">7</xbrli:identifier></xbrli:entity>
<xbrli:period><xbrli:instant>{0}-12-31</xbrli:instant></xbrli:period></xbrli:context>"""
NAMESPACES = 'xmlns:ix="http://www.xbrl.org/2013/inlineXBRL" xmlns:xbrli="http://www.xbrl.org/2003/instance"'


def report(year, quarter=4, books=Books(), risks=STANDING, prose=(), amended=False):  # noqa: B008
    """A 10-K or a 10-Q. `prose` is HTML or sentences, for its discussion."""
    paragraphs = [
        "".join(text if text[0] == "<" else f"<p>{text}</p>" for text in texts) for texts in (risks, prose)
    ]
    items = (
        f"<h2>Item 1A. Risk Factors</h2>{paragraphs[0]}"
        f"<h2>Item {7 if quarter == 4 else 2}. Management's Discussion and Analysis</h2>{paragraphs[1]}"
        "<p>We weave cloth.</p>"
    )
    html = books.report(year, quarter).replace("We weave cloth. </p>", f"We weave cloth. </p>{items}", 1)
    return html.replace("<html", f"<html {NAMESPACES}", 1).replace("10-K", "10-K/A" if amended else "10-K")


def backlog(**by_year):
    """A sentence of tagged balances, each as printed and with its scale: y2023=("4,100", 6)."""
    tags = [
        f'$<ix:nonFraction name="loom:Backlog" contextRef="c{name[1:]}" unitRef="usd" scale="{scale}" '
        f'decimals="{len(digits.partition(".")[2]) - scale}">{digits.replace(",", "")}</ix:nonFraction> '
        + {6: "million", 9: "billion"}[scale]
        for name, (digits, scale) in by_year.items()
    ]
    contexts = "".join(CONTEXT.format(name[1:]) for name in by_year)
    return f"{XBRL.format(contexts=contexts)}<p>Backlog was {' against '.join(tags)}.</p>"


def segment(name, years, **rows):
    head = "".join(f"<td>{year}</td>" for year in years)
    body = "".join(
        f"<tr><td>{label}</td>{''.join(f'<td>{amount:,}</td>' for amount in amounts)}</tr>"
        for label, amounts in rows.items()
    )
    caption = f"<p>{name} segment</p><p>Year ended December 31 (in millions of dollars)</p>"
    return f"{caption}<table><tr><td></td>{head}</tr>{body}</table><p>That ends the {name} segment.</p>"


def release(year, quarter, *guidance):
    ordinal = ("First", "Second", "Third", "Fourth")[quarter - 1]
    return (
        f"<html><h1>Loom Reports {ordinal} Quarter Fiscal {year} Results</h1><p>Loom Inc. today announced "
        f"financial results for its {ordinal.lower()} quarter ended {Books()._day(year, quarter)}.</p>"
        f"<h2>Outlook</h2>{''.join(f'<p>{sentence}</p>' for sentence in guidance)}</html>"
    )


def linked(document, memo):
    """{words} becomes the locator of those words, and {before>words} that of the first after `before`."""

    def locator(found):
        before, _, words = found[1].rpartition(">")
        start = document.text.index(words, document.text.index(before))
        return document.locate(start, start + len(words))

    memo = re.sub(r"«([^«»]+)»", r"[\1]({\1})", memo)
    return re.sub(r"\{([^{}]+)\}", locator, memo)
