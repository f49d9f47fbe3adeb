import io
import zipfile
from datetime import datetime

import docx
import openpyxl
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import WINDOWS_EPOCH

from kit.documents import Text, extract
from kit.documents.office.cell_formats import show
from kit.documents.office.saved_cells import read_saved_cells
from kit.errors import UnreadableError
from tests.analysis.figures.samples import records, saved

pytestmark = pytest.mark.anyio

SHEET = "xl/worksheets/sheet1.xml"
ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


def edited(data, part, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return out.getvalue()


@pytest.fixture(scope="module")
def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Model"
    for row in [
        ["Segment sales ($ in millions)"],
        [],
        ["Segment", "Fiscal 2025", None, "As of"],
        [None, "Sales", "Margin"],
        ["Compute", 116193, 0.755, datetime(2025, 1, 26)],
        ["Total", "=B5+1", "=C5"],
    ]:
        sheet.append(row)
    for merged in ("A1:D1", "B3:C3", "A3:A4", "D3:D4"):
        sheet.merge_cells(merged)
    sheet["B5"].number_format, sheet["C5"].number_format = "#,##0", "0.0%"
    notes = book.create_sheet("Notes")
    notes.append(["We rely on one foundry"])
    notes.sheet_state = "hidden"
    return edited(saved(book), SHEET, lambda xml: xml.replace(b"B5+1</f><v></v>", b"B5+1</f><v>116194</v>"))


async def test_a_sheet_becomes_a_table(document_of, workbook, verifies):
    table = (await document_of(workbook, "model.xlsx")).tables[0]
    assert records(table) == [
        ["Segment", "Fiscal 2025 Sales", "Fiscal 2025 Margin", "As of"],
        ["Compute", 116193, 75.5, datetime(2025, 1, 26)],
        ["Total", 116194, None, None],
    ]
    assert (table.title, table.scale) == ("Segment sales ($ in millions)", 1_000_000)
    assert "Formulas with no saved result" in repr(table)
    await verifies(table)


async def test_a_workbook_is_searched_and_cited_by_sheet(client, snapshot_of, workbook, verifies):
    snapshot = await snapshot_of({"model.xlsx": workbook})
    (match,) = await snapshot.search("116,193 75.5%")
    citation = await snapshot.cite("rely on one foundry")
    assert (match.locator[-8:], match.page, citation.locator[-8:]) == ("#sheet=1", None, "#sheet=2")
    assert "Notes (hidden sheet)" in (await snapshot.document("model.xlsx")).text
    await verifies([match, citation])
    assert not (await client.verify(citation.markdown.replace("sheet=2", "sheet=1"))).ok


@pytest.mark.parametrize(
    ("stored", "code", "shown"),
    [
        ("0.30000000000000004", "General", "0.3"),
        ("-1234.565", ACCOUNTING, "$(1,234.57)"),
        ("0", ACCOUNTING, "$-"),
        ("-5", "[$€-407]#,##0", "-€5"),
        ("1234567", '0.0,,"m"', "1.2m"),
        ("7", "00000", "00007"),
        ("12.5", "0.0x", "12.5x"),
        ("0.5", "# ?/?", "0.5"),
        ("45683.5", "d-mmm-yy h:mm", "2025-01-26 12:00:00"),
    ],
)
def test_numbers_read_as_their_format_shows_them(stored, code, shown):
    assert show(stored, code, WINDOWS_EPOCH).text == shown


async def test_a_word_document_is_cited_by_paragraph(snapshot_of, verifies):
    memo = docx.Document()
    memo.add_paragraph("Call notes")
    paragraph = memo.add_paragraph("Lead times ")
    paragraph.add_run("never ").font.hidden = True
    paragraph.add_run("fell to 12 weeks.").bold = True
    grid = memo.add_table(2, 2)
    grid.cell(0, 1).text, grid.cell(1, 0).text, grid.cell(1, 1).text = "2025", "Sales", "(15)"
    grid.cell(1, 1).paragraphs[0].add_run("2").font.superscript = True
    snapshot = await snapshot_of({"notes.docx": saved(memo)})
    citation = await snapshot.cite("Lead times fell to 12 weeks")
    (table,) = await snapshot.tables()
    assert citation.locator.endswith("#paragraph=2")
    assert records(table) == [["label", "2025"], ["Sales", -15]]
    await verifies([citation, *table])
    text = (await snapshot.document("notes.docx")).content
    assert Text.from_bytes(text.to_bytes()).part_starts == text.part_starts


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda data: edited(data, SHEET, lambda xml: xml + b" " * 20_000_000), "times its size"),
        (lambda data: edited(data, SHEET, lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml), "entities"),
        (lambda data: edited(data, SHEET, lambda _: b"<a>" * 500), "deep"),
        (lambda data: data[:900], "damaged"),
        (lambda data: edited(data, "_rels/.rels", lambda _: b"<a/>"), "ZIP archive"),
        (lambda _: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted"),
    ],
)
def test_bad_files_are_refused_with_the_reason(workbook, spoil, reason):
    with pytest.raises(UnreadableError, match=reason):
        extract(spoil(workbook), "model.xlsx")


async def test_a_format_that_shows_millions_does_not_scale_twice(document_of):
    book = openpyxl.Workbook()
    for row in (["$ in millions", 2025], ["Sales", 4_120_000_000]):
        book.active.append(row)
    book.active["B2"].number_format = "#,##0,,"
    (table,) = (await document_of(saved(book), "a.xlsx")).tables
    assert (table[0].cells[1].text, table[0]["2025"] * table.scale) == ("4,120", 4_120_000_000)


def test_a_raised_number_is_no_part_of_the_figure():
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText("1,200", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    assert extract(saved(book), "a.xlsx").text.split() == ["Sheet", "1,200¹"]

    report = docx.Document()
    paragraph = report.add_paragraph("1,200")
    # LibreOffice raises text by its position, where Word marks it as a superscript.
    paragraph.add_run("1").element.get_or_add_rPr().append(OxmlElement("w:position", {qn("w:val"): "8"}))
    paragraph.add_run("60")
    assert extract(saved(report), "a.docx").text.split() == ["1,200", "1", "60"]


def test_a_saved_cell_keeps_a_footnote_out_of_its_figure():
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText("120", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    assert [cell.value for cell in read_saved_cells(saved(book)).values()] == ["120¹"]
