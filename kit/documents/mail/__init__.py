"""Mail and saved web pages, as one source of HTML or plain text whose characters lead back to the file."""

from typing import NamedTuple

from kit.documents.html.style_sheets import is_for_paper
from kit.documents.mail.parts import MailPart
from kit.documents.mail.transfer import DecodedPiece, added, escaped
from kit.documents.markup import Tags, attributes
from kit.documents.offsets import OffsetMap
from kit.errors import UnreadableError

MAX_DEPTH = 30
MAX_PARTS = 5000
# Each byte of text takes about fifty of memory while it is mapped.
MAX_TEXT_BYTES = 30 * 1024 * 1024
_LINKS = Tags("link")


class Unpacked(NamedTuple):
    characters: str
    kind: str
    to_bytes: OffsetMap
    unread: list[str]


def unpack_mail(data: bytes, start: int, *, saved_page: bool) -> Unpacked:
    """The message whose headers begin at `start`. A saved page's headers are not shown."""
    message = _Message()
    root = MailPart(data, start, len(data))
    if not (saved_page or "Snapshot-Content-Location" in root.headers):
        message.add_headers(root)
    message.add(root, 0)
    is_html = any(kind == "html" for kind, _ in message.pieces)
    to_bytes, characters = OffsetMap(), []
    for kind, piece in message.pieces:
        for written in _as_html(kind, piece) if is_html else [piece]:
            characters.append(written.characters)
            to_bytes.add_each(written.starts, written.ends - written.starts)
    return Unpacked("".join(characters), "html" if is_html else "text", to_bytes, message.unread)


def _as_html(kind: str, piece: DecodedPiece) -> list[DecodedPiece]:
    tag = {"html": "div", "css": "style"}.get(kind, "pre")
    inside = escaped(piece) if kind == "plain" else piece
    return [added(f"<{tag}>", piece.starts[0]), inside, added(f"</{tag}>", piece.starts[-1])]


class _Message:
    def __init__(self) -> None:
        self.pieces: list[tuple[str, DecodedPiece]] = []
        self.unread: list[str] = []
        self.parts = self.size = 0

    def add_headers(self, part: MailPart) -> None:
        import numpy as np

        if pieces := list(part.shown_headers()):
            pieces.append(added("\n", part.body - 1))
            characters, starts, ends = zip(*pieces, strict=True)
            self.pieces.append(
                ("plain", DecodedPiece("".join(characters), np.hstack(starts), np.hstack(ends)))
            )

    def add(self, part: MailPart, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise UnreadableError(f"The message nests over {MAX_DEPTH} parts deep. Save it as a PDF.")
        if part.type.startswith("multipart/"):
            self._add_children(part, depth + 1)
        elif part.type == "message/rfc822" and part.transfer not in ("base64", "quoted-printable"):
            forwarded = MailPart(part.data, part.body, part.end)
            self.add_headers(forwarded)
            self.add(forwarded, depth + 1)
        elif (
            part.type in ("text/plain", "text/html")
            and part.headers.get_content_disposition() != "attachment"
        ):
            self._add_text(part)
        elif not part.type.endswith("-signature"):
            self.unread.append(part.name)

    def _children(self, part: MailPart) -> list[MailPart]:
        children = []
        for child in part.children():
            self.parts += 1
            if self.parts > MAX_PARTS:
                raise UnreadableError(f"The message has over {MAX_PARTS:,} parts. Save it as a PDF.")
            children.append(child)
        return children

    def _add_children(self, part: MailPart, depth: int) -> None:
        if not (children := self._children(part)):
            self.unread.append("a damaged part")
        elif part.type == "multipart/alternative":
            # The richest version comes last.
            readable = [
                c for c in children if c.type in ("text/plain", "text/html") or "multipart/" in c.type
            ]
            filled = [c for c in readable if c.data[c.body : c.end].strip()]
            self.add((filled or children)[-1], depth)
        elif part.type == "multipart/related":
            first = part.headers.get_param("start")
            page = next((c for c in children if first and c.headers.get("Content-ID") == first), children[0])
            self._add_page(page, [child for child in children if child is not page], depth)
        else:
            for child in children:
                self.add(child, depth)

    def _add_page(self, page: MailPart, resources: list[MailPart], depth: int) -> None:
        """A page's pictures, fonts and scripts are no part of its text. Its style sheets may hide some."""
        before = len(self.pieces)
        self.add(page, depth)
        markup = "".join(piece.characters for kind, piece in self.pieces[before:] if kind == "html")
        links = (attributes(tag[3]) for tag in _LINKS.scan(markup))
        sheets = {link.get("href") for link in links if not is_for_paper(link.get("media", ""))}
        for part in resources:
            if part.type == "text/css":
                if part.name in sheets and part.start > page.start:
                    self._add_text(part)
            elif (
                part.type in ("text/html", "application/pdf")
                or part.headers.get_content_disposition() == "attachment"
            ):
                self.unread.append(part.name)

    def _add_text(self, part: MailPart) -> None:
        self.size += part.end - part.body
        if self.size > MAX_TEXT_BYTES:
            raise UnreadableError(f"It has over {MAX_TEXT_BYTES >> 20} MiB of text. Save it as HTML instead.")
        try:
            piece = part.content()
        except ValueError:
            self.unread.append(f"{part.name} (its encoding is damaged or not supported)")
            return
        if piece.characters:
            self.pieces.append((part.headers.get_content_subtype(), piece))
            if (
                part.type == "text/plain"
                and not piece.characters.endswith("\n")
                and piece.ends[-1] < len(part.data)
            ):
                self.pieces.append(("plain", added("\n", piece.ends[-1])))
