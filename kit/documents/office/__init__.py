"""XLSX workbooks and DOCX documents: their text, located by sheet or paragraph, and their tables."""

from kit.documents.office.package import DAMAGE, Package
from kit.documents.tables.grid import Grid
from kit.documents.text import Text
from kit.errors import UnreadableError


def read_office(data: bytes) -> tuple[Text, list[Grid]]:
    from kit.documents.office.docx import read_docx
    from kit.documents.office.xlsx import read_xlsx

    try:
        package = Package(data)
        main = package.related("", "officeDocument")
        readers = {"workbook": read_xlsx, "document": read_docx}
        if main and main.endswith(".xml") and (read := readers.get(package.root_name(main))):
            return read(package, main)
    except DAMAGE:
        raise UnreadableError(
            "The file is damaged, or is not XLSX or DOCX. Save it again from Office."
        ) from None
    raise UnreadableError("The file is a ZIP archive, not XLSX or DOCX. Unpack it, or save it as a PDF.")
