"""Recognising an error page that came with status 200."""

import re
from pathlib import PurePosixPath

from kit.documents import decode_text

HEAD_BYTES = 65_536
_HEADING = re.compile(r"<(title|h1)\b[^<>]{0,500}>(.{0,300}?)</\1", re.IGNORECASE | re.DOTALL)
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
_WEB_PAGE = re.compile(r"\s*(?:<!doctype html|<html)", re.IGNORECASE)
_NEVER_WEB_PAGES = (".csv", ".tsv", ".json", ".xlsx", ".docx", ".pptx", ".zip")


def why_not_evidence(path: str, head: bytes, *, from_edgar: bool) -> str | None:
    """What is wrong with a reply that begins with `head` and should be the file at `path`."""
    if not head.strip():
        return "an empty reply"
    suffix = PurePosixPath(path).suffix.lower()
    if b"%PDF-" in head[:1024]:
        return None
    text = decode_text(head)
    headings: dict[str, str] = {}
    for tag, content in _HEADING.findall(text):
        headings.setdefault(tag.lower(), " ".join(re.sub("<[^<>]*>", " ", content).split()))
    title = headings.get("title", "")
    # A filing is its filer's own document, and never has the title that SEC gives its site's pages.
    if from_edgar and title.startswith("SEC.gov"):
        return f"SEC's page {title!r}"
    for heading in headings.values() if len(head) < HEAD_BYTES else [title]:
        if any(_TROUBLE.fullmatch(part) for part in re.split(r" [|–—·-] ", heading)):
            return f"an error or sign-in page ({heading!r})"
    if _ERROR_OBJECT.match(text):
        return "an error message"
    if suffix == ".pdf" or (suffix in _NEVER_WEB_PAGES and _WEB_PAGE.match(text)):
        return f"something that is not a {suffix} file"
    return None
