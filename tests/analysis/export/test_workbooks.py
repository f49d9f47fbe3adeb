"""Exporting to Excel, and verifying what became of the file."""

import zipfile
from contextlib import contextmanager
from decimal import Decimal

import openpyxl
import pandas
import pytest
from openpyxl.comments import Comment

from kit.analysis.export.excel.formulas import worked_out
from kit.errors import ConflictError, InputError
from kit.store.intake import store_file
from tests.analysis.financials.company import Books

pytestmark = pytest.mark.anyio

REVENUE, COST, GROSS_PROFIT, Q4_REVENUE = "B6", "B7", "B8", "C6"


@contextmanager
def edited(path):
    book = openpyxl.load_workbook(path)
    yield book
    book.save(path)


def failures(verdict):
    return {check.where.partition("!")[2]: check.status for check in verdict if check.status != "verified"}


def rewrite(path, part, old, new):
    with zipfile.ZipFile(path) as zipped:
        parts = {name: zipped.read(name) for name in zipped.namelist()}
    assert old in parts[part]
    with zipfile.ZipFile(path, "w") as zipped:
        for name, data in parts.items():
            zipped.writestr(name, data.replace(old, new) if name == part else data)


async def test_a_statement_is_a_model(client, model):
    book = openpyxl.load_workbook(model)
    sheet, books = book["Income statement"], Books()
    assert book.sheetnames == ["Income statement", "Inputs", "Sources"]
    assert (sheet["A2"].value, sheet.freeze_panes) == ("USD and shares in millions, except per share", "B6")
    held = [(sheet[at].value, sheet[at].font.color.rgb) for at in (REVENUE, GROSS_PROFIT, Q4_REVENUE)]
    assert held == [
        (books.revenue(2024, 3, 3), "FF0000FF"),
        ("=B6-B7", "FF000000"),
        ("=Inputs!$B$6-Inputs!$B$5", "FF007A33"),
    ]
    assert "10-Q, Q3 fiscal 2024" in sheet[REVENUE].comment.text
    per_share = next(row for row in sheet.iter_rows() if row[0].value == "Diluted earnings per share")
    assert (per_share[1].number_format, per_share[2].value) == ("#,##0.00_);(#,##0.00)", None)
    assert "never subtracted" in per_share[2].comment.text
    saved = pandas.read_excel(model, header=3, index_col=0)
    assert saved.loc["Gross profit", "Q4 FY2024"] == books.revenue(2024, 4, 4) - 401
    verdict = await client.verify(model, strict=True)
    assert verdict.ok and not verdict.stale and not verdict.remarks
    assert {"quote", "locator", "status", "stale"} <= set(verdict.to_json()["citations"][0])
    assert "10-Q, Q3 fiscal 2024" in verdict.to_html()
    sheet[REVENUE] = 1
    book.save(model)
    assert failures(await client.verify(model)) == {REVENUE: "misquoted"}


@pytest.mark.parametrize(
    "words",
    [
        "statement ACME cash_flow",
        "breakdown ACME revenue",
        "compare ACME,BRVK,NONE revenue operating_margin free_cash_flow",
        "figure ACME gross_margin --series",
        "facts ACME Revenues --series",
    ],
)
@pytest.mark.slow
def test_each_verb_exports_what_verifies(command, words):
    assert command(*words.split(), "--server", "demo", "--export", "out/é.xlsx").status == 0
    assert not pandas.read_excel("out/é.xlsx").empty
    ran = command("verify", "out/é.xlsx", "--server", "demo", "--strict", "--json")
    assert (ran.status, ran.json["ok"], ran.json["uncited"]) == (0, True, [])
    assert not any(check["stale"] for check in ran.json["citations"])


