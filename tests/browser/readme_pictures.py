"""Makes the README's pictures from the demo's evidence: pytest -m browser tests/browser/readme_pictures.py"""

from pathlib import Path

import pytest

from tests.browser.memos import MEMO

pytestmark = pytest.mark.browser

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"
COMPARISON = """tickers = ["ACME", "BRVK", "ORVX", "PNGA", "QLTH"]
metrics = ["revenue", "gross_margin", "operating_margin", "net_income", "free_cash_flow"]
await client.evidence.compare(tickers, metrics, "FY2025")"""


def test_make_the_pictures(lab, browser):
    notebook = lab.new("pictures.ipynb", MEMO + "verdict.export('memo.html');", COMPARISON)
    notebook.set_viewport_size({"width": 1150, "height": 1400})
    notebook.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    notebook.locator(".jp-CodeCell .cm-content").first.click()
    notebook.locator(".jp-CodeCell").nth(1).screenshot(path=IMAGES / "comparison.png")

    page = browser.new_page(viewport={"width": 1280, "height": 660})
    page.goto((lab.folder / "memo.html").as_uri())
    page.locator("#cited-4").click()
    assert "Contradicted" in page.locator(".remark.wrong").inner_text()
    page.screenshot(path=IMAGES / "memo.png")
