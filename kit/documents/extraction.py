"""Tells what kind of document some bytes are, and hands them to its reader."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from kit.documents.encoding import decode_source
from kit.documents.text import Text
from kit.errors import UnreadableError

MAX_DOCUMENT_BYTES = 200 * 1024 * 1024
# Each tag, entity or escape costs memory of its own. A filing at the size limit has about four million.
MAX_MARKUP = 10_000_000

_SNIFFED = 8192
_KINDS = {
    **dict.fromkeys((".htm", ".html", ".xhtml"), "html"),
    **dict.fromkeys((".xml", ".xsd", ".xbrl"), "xml"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
}
_MARKUP_SIGNS: dict[str, Sequence[str]] = {
    "html": "<&",
    "xml": "<&",
    "json": "\\",
    "markdown": "*_[`\f",
    "text": ("\f", "-\n", "\ufffe"),
}
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PDF = re.compile(rb"%PDF-\d\.\d\s*(?:%|\d+ \d+ obj)")
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
_BEGINS_AS_MARKUP = re.compile(r"\s*(?:<|-----BEGIN PRIVACY)")
_HTML_ROOT = re.compile(r"<(?:!doctype\s+html|html|body)[\s>]", re.IGNORECASE)
_HTML_FRAGMENT = re.compile(r"</(?:p|div|td|font|span|h[1-6])>", re.IGNORECASE)
_XML_ROOT = re.compile(r"\s*<\?xml(?:[^<]|<[?!])*+<(?!html)", re.IGNORECASE)


def extract(data: bytes, name: str) -> Text:
    """The visible text of the file called `name`. Raises UnreadableError if it has none to read."""
    from kit.documents.cover import describe
    from kit.documents.indexing import build_index
    from kit.documents.plain import mask_markdown

    if len(data) > MAX_DOCUMENT_BYTES:
        raise UnreadableError(
            f"The file is over {MAX_DOCUMENT_BYTES >> 20} MiB, too large to search. Split it into parts."
        )
    suffix = PurePosixPath(name).suffix.lower()
    if data.startswith(b"PK\3\4"):
        from kit.documents.office import read_office

        text, markup = read_office(data)[0], ""
    elif data.startswith(b"%PDF-") or _PDF.search(data, 0, 1024):
        from kit.documents.pdf import read_pdf

        text, markup = read_pdf(data), ""
    else:
        text, markup = _read_characters(data, suffix)
    text.size = len(data)
    describe(text, markup)
    del markup
    text.index = build_index(text.text, wrapped=text.kind in ("pdf", "text"))
    if text.kind == "markdown":
        text.rendered_index = build_index(mask_markdown(text.text), wrapped=False)
    return text


def _read_characters(data: bytes, suffix: str) -> tuple[Text, str]:
    """The text, and the source if it is markup."""
    from kit.documents import html, plain

    _refuse_binary(data, suffix)
    source, encoding, to_bytes = decode_source(data)
    kind = _kind(source[:_SNIFFED], suffix)
    if len(source) > MAX_MARKUP and sum(map(source.count, _MARKUP_SIGNS.get(kind, ""))) > MAX_MARKUP:
        raise UnreadableError(f"The file has over {MAX_MARKUP:,} tags or other marks. Split it into parts.")
    reader = {"html": html.read_html, "xml": plain.read_xml, "json": plain.read_json}.get(kind)
    text = reader(source) if reader else plain.read_plain(source, kind)
    if not text.text and source.strip():
        raise UnreadableError("The file has markup but no visible text. Save the page as a PDF and add that.")
    text.encoding, text.source_to_bytes = encoding, to_bytes
    return text, source if kind in ("html", "xml") else ""


def _refuse_binary(data: bytes, suffix: str) -> None:
    if _IMAGE.match(data):
        raise UnreadableError("The file is an image. Add a copy made with OCR to search it.")
    if data.startswith(_OLD_OFFICE):
        raise UnreadableError(
            "The file is encrypted, or in Office's format from before 2007. "
            "Save a copy as XLSX or DOCX with no password, and add that."
        )
    head = decode_source(data[:_SNIFFED]).characters
    # A stray control character does not make a file binary; one in thirty does.
    if len(_CONTROL.findall(head)) * 30 > max(len(head), 30):
        if suffix == ".pdf":
            raise UnreadableError("The PDF is damaged. Download or export it again.")
        raise UnreadableError("The file is binary, not text. Add it as PDF, HTML or UTF-8 text to search it.")


def _kind(head: str, suffix: str) -> str:
    named = _KINDS.get(suffix)
    if named not in ("html", "markdown") and _BEGINS_AS_MARKUP.match(head):
        if _XML_ROOT.match(head):
            return "xml"
        if _HTML_ROOT.search(head) or (named is None and _HTML_FRAGMENT.search(head)):
            return "html"
    if named is None and re.match(r'\s*(?:\[\s*)?\{\s*"', head):
        return "json"
    return named or "text"
