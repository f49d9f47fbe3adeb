"""Recognising a reply that came with status 200 and is not the document that was asked for."""

import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from kit.documents import decode_text
from kit.documents.extraction import is_pdf
from kit.sources.walls import FEW_WORDS, LITTLE_TEXT, WebPage

# Enough to get past the scripts and styles that a page begins with.
HEAD_BYTES = 1_000_000
# A new copy with little text, and under this share of the old one's, is no revision of it.
SMALLEST_REVISION = 0.25
_TROUBLE = re.compile(
    r"(?:(?:http )?(?:error )?[45]\d\d(?: error)?\W*)?"
    r"(?:(?:page |file )?not found|forbidden|unauthori[sz]ed|access denied|too many requests"
    r"|(?:internal )?server error|bad gateway|gateway time-?out"
    r"|(?:service |file )?(?:temporarily )?unavailable"
    r"|(?:site |down for |under |scheduled )maintenance|(?:sign|log) ?(?:in|on)|just a moment"
    r"|attention required|request rejected|error(?: page)?|(?:http )?(?:error )?[45]0\d(?: error)?"
    r"|request rate threshold exceeded|your request originates from an undeclared automated tool)\W*",
    re.IGNORECASE,
)
_ERROR_OBJECT = re.compile(
    r'\s*(?:(?:<\?xml[^>]*>\s*)?<Error>\s*<Code>|\{\s*"errors?"\s*:\s*(?:"[^"]|\[?\s*\{))'
)
_WEB_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE
)
_MARKUP = re.compile(r"\s*<[!?a-z]", re.IGNORECASE)
_NEVER_WEB_PAGES = (".csv", ".tsv", ".json", ".xml", ".xlsx", ".docx", ".pptx", ".zip")
_VIEWER = re.compile(r"(?:edgar |inline |sec )*(?:i?xbrl|pdf\.js|ix) ?viewer", re.IGNORECASE)
_WALL_PATH = re.compile(
    r"/(?:(?:log|sign)[-_]?(?:in|on)|sso|saml2?|o?auth2?|authorize|authenticate|subscribe|paywall"
    r"|consent|captcha|challenge|session[-_]?expired)(?:\.\w+)?(?:/|$)",
    re.IGNORECASE,
)


def why_not_evidence(path: str, head: bytes, *, from_edgar: bool) -> str | None:
    """What is wrong with a reply that begins with `head` and should be the file at `path`."""
    if not head.strip():
        return "an empty reply"
    suffix = PurePosixPath(path).suffix.lower()
    if _is_binary_document(head) and (suffix != ".pdf" or is_pdf(head)):
        return None
    text = decode_text(head)
    if _ERROR_OBJECT.match(text):
        return "an error message"
    page = WebPage(text)
    # A filing is its filer's own document, and never has the title that SEC gives its site's pages.
    if from_edgar and page.title.startswith("SEC.gov"):
        return f"SEC's page {page.title!r}"
    if _VIEWER.match(page.title):
        return "a viewer page"
    if heading := next(filter(_TROUBLE.fullmatch, page.headings), None):
        return f"an error or sign-in page ({heading!r})"
    if suffix == ".pdf" or (suffix in _NEVER_WEB_PAGES and _WEB_PAGE.match(text)):
        return f"something that is not a {suffix} file"
    # Where the head is only part of the reply, the text may be yet to come.
    return page.wall(is_filing=from_edgar) if len(head) < HEAD_BYTES else None


def why_wrong_address(asked: str, answered: str, head: bytes) -> str | None:
    """What is wrong with a reply that came from `answered`, after a redirect from `asked`."""
    before, after = urlsplit(asked).path, urlsplit(answered).path
    if _is_binary_document(head) or before == after:
        return None
    if _WALL_PATH.search(after) and not _WALL_PATH.search(before):
        return "a sign-in, consent or robot page, by a redirect"
    return "the site's front page, by a redirect" if after == "/" and "index" not in before else None


def why_no_revision(old: bytes, new: bytes) -> str | None:
    """Why a reply cannot be a newer copy of a good document. This catches walls in any language."""
    (old_kind, old_length), (new_kind, new_length) = _measured(old), _measured(new)
    if _is_binary_document(new):
        return None
    if old_kind != new_kind:
        return f"{new_kind} in place of {old_kind}"
    if old_length > FEW_WORDS and new_length < min(LITTLE_TEXT, old_length * SMALLEST_REVISION):
        return "a page with little of the text that it had"
    return None


def _is_binary_document(head: bytes) -> bool:
    return is_pdf(head) or head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def _measured(head: bytes) -> tuple[str, int]:
    """Its kind, and the length of its text."""
    if _is_binary_document(head):
        return "a PDF or Office file", len(head)
    text = decode_text(head)
    if not _MARKUP.match(text):
        return "plain text", len(text)
    return "a web page", WebPage(text).length if len(head) < HEAD_BYTES else len(head)
