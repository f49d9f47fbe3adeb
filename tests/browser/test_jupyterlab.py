from pathlib import Path

import pytest

pytestmark = pytest.mark.browser

TUTORIALS = sorted(path.name for path in (Path(__file__).resolve().parents[2] / "notebooks").glob("*.ipynb"))
HOSTILE = (
    "It cost $5 and $6 <script>window.hacked = 1</script> <img src=x onerror='window.hacked = 1'> "
    "![logo](http://127.0.0.1:9/logo.png) [click](javascript:window.hacked=1) \\(x^2\\)"
)
ERRORS = "[data-mime-type='application/vnd.jupyter.stderr']"


def run_all(page):
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_runs_and_fits_a_laptop_screen(lab, name):
    page = lab.open(name, theme="JupyterLab Dark" if TUTORIALS.index(name) % 2 else "JupyterLab Light")
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    run_all(page)
    assert page.locator(".jp-CodeCell .jp-InputPrompt").last.inner_text().strip("[]: ").isdecimal()
    assert not [text for text in page.locator(ERRORS).all_inner_texts() if "Error" in text]
    assert page.locator(".kit").count()
    too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 80))"
    assert page.locator(".jp-OutputArea-output:has(.kit)").evaluate_all(too_wide) == []
    page.close()


def test_text_stays_text(lab):
    (lab.folder / "hostile.txt").write_text(HOSTILE)
    shows = [
        "%kit search X cost",
        "%kit read X hostile.txt",
        "%kit retrieve X cost",
        f"%%memo\n{HOSTILE}",
        f"%%wiki X\n{HOSTILE}",
        f"%%handoff\n{HOSTILE}",
    ]
    # The last cell is real mathematics. Once it is typeset, MathJax has seen the others.
    math = "from IPython.display import HTML\nHTML('$x^2$')"
    page = lab.new("hostile.ipynb", "%load_ext kit\n_ = %kit add X hostile.txt", *shows, math)
    run_all(page)
    page.wait_for_selector("mjx-container")
    shown = page.locator(".jp-OutputArea-output > .kit").all_inner_texts()
    assert len(shown) == len(shows)
    # A memo marks each uncited number with a ring.
    assert [
        text for text in shown if "$5 and $6" not in text.replace("○", "") or "<script>" not in text
    ] == []
    assert page.locator(".kit :is(mjx-container, script, img, a[href^='javascript'])").count() == 0
    assert page.evaluate("window.hacked") is None
    assert lab.outside_requests == []


def test_the_stop_button_ends_a_wait_and_the_client_goes_on(lab):
    page = lab.new(
        "interrupt.ipynb", "%load_ext kit\n%kit connect demo", "%%research --wait\nAnyone?", "%kit ls ACME"
    )
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.locator(".jp-OutputArea").get_by_text("Waiting for").wait_for()
    assert page.locator(ERRORS).count() == 0
    page.locator("[data-command='notebook:interrupt-kernel']").click()
    page.get_by_text("KeyboardInterrupt").first.wait_for()
    page.locator(".jp-CodeCell .cm-content").last.click()
    page.keyboard.press("Shift+Enter")
    page.locator(".kit").get_by_text("10-K/2026-02-19.htm").wait_for()
