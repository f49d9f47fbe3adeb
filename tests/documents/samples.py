"""Small documents for the tests, and an independent reading of HTML."""

import re
from html.parser import HTMLParser

from kit.documents import Phrase, extract

BREAKING = {
    "br",
    "center",
    "div",
    "hr",
    "li",
    "p",
    "table",
    "td",
    "th",
    "tr",
    *(f"h{n}" for n in range(1, 7)),
}
UNSEEN = {"head", "ix:header", "script", "style"}


class Reader(HTMLParser):
    """Collects what a browser would show, using none of the kit's code."""

    def __init__(self):
        super().__init__()
        self.parts, self.rows, self.hidden, self.row_start = [], [], [], 0
        self.raised = False

    def handle_starttag(self, tag, attrs):
        if self.hidden:
            self.hidden += [tag] if tag == self.hidden[0] else []
        elif tag in UNSEEN or re.search(r"display:\s*none|^color:#ffffff", dict(attrs).get("style") or ""):
            self.hidden.append(tag)
        elif tag in BREAKING:
            self.row_start = len(self.parts) if tag == "tr" else self.row_start
            self.parts.append(" ")
        elif tag == "sup" or re.search(r"super|[;\s]top:\s*-", dict(attrs).get("style") or ""):
            self.raised = True

    def handle_endtag(self, tag):
        if self.hidden:
            self.hidden = self.hidden[1:] if tag == self.hidden[0] else self.hidden
        elif tag in BREAKING:
            self.rows += ["".join(self.parts[self.row_start :]).split()] if tag == "tr" else []
            self.parts.append(" ")

    def handle_data(self, data):
        if not self.hidden:
            after_figure = re.search(r"\d[.,]*$", "".join(self.parts[-2:])) if self.raised else None
            self.parts.append(" " + data if after_figure and data[:1].isdigit() else data)
            self.raised = False


def read_independently(markup):
    """The visible words, and the words of each table row."""
    reader = Reader()
    reader.feed(markup)
    reader.close()
    return "".join(reader.parts).split(), [row for row in reader.rows if row]


def found(source, query, name="a.htm"):
    """The text of each match of `query`."""
    text = extract(source if isinstance(source, bytes) else source.encode(), name)
    return [text.text[start:end] for start, end in text.find(Phrase(query))]


def make_pdf(*pages, trailer=""):
    """A PDF. Each page is a list of lines, or "image"."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    kids = []
    for page in pages:
        if page == "image":
            stream = "q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
        else:
            stream = "BT /F 12 Tf 14 TL 72 720 Td " + " ".join(f"({line}) Tj T*" for line in page) + " ET"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Kids[{' '.join(kids)}]/Count {len(kids)}>>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()
