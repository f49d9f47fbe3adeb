"""Exports in a real spreadsheet program, driven by its own Basic."""

import os
import shutil
import subprocess
from xml.sax.saxutils import escape

import openpyxl
import pytest

from kit.errors import ConflictError
from tests.analysis.export.test_workbooks import failures

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

MODULE = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">{}</script:module>"""
PROGRAM = """
Function Named(name, value)
  Dim pair As New com.sun.star.beans.PropertyValue
  pair.Name = name
  pair.Value = value
  Named = pair
End Function
Sub SortBy(cells, column)
  Dim key As New com.sun.star.table.TableSortField
  key.Field = column
  Dim keys(0) As New com.sun.star.table.TableSortField
  keys(0) = key
  cells.sort(Array(Named("SortFields", keys()), Named("ContainsHeader", False)))
End Sub
Sub Main
  On Error GoTo Done
  {}
  Done:
End Sub
"""
EDIT = """
  book = StarDesktop.loadComponentFromURL("{url}", "_blank", 0, Array(Named("Hidden", True)))
  sheet = book.Sheets.getByIndex(0)
  {steps}
  book.calculateAll()
  book.storeToURL("{saved}", Array(Named("FilterName", "Calc MS Excel 2007 XML")))
  book.close(True)
"""


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    """Opens each file, runs some Basic on `book` and its first `sheet`, recalculates, and saves a copy."""
    if not (program := shutil.which("soffice")):
        give_up = pytest.fail if os.environ.get("KIT_TEST_REQUIRE") == "1" else pytest.skip
        give_up("LibreOffice Calc is not installed; .ci/install adds it")
    profile = tmp_path_factory.mktemp("libreoffice")
    start = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
    subprocess.run([*start, "--terminate_after_init"], check=True, timeout=120)

    def run(paths, steps=""):
        saved = [path.with_stem(f"{path.stem}-saved") for path in paths]
        edits = (
            EDIT.format(url=path.as_uri(), steps=steps, saved=copy.as_uri())
            for path, copy in zip(paths, saved, strict=True)
        )
        module = MODULE.format(escape(PROGRAM.format("".join(edits))))
        (profile / "user/basic/Standard/Module1.xba").write_text(module)
        subprocess.run([*start, "macro:///Standard.Module1.Main"], check=True, timeout=300)
        return saved

    return run


def values(path):
    sheets = openpyxl.load_workbook(path, data_only=True)
    cells = (cell for sheet in sheets for row in sheet.iter_rows() for cell in row)
    return {(c.parent.title, c.coordinate): c.value for c in cells if isinstance(c.value, int | float)}


async def test_recalculating_real_exports_gives_the_same_values(client, shared, calc, tmp_path):
    tickers, results = ["NVDA", "AAPL", "KO"], []
    for ticker in tickers:
        await client.evidence.add(ticker, shared / "filings" / ticker)
        snapshot = await client.evidence.snapshot(ticker)
        for kind, period in (("income", "ttm"), ("balance", "quarterly"), ("cash_flow", "annual")):
            results.append(await snapshot.statement(kind, period=period))
        results.append(await snapshot.series("eps_diluted"))
        results.append(await snapshot.breakdown("revenue", by="geography"))
    metrics = ["revenue", "operating_margin", "free_cash_flow", "ebitda", "total_debt"]
    results.append(await client.evidence.compare(tickers, metrics, "TTM"))
    paths = [result.export(tmp_path / f"{number}.xlsx") for number, result in enumerate(results)]
    exported = list(map(values, paths))
    for path in paths:
        # openpyxl drops the saved results, so that none can be merely carried over.
        openpyxl.load_workbook(path).save(path)
    for before, saved in zip(exported, calc(paths), strict=True):
        assert values(saved) == pytest.approx(before, rel=1e-12, abs=1e-9)
        verdict = await client.verify(saved, strict=True)
        assert verdict.ok and not verdict.stale, str(verdict)


REARRANGE = """
  sheet.Rows.insertByIndex(6, 2)
  sheet.Columns.insertByIndex(1, 1)
  sheet.Name = "Anna's model"
  book.Sheets.getByName("Inputs").Rows.insertByIndex(0, 3)
  book.Sheets.getByName("Sources").Columns.insertByIndex(2, 1)
  book.Sheets.getByName("Sources").Name = "Trail"
  book.Sheets.insertNewByName("Cover", 0)
"""


async def test_an_edit_is_found_after_rows_columns_and_sheets_were_added(client, model, calc):
    (moved,) = calc([model], REARRANGE)
    verdict = await client.verify(moved, strict=True)
    assert verdict.ok and not verdict.remarks and len(verdict) == len(await client.verify(model))
    (changed,) = calc([moved], 'book.Sheets.getByIndex(1).getCellRangeByName("C9").Value = 400')
    wrong = [check for check in await client.verify(changed) if check.status != "verified"]
    assert [(check.where, check.quote) for check in wrong] == [("Anna's model!C9", "400")]


async def test_deleted_notes_and_a_deleted_row(client, model, calc):
    clear = 'sheet.getCellRangeByName("A1:Z99").clearContents(com.sun.star.sheet.CellFlags.ANNOTATION)'
    (bare,) = calc([model], clear + REARRANGE)
    assert not openpyxl.load_workbook(bare)["Anna's model"]["C6"].comment
    assert await client.verify(bare, strict=True)
    (shorter,) = calc([model], "sheet.Rows.removeByIndex(6, 1)")
    verdict = await client.verify(shorter)
    gone = [check.description for check in verdict if check.status == "unavailable"]
    assert gone == ["Cost of revenue, Q3 FY2024"] and failures(verdict)["B7"] == "miscalculated"


async def test_a_sorted_comparison(demo, calc, tmp_path):
    peers = await demo.evidence.compare(["ORVX", "ACME", "QLTH", "BRVK"], ["revenue", "net_margin"])
    path = peers.export(tmp_path / "peers.xlsx")
    sort = 'SortBy(sheet.getCellRangeByName("A5:E8"), 0)'
    (saved,) = calc([path], sort)
    assert [row[0] for row in openpyxl.load_workbook(saved).active.values][4:6] == ["QLTH", "ORVX"]
    assert await demo.verify(saved, strict=True)
    with pytest.raises(ConflictError):
        peers.export(saved)
    (changed,) = calc([path], f'{sort}\nsheet.getCellRangeByName("D8").Value = 1')
    assert failures(await demo.verify(changed)) == {"D8": "misquoted"}
    (torn,) = calc([path], 'SortBy(sheet.getCellRangeByName("A5:C8"), 0)')
    assert "contradicted" in failures(await demo.verify(torn)).values()
