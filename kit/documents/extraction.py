"""Tells what kind of document some bytes are, and hands them to its reader."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from kit.documents.encoding import decode_source
from kit.documents.refusals import SNIFFED, refuse_if_not_text
from kit.documents.text import Text
from kit.errors import UnreadableError

if TYPE_CHECKING:
    from kit.documents.mail import Unpacked

MAX_DOCUMENT_BYTES = 200 * 1024 * 1024
# Each tag, entity or escape costs memory of its own. A filing at the size limit has about four million.
MAX_MARKUP = 10_000_000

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
_ZIP = b"PK\3\4"
_PDF = re.compile(rb"%PDF-\d\.\d\s*(?:%|\d+ \d+ obj)")
_MAIL_SUFFIXES = (".eml", ".mht", ".mhtml")
_MAIL_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(From .*\n)?((?:[!-9;-~]++:.*+(?:\n[ \t].*+)*+\n)++)")
_MIME_VERSION = re.compile(rb"^mime-version: *1", re.I | re.M)
_BEGINS_AS_MARKUP = re.compile(r"\s*(?:<|-----BEGIN PRIVACY)")
_HTML_ROOT = re.compile(r"<(?:!doctype\s+html|html|body)[\s>]", re.IGNORECASE)
_HTML_FRAGMENT = re.compile(r"</(?:p|div|td|font|span|h[1-6])>", re.IGNORECASE)
_XML_ROOT = re.compile(r"\s*<\?xml(?:[^<]|<[?!])*+<(?!html)", re.IGNORECASE)


def extract(data: bytes, name: str) -> Text:
    """The visible text of the file called `name`. Raises UnreadableError if it has none to read."""
    from kit.documents.cover import describe

    if len(data) > MAX_DOCUMENT_BYTES:
        raise UnreadableError(
            f"The file is over {MAX_DOCUMENT_BYTES >> 20} MiB, too large to search. Split it into parts."
        )
    if data.startswith(_ZIP):
        from kit.documents.office import read_office

        text, markup = read_office(data)[0], ""
    elif is_pdf(data):
        from kit.documents.pdf import read_pdf

        text, markup = read_pdf(data), ""
    else:
        text, markup = _read_characters(data, name)
    text.size = len(data)
    describe(text, markup)
    del markup
    return indexed(text)


def is_pdf(data: bytes) -> bool:
    return data.startswith(b"%PDF-") or (not data.startswith(_ZIP) and bool(_PDF.search(data, 0, 1024)))


def indexed(text: Text) -> Text:
    """`text`, made ready to search."""
    from kit.documents.indexing import build_index
    from kit.documents.plain import mask_markdown

    text.index = build_index(text.text, wrapped=text.kind in ("pdf", "text"))
    if text.kind == "markdown":
        text.rendered_index = build_index(mask_markdown(text.text), wrapped=False)
    return text


def markup_of(data: bytes, text: Text) -> str:
    """The characters that `text.to_source` leads to, in the HTML or XML file that `text` came from."""
    from kit.documents.enclosures import blanked, find_enclosures

    if text.container:
        return _unpack(data, text.container).characters
    source = decode_source(data).characters
    return blanked(source, find_enclosures(source).spans)


def _container(data: bytes, suffix: str) -> str | None:
    """Whether the file is a MIME message: "mail" or "saved page"."""
    headers = _MAIL_HEADERS.match(data)
    if suffix in _MAIL_SUFFIXES and data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnreadableError("The message was saved again as UTF-16. Add the original, or a PDF of it.")
    if headers and (suffix in _MAIL_SUFFIXES or (not headers[1] and _MIME_VERSION.search(headers[2]))):
        return "saved page" if suffix in (".mht", ".mhtml") else "mail"
    if suffix in _MAIL_SUFFIXES and b"Content-Transfer-Encoding:" in data:
        raise UnreadableError("The message's headers are damaged. Save it again, or add a PDF of it.")
    return None


def _unpack(data: bytes, container: str) -> Unpacked:
    from kit.documents.mail import unpack_mail

    headers = _MAIL_HEADERS.match(data)
    return unpack_mail(data, headers.start(2) if headers else 0, saved_page=container == "saved page")


def _read_characters(data: bytes, name: str) -> tuple[Text, str]:
    """The text, and the source if it is markup."""
    from kit.documents import plain, xml
    from kit.documents.enclosures import blanked, find_enclosures
    from kit.documents.html.reader import read_html

    suffix = PurePosixPath(name).suffix.lower()
    if container := _container(data, suffix):
        source, kind, to_bytes, unread = _unpack(data, container)
        encoding = "utf-8"
    else:
        refuse_if_not_text(data, name)
        source, encoding, to_bytes = decode_source(data)
        kind, unread = _kind(source[:SNIFFED], suffix), []
    enclosures = find_enclosures(source)
    source = blanked(source, enclosures.spans)
    if len(source) > MAX_MARKUP and sum(map(source.count, _MARKUP_SIGNS.get(kind, ""))) > MAX_MARKUP:
        raise UnreadableError(f"The file has over {MAX_MARKUP:,} tags or other marks. Split it into parts.")
    reader = {"html": read_html, "xml": xml.read_xml, "json": plain.read_json}.get(kind)
    text = reader(source) if reader else plain.read_plain(source, kind, enclosures.spans)
    text.unread_parts = ", ".join(part[:100] for part in unread + enclosures.unread)
    if not text.text.strip() and text.unread_parts:
        raise UnreadableError(text.unread_reason)
    if not text.text and (source.strip() or enclosures.spans):
        raise UnreadableError("The file has markup but no visible text. Save the page as a PDF and add that.")
    text.encoding, text.source_to_bytes, text.container = encoding, to_bytes, container
    return text, source if kind in ("html", "xml") else ""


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
