"""A memo in a notebook. To look at it, set KIT_TEST_SCREENSHOTS to a folder."""

import os
import re
from pathlib import Path

import nbformat
import pytest

from tests.browser.memos import MEMO

pytestmark = pytest.mark.browser

SOURCE_WORDS = "Moving a product to another foundry"
WITHOUT_A_CLICK = r"1 contradicted, 1 stale.*next year\..*✗4 Contradicted.*↻5 Stale, restated.*the main risk"


@pytest.fixture(scope="module")
def notebooks(lab):
    page = lab.new("trusted.ipynb", MEMO + "verdict")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page.close()
    notebook = nbformat.read(lab.folder / "trusted.ipynb", 4)
    notebook.cells[0].source = "verdict"
    nbformat.write(notebook, lab.folder / "untrusted.ipynb")


def keep_picture(element, name):
    if folder := os.environ.get("KIT_TEST_SCREENSHOTS"):
        element.screenshot(path=Path(folder) / f"memo-{name}.png")


@pytest.mark.parametrize("theme", ["Light", "Dark"])
@pytest.mark.parametrize("trust", ["trusted", "untrusted"])
def test_prose_and_faults_show_at_once_and_each_source_after_a_click(lab, notebooks, trust, theme):
    page = lab.open(f"{trust}.ipynb", theme=f"JupyterLab {theme}")
    page.set_viewport_size({"width": 1100, "height": 2400})
    memo = page.locator(".kit").first
    memo.wait_for()
    assert bool(memo.locator("style").count()) == (trust == "trusted")
    assert re.search(WITHOUT_A_CLICK, memo.inner_text(), re.S) and SOURCE_WORDS not in memo.inner_text()
    keep_picture(memo, f"{trust}-{theme}-closed")
    for sign in ("ƒ2", "✗4", "✓6", "✓7"):
        memo.locator("summary", has_text=sign).click()
    assert re.search(r"a/b-1 = .*a = ACME.*b = ACME", memo.inner_text(), re.S)
    quoted = " ".join(memo.locator("details > blockquote:visible").all_inner_texts())
    assert SOURCE_WORDS in quoted and "In millions" in quoted and "the main risk" not in quoted
    assert memo.locator("img").evaluate("picture => picture.naturalWidth") > 100
    keep_picture(memo, f"{trust}-{theme}-open")
    assert lab.outside_requests == []
    page.close()


def test_the_default_export_has_the_prose_first_and_the_sources_after_it(lab, notebooks):
    page = lab.export("trusted.ipynb")
    memo = page.locator(".kit-exported")
    assert re.search(rf"{WITHOUT_A_CLICK}.*to qualify.*Sources.*{SOURCE_WORDS}", memo.inner_text(), re.S)
    assert SOURCE_WORDS in " ".join(memo.locator("blockquote").all_inner_texts())
    assert "<" not in memo.inner_text().replace("(<calc:", "")
    keep_picture(memo, "exported")
