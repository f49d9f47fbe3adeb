"""The steps of `extract` that a worker runs. Each imports its readers there, so the parent need not."""

from kit.documents.extraction import extract, indexed
from kit.documents.text import Text


def whole(data: bytes, name: str) -> bytes:
    return extract(data, name).to_bytes()


def whole_or_page_count(data: bytes, name: str, most_pages: int) -> bytes | int:
    from kit.documents.pdf.reader import page_count

    count = page_count(data)
    return whole(data, name) if count <= most_pages else count


def part(data: bytes, pages: range) -> Text:
    from kit.documents.pdf.reader import read_pages

    return read_pages(data, pages)


def whole_of_parts(parts: list[Text], size: int) -> bytes:
    from kit.documents.cover import describe
    from kit.documents.pdf.parts import joined

    text = joined(parts)
    text.size = size
    describe(text, "")
    return indexed(text).to_bytes()
