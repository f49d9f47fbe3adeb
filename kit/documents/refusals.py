"""Files that are not read, though they could be taken for text, each with what to do instead."""

import re
from pathlib import PurePosixPath

from kit.documents.encoding import decode_source
from kit.errors import UnreadableError

SNIFFED = 8192

_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP": (
        "The file is an image. Add a copy made with OCR to search it."
    ),
    rb"\xd0\xcf\x11\xe0": (
        "The file is encrypted, or in Office's format from before 2007. "
        "Save a copy as XLSX or DOCX with no password, and add that."
    ),
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": (
        "The file is an archive. Unpack it, and add its files."
    ),
    rb"bplist00|WARC/\d": "The file is a web archive. Save the page as HTML, MHTML or PDF, and add that.",
}
_OPENINGS = {
    r"\{\\rtf": "The file is RTF, which is not read. Save it as DOCX or PDF, and add that.",
    r"%!PS": "The file is PostScript, which is not read. Convert it to PDF, and add that.",
    r"(?:From \S+ .*\d\d:\d\d.*|\d+ *(?=\n(?:Return-Path|Received|Delivered-To):))\n[\w-]+:": (
        "The file is a mailbox, which is not read. Save its messages as .eml files, and add those."
    ),
    r"BEGIN:V(?:CALENDAR|CARD)\n": "The file is a calendar or a contact, which is not read. Add it as a PDF.",
    r"(?:-----BEGIN (?!PRIVACY).*\n(?:.*: .*\n)*\n?)?(?:(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{60,}\n){3}": (
        "The file is encoded in base64. Decode it, and add the result."
    ),
}
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
_SCRIPT_NAME = re.compile(r"\.(?:m?js|css)(?:\.download)?$", re.I)
# Browsers name the folder in their own language.
_PAGE_FOLDER = re.compile(r"[_.-](?:files?|dateien|fichiers|archivos|arquivos|bestanden|filer|pliki)/", re.I)
_CODE = re.compile(
    r"\bfunction\b ?\w*\(|\)\s?=>|\b(?:var|let|const) [\w$]+ ?=|\{\s*[\w-]+ ?:[^{}]*[;}]|\bwindow\.\w"
)


def in_page_folder(name: str) -> bool:
    """Whether the file lies where a browser puts a saved page's other files."""
    return bool(_PAGE_FOLDER.search(name))


def refuse_if_not_text(data: bytes, name: str) -> None:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".msg" and data.startswith(b"\xd0\xcf"):
        raise UnreadableError("The file is an Outlook message. Save it as .eml or PDF, and add that.")
    for signature, reason in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            raise UnreadableError(reason)
    head = decode_source(data[:SNIFFED]).characters.lstrip()
    for opening, reason in _OPENINGS.items():
        if re.match(opening, head):
            raise UnreadableError(reason)
    # A stray control character does not make a file binary; one in thirty does.
    if len(_CONTROL.findall(head)) * 30 > max(len(head), 30):
        if suffix == ".pdf":
            raise UnreadableError("The PDF is damaged. Download or export it again.")
        raise UnreadableError("The file is binary, not text. Add it as PDF, HTML or UTF-8 text to search it.")
    if _SCRIPT_NAME.search(name) or (in_page_folder(name) and head[:1] != "<" and _CODE.search(head)):
        raise UnreadableError("The file is a web page's script or style sheet, with no text for a reader.")