@pytest.mark.slow
async def test_each_edit_is_one_fault_at_its_cell(client, model):
    sound, revenue = model.read_bytes(), Books().revenue(2024, 3, 3)
    for at, value, status, reason in [
        (REVENUE, revenue + 0.001, "misquoted", "was edited"),
        (REVENUE, -revenue, "misquoted", f"should be {revenue:,} (USD millions)"),
        (REVENUE, f"={revenue}", "misquoted", "by a formula"),
        (REVENUE, str(revenue), "misquoted", "by text"),
        (REVENUE, None, "misquoted", "emptied"),
        (GROSS_PROFIT, 5, "miscalculated", "typed over"),
        (GROSS_PROFIT, "=B6-B7+1", "miscalculated", "formula gives"),
        (GROSS_PROFIT, "=ROUND(B6,0)", "miscalculated", "no result here"),
    ]:
        model.write_bytes(sound)
        with edited(model) as book:
            book.active[at] = value
        verdict = await client.verify(model)
        assert (verdict.ok, failures(verdict)) == (False, {at: status})
        assert f"Income statement!{at}" in str(verdict) and reason in str(verdict)


@pytest.mark.slow
async def test_a_pasted_value_stands_and_a_saved_result_must_be_the_formulas(client, model):
    profit = Books().revenue(2024, 3, 3) - 401
    rewrite(model, "xl/worksheets/sheet1.xml", f"B7</f><v>{profit}".encode(), b"B7</f><v>7")
    assert failures(await client.verify(model)) == {GROSS_PROFIT: "miscalculated"}
    with edited(model) as book:
        book.active[GROSS_PROFIT] = profit
    verdict = await client.verify(model)
    assert verdict.ok and "no longer follows its inputs" in str(verdict)


@pytest.mark.slow
async def test_cells_that_a_script_moved_are_found_and_its_broken_formulas_named(client, model):
    with edited(model) as book:
        book.active.insert_rows(7, 2)
        book.active.insert_cols(1)
        book.active.title = "Mine"
        book.create_sheet("Guess", 0).append(["Growth", 2026, 0.12])
    verdict = await client.verify(model)
    assert not verdict.ok and "moved from under it" in str(verdict) and "moved by a script" in str(verdict)
    assert set(failures(verdict).values()) == {"miscalculated"} and "C10" in failures(verdict)
    assert [number.where for number in verdict.uncited] == ["Guess!C1"]
    with edited(model) as book:
        book["Mine"]["C9"], book["Mine"]["C10"] = 1, "=C6-C9"
    verdict = await client.verify(model)
    assert "C10" not in failures(verdict) and str(verdict).splitlines()[1].startswith("misquoted     Mine!C9")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("caption", "number_format", "is_right"),
    [
        ("USD and shares in thousands, except per share", None, False),
        ("EUR in millions", None, False),
        ("$bn", None, False),
        ("USD in millions", "#,##0.0,", False),
        ("($ in millions)", None, True),
        ("Revenue passed $1 billion", None, True),
        ("USD in billions", "#,##0.0,", True),
        ("USD in millions", '0.0,"bn"', True),
    ],
)
async def test_a_caption_must_state_what_its_cells_show(client, model, caption, number_format, is_right):
    with edited(model) as book:
        book.active["A2"] = caption
        for cell in (cell for row in book.active["B6:C40"] for cell in row if number_format):
            cell.number_format = number_format
    assert failures(await client.verify(model)) == ({} if is_right else {"A2": "contradicted"})


@pytest.mark.slow
async def test_a_number_typed_on_the_sheet_of_sources_is_checked_too(client, model):
    with edited(model) as book:
        book["Sources"]["C5"], book["Sources"]["C6"] = Books().revenue(2024, 3, 3), 7
    assert failures(await client.verify(model)) == {"C6": "misquoted"}


@pytest.mark.slow
async def test_a_deleted_input_is_missed_also_in_a_workbook_longer_than_a_memo(client, model, monkeypatch):
    monkeypatch.setattr("kit.analysis.export.excel.checking.MAX_MEMO", 5000)
    with edited(model) as book:
        book["Inputs"].delete_rows(5)
    (gone,) = [check for check in await client.verify(model) if check.status == "unavailable"]
    assert gone.description == "T, Revenue, 9 months to 2024-09-30"


