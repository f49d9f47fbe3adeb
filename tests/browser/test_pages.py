"""The pages that the kit writes: a memo's export, and a filing opened at a place."""

import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pypdfium2
import pytest

from kit.documents import extract
from kit.documents.html.defusing import defused
from tests.analysis.source_view.test_filing_page import HOSTILE
from tests.browser.memos import MEMO
from tests.documents.test_pdf import pdf, say

pytestmark = pytest.mark.browser

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
IN_VIEW = "e => { const box = e.getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight }"


def run_kit(*words):
    """In a process of its own, since the browser's driver has this one's event loop."""
    done = subprocess.run([sys.executable, "-m", "kit", *words], capture_output=True, text=True, check=True)
    return done.stdout


@pytest.fixture
def outside():
    """A server on this machine that stands for the web, and the paths that it was asked for."""
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def visit(browser, name, **options):
    page, requests = browser.new_page(**options), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path(name).resolve().as_uri(), wait_until="networkidle")
    return page, requests


def opened(name, quote):
    run_kit("add", "T", name)
    citation = run_kit("cite", "T", quote, "--path", name).splitlines()[1]
    run_kit("open", citation, "--html", "opened.html")
    return "opened.html"


def test_a_hostile_filing_runs_nothing_and_loads_nothing(browser, outside):
    address, asked = outside
    source = HOSTILE.format(address)
    Path("filing.htm").write_text(source)
    # The cleaning must hold by itself, without the page's security policy.
    Path("bare.html").write_text(defused(source, extract(source.encode(), "a.htm"), [], {}, {}))
    for name in (opened("filing.htm", "wool & silk"), "bare.html"):
        page, requests = visit(browser, name)
        for link in ("Run", "Leave"):
            page.get_by_text(link).click()
        assert (page.evaluate("window.ran"), asked, requests[1:]) == (None, [], [])
    visit(browser, "filing.htm")
    assert asked, "The filing itself does reach out, so this test can fail."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.htm", b"<p>Other words.</p>" * 300 + b"<p>We buy wool.</p>" + b"<p>More words.</p>" * 300),
        ("a.txt", b"Other words.\n" * 300 + b"We buy wool.\n" + b"More words.\n" * 300),
        ("a.pdf", pdf(say("Other words.") + say("We buy wool.", y=60))),
    ],
    ids=["html", "text", "pdf"],
)
def test_a_filing_opens_at_its_highlight(browser, name, content):
    Path(name).write_bytes(content)
    page, requests = visit(browser, opened(name, "buy wool"), viewport=LAPTOP)
    page.wait_for_function("scrollY > 0")
    assert page.locator("mark").first.evaluate(IN_VIEW) and page.locator("header").evaluate(IN_VIEW)
    assert [url for url in requests[1:] if not url.startswith("data:")] == []


@pytest.fixture
def export():
    Path("memo.py").write_text(MEMO + "verdict.export('memo.html')")
    cell = "import ast, asyncio; asyncio.run(eval(compile(open('memo.py', encoding='utf-8').read(), 'memo', "
    subprocess.run([sys.executable, "-c", cell + "'exec', ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)))"], check=True)
    return "memo.html"


def test_an_export_shows_a_source_beside_the_text_and_prints_them_all(browser, export):
    for viewport in (LAPTOP, PHONE):
        page, requests = visit(browser, export, viewport=viewport, java_script_enabled=False)
        assert page.locator("blockquote:visible").count() == 0
        page.locator("#cited-1").click()
        assert page.locator("#source-1 mark").evaluate(IN_VIEW) and page.locator("h1").evaluate(IN_VIEW)
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        page.locator("#source-1").get_by_text("Close").click()
        assert not page.locator("#source-1").evaluate(IN_VIEW) and page.locator("h1").evaluate(IN_VIEW)
        assert [url for url in requests[1:] if not url.startswith("data:")] == []
    printed = " ".join(sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf()))
    assert re.search(r"the main risk.*Sources.*In millions.*another foundry", " ".join(printed.split()))
