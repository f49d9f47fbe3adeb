"""Every display reads correctly in a trusted notebook, an untrusted one and JupyterLab's default HTML export.

To cover a display, add a row to DISPLAYS. To look at them all, set KIT_TEST_SCREENSHOTS to a folder.
"""

import os
import re
from pathlib import Path

import nbformat
import pytest

pytestmark = pytest.mark.browser

SETUP = """%load_ext kit
import kit
%kit connect demo
client = kit.current()
acme = await client.evidence.snapshot("ACME")
quote = await acme.cite("Brevik Foundry makes every wafer we sell")
memo = f"One foundry matters: {quote.markdown}. That is the main risk."
task = await client.tasks.research("Who makes its wafers?", evidence=[acme])
await client.tasks.submit(await client.tasks.claim("hermes"), memo)
_ = await client.tasks.handoff("Update the model", "hermes")
"""
# Each name has a cell, and words that a reader must see in this order.
DISPLAYS = {
    "diff": ("%kit diff ACME --section 1A", ["2 added", "New: New export controls", "Changed figures", "31"]),
    "slice": ("(await acme.search('revenue'))[20:23]", ["3 of ", "rows from", "revenue"]),
    "cut": ("%kit search ACME revenue", ["matches", "Showing 20 of", ".all()"]),
    "item": ("%kit sections ACME 10-K/2026-02-19.htm 1A", ["Item 1A", "single supplier"]),
    "files": ("%kit ls ACME", ["files", "path", "10-K/2026-02-19.htm"]),
    "statement": ("%kit statement ACME income", ["FY2025", "Revenue", "Net income"]),
    "series": ("%kit figure ACME gross_margin --series", ["Gross margin", "FY2025", "%"]),
    "breakdown": ("%kit breakdown ACME revenue --export parts.xlsx", ["Data Center", "3,010", "Total"]),
    "comparison": ("%kit compare ACME,BRVK revenue operating_margin", ["Operating margin", "ACME", "BRVK"]),
    "workbook": (
        "import openpyxl\nbook = openpyxl.load_workbook('parts.xlsx')\nbook.active['B6'] = 3100\n"
        "book.save('edited.xlsx')\n%kit verify edited.xlsx",
        ["Not verified", "Breakdown!B6", "3,100", "misquoted", "should be 3,010", "10-K"],
    ),
    "bundle": ("await client.bundle(memo, 'memo.zip')", ["Wrote memo.zip", "evidence/ACME/10-K"]),
    "memo": ("await client.verify(memo)", ["1 of 1 citation verified", "One foundry", "the main risk"]),
    "screen": ("%kit screen supplier", ["supplier", "ACME"]),
    "graph": ("%kit wiki graph ACME", ["edges between", "BRVK"]),
    "task": ("await client.tasks.get(task)", ["completed", "Who makes its wafers?", "the main risk"]),
    "board": ("%kit tasks", ["Task board", "hermes", "Update the model"]),
    "agent": (
        '%kit agent run "Who makes its wafers?" --evidence ACME --model scripted',
        ["step", "verified"],
    ),
    "gather": ("%kit gather ACME", ["Gather of ACME", "source"]),
    "status": ("%kit status", ["Gather of ACME", "source"]),
    "coverage": ("%kit coverage ACME", ["landed", "source"]),
    "download": ("%kit download BRVK --to copies", ["BRVK at", "status", "10-K/"]),
    "skills": ("%kit skills", ["skills", "equity-research"]),
    "skill": ("await client.skills.read('jev-claims')", ["jev-claims"]),
    "records": ("await client.evidence_records(memo)", ["1 evidence record", "Brevik Foundry"]),
    "usage": ("await client.jev_usage()", ["0 Jev calls"]),
    "doctor": ("%kit doctor", ["check", "store"]),
}
MARKUP = re.compile(r"</?[a-z][a-z0-9]*(?: [a-z-]+=|>)|\.kit\b|!important|base64,")
THEMES = ["JupyterLab Light", "JupyterLab Dark"]