@pytest.mark.slow
async def test_notes_may_be_added_to_threaded_or_removed(client, model):
    with edited(model) as book:
        sheet = book.active
        own = sheet[COST].comment.text.replace("\n", "_x000D_\n")
        sheet[COST].comment = Comment(f"[Threaded comment]\n\nComment:\n    {own}\nReply:\n    Seen.", "A")
        sheet[REVENUE].comment = sheet[GROSS_PROFIT].comment = None
    assert await client.verify(model, strict=True)
    with edited(model) as book:
        book.active[REVENUE], book.active[GROSS_PROFIT] = 1, 2
    assert failures(await client.verify(model)) == {REVENUE: "misquoted", GROSS_PROFIT: "miscalculated"}


@pytest.mark.slow
async def test_a_note_that_is_altered_with_its_cell_still_meets_the_source(client, model):
    revenue = Books().revenue(2024, 3, 3)
    with edited(model) as book:
        cell, cost = book.active[REVENUE], book.active[COST]
        cell.value, cell.comment.text = 9999, cell.comment.text.replace(f"{revenue:,} m", "9,999 m")
        cost.comment.text = cost.comment.text[:-30]
    found = failures(await client.verify(model))
    assert (found[REVENUE], found[COST]) == ("misquoted", "malformed")


@pytest.mark.slow
async def test_a_label_may_be_reworded_but_not_be_another_figures(client, model):
    with edited(model) as book:
        book.active["A6"], book.active["B4"] = "Sales", "3Q24A"
    assert await client.verify(model)
    for at, label in (("A6", "Net income"), ("B4", "Q3 FY2023")):
        with edited(model) as book:
            book.active["A6"], book.active[at] = "Sales", label
        assert failures(await client.verify(model))[REVENUE] == "contradicted"


@pytest.mark.slow
async def test_a_citation_may_be_pasted_into_a_note_of_any_workbook(demo, tmp_path):
    revenue = await (await demo.evidence.snapshot("ACME")).figure("revenue")
    book = openpyxl.Workbook()
    book.active.append([4.12, 4120, 4200])
    for cell in book.active[1]:
        cell.comment = Comment(revenue.cite(), "A")
    book.save(tmp_path / "own.xlsx")
    assert failures(await demo.verify(tmp_path / "own.xlsx")) == {"C1": "misquoted"}


@pytest.mark.slow
async def test_later_filings_make_inputs_stale(client, snapshot_of, tmp_path):
    snapshot = await snapshot_of(Books().reports((2023, 4)))
    series = (await snapshot.series("revenue")).export(tmp_path / "revenue.xlsx")
    cash = (await snapshot.series("cash")).export(tmp_path / "cash.xlsx")
    await snapshot_of(Books(sold=100).reports((2024, 4)))
    verdict = await client.verify(series)
    assert verdict.ok and "restated" in str(verdict)
    assert {check.description: check.stale for check in verdict.stale} == {
        "FY2022, Revenue": "restated",
        "FY2023, Revenue": "restated",
    }
    assert [(check.where, check.stale) for check in (await client.verify(cash)).stale] == [
        ("Series!C6", "superseded")
    ]


@pytest.mark.slow
async def test_an_input_that_a_formula_adjusts_for_a_split_is_not_stale(client, snapshot_of, tmp_path):
    snapshot = await snapshot_of(Books().reports((2022, 4)) | Books(split=4).reports((2024, 4)))
    path = (await snapshot.series("eps_diluted")).export(tmp_path / "eps.xlsx")
    assert openpyxl.load_workbook(path).active["C5"].value == "=Inputs!$B$5/4"
    verdict = await client.verify(path)
    assert verdict.ok and not verdict.stale


@pytest.mark.parametrize("label", ["=HYPERLINK(A1)", "@SUM(A1)", "{=1+1}", "<r><t>x</t></r>", "mailto:a"])
@pytest.mark.slow
async def test_source_text_stays_text(demo, tmp_path, label):
    statement = await (await demo.evidence.snapshot("ACME")).statement("income")
    statement[0].label, statement.remarks = label, [f"{label} https://example.com/a?sig=abcdef123456\ufffe"]
    path = statement[:2].export(tmp_path / "model.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows() for cell in row]
    own = [cell for cell in cells if str(cell.value).strip() == label]
    assert own and all(cell.data_type == "s" and not cell.hyperlink for cell in own)
    assert not any("abcdef123456" in str(cell.value) for cell in cells)
    assert await demo.verify(path)


@pytest.mark.slow
async def test_a_public_url_is_linked_without_its_token_and_currencies_are_named(client, tmp_path):
    public = "https://example.com/loom.htm"
    for ticker, currency, url in (
        ("A", "dollars", f"{public}?token=abc123"),
        ("B", "euros", "file:///a.htm"),
    ):
        report = iter([Books(currency=currency).report(2024).encode()])
        file = store_file(client.store, "10-K.htm", report, source_url=url)
        client.store.catalog().publish(ticker, lambda _, file=file: [file])
    book = openpyxl.load_workbook(
        (await client.evidence.compare("A,B", "revenue")).export(tmp_path / "a.xlsx")
    )
    assert [cell.number_format[:6] for cell in book.active["D"][4:6]] == ['"USD "', '"EUR "']
    assert (
        public in book.active["D5"].comment.text.splitlines()
        and "file:" not in book.active["D6"].comment.text
    )
    assert [cell.hyperlink and cell.hyperlink.target for cell in book["Sources"]["G"][4:]] == [public, None]


async def test_an_export_replaces_only_an_untouched_export(demo, tmp_path):
    series, path = await (await demo.evidence.snapshot("ACME")).series("revenue"), tmp_path / "a.xlsx"
    assert series.export(series.export(path)) == path
    with edited(path) as book:
        book.active["F1"] = "My work"
    (tmp_path / "text.xlsx").write_text("notes")
    (tmp_path / "folder.xlsx").mkdir()
    before = {file: file.read_bytes() for file in (path, tmp_path / "text.xlsx")}
    for target in (*before, tmp_path / "folder.xlsx"):
        with pytest.raises(ConflictError, match="left as it is"):
            series.export(target)
    with pytest.raises(InputError, match=r"End it in \.xlsx"):
        series.export(tmp_path / "memo.md")
    assert all(file.read_bytes() == data for file, data in before.items()) and not list(
        tmp_path.glob("*.tmp")
    )
    with pytest.raises(InputError, match="not XLSX"):
        await demo.verify(tmp_path / "text.xlsx")
    assert openpyxl.load_workbook(series.export(path, overwrite=True)).active["F1"].value is None


@pytest.mark.slow
async def test_a_formula_that_excel_shares_between_cells(client, model):
    part = "xl/worksheets/sheet1.xml"
    rewrite(model, part, b"<f>B6-B7</f>", b'<f t="shared" ref="B8:C8" si="0">B6-B7</f>')
    rewrite(model, part, b"<f>C6-C7</f>", b'<f t="shared" si="0"/>')
    assert await client.verify(model, strict=True)


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("=SUM(A1:A3)-ABS(-'It''s'!$A$2)^2", 1 + 2 + 3 - 20**2),
        ("=+A2/A1", 2),
        ("=SUM(A1:XFD1048576)", None),
        ("=LOG10(A1)", None),
        ("=[1]Other!A1", None),
        ("=A1+#REF!", None),
        ("=A1/0", None),
    ],
)
def test_working_out_a_formula(formula, result):
    assert worked_out(formula, "S", lambda at: Decimal(at.row * (10 if at.sheet == "It's" else 1))) == result