@pytest.fixture(scope="module")
def notebooks(lab):
    """Running and saving signs a notebook. A colleague's copy has no such signature."""
    page = lab.new("trusted.ipynb", SETUP, *(cell for cell, _ in DISPLAYS.values()))
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page.close()
    notebook = nbformat.read(lab.folder / "trusted.ipynb", 4)
    assert [out.evalue for cell in notebook.cells for out in cell.outputs if "evalue" in out] == []
    notebook.cells[0].source += "# Sent by a colleague."
    nbformat.write(notebook, lab.folder / "untrusted.ipynb")


def check(page, condition):
    page.set_viewport_size({"width": 1280, "height": 2000})
    faults = []
    for number, (name, (_, expected)) in enumerate(DISPLAYS.items(), 1):
        cell = page.locator(".jp-CodeCell").nth(number)
        output = cell.locator(".jp-OutputArea-output:has(.kit)").last
        shown = " ".join(output.inner_text().split())
        if not re.search(".*".join(map(re.escape, expected)), shown):
            faults.append(f"{name} lacks {expected}: {shown[:500]}")
        if markup := MARKUP.search(shown):
            faults.append(f"{name} prints {shown[markup.start() :][:80]}")
        if output.locator("> :visible").count() != 1:
            faults.append(f"{name} does not show exactly once")
        if folder := os.environ.get("KIT_TEST_SCREENSHOTS"):
            output.screenshot(path=Path(folder) / f"{condition}-{name}.png")
    page.close()
    assert faults == []


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("trust", ["trusted", "untrusted"])
def test_displays_read_correctly_in_a_notebook(lab, notebooks, trust, theme):
    page = lab.open(f"{trust}.ipynb", theme=theme)
    page.locator(".kit").first.wait_for()
    assert bool(page.locator(".kit style").count()) == (trust == "trusted")
    check(page, f"{trust}-{theme.split()[1].lower()}")


def test_the_default_export_prints_no_css_or_tags(lab, notebooks):
    page = lab.export("trusted.ipynb")
    assert page.locator(".kit style").count() == 0
    check(page, "export")


@pytest.mark.parametrize("template", ["lab", "classic"])
@pytest.mark.parametrize("sanitize", [False, True])
def test_nbconvert_shows_each_result_once(browser, lab, notebooks, template, sanitize):
    from nbconvert import HTMLExporter  # Only the browser extra has it.

    exporter = HTMLExporter(template_name=template, sanitize_html=sanitize)
    page = browser.new_page()
    page.route("**/*", lambda route: route.abort())
    page.set_content(exporter.from_filename(str(lab.folder / "trusted.ipynb"))[0])
    shown, hidden = (".kit-exported", ".jp-Collapser.kit")[:: 1 if sanitize else -1]
    assert page.locator(f"{shown}:visible").count() >= len(DISPLAYS)
    assert page.locator(f"{hidden}:visible").count() == 0
    page.close()


def test_each_figure_of_a_table_opens_to_its_source_in_an_untrusted_notebook(lab, notebooks):
    page = lab.open("untrusted.ipynb")
    for name in ("statement", "series", "breakdown", "comparison"):
        cell = page.locator(".jp-CodeCell").nth(1 + list(DISPLAYS).index(name))
        numbers = cell.locator("td.number:visible")
        numbers.first.wait_for()
        assert all("evidence://" in text for text in numbers.all_text_contents() if "n/a" not in text)
        assert "10-K" not in numbers.last.inner_text()
        numbers.last.locator("summary").click()
        assert "10-K, fiscal 20" in numbers.last.inner_text()
        if folder := os.environ.get("KIT_TEST_SCREENSHOTS"):
            cell.screenshot(path=Path(folder) / f"opened-{name}.png")
    page.close()
