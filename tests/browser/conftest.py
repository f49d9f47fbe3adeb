"""A real JupyterLab, in the machine's own Chromium."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import nbformat
import pytest

from tests.kernel import wait_until

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Lab:
    def __init__(self, browser, url, token, folder):
        self._browser, self._url, self._token, self.folder = browser, url, token, folder
        self.outside_requests = []

    def open(self, name, *, theme="JupyterLab Light"):
        page = self._browser.new_page(viewport={"width": 1280, "height": 800})
        page.route(lambda url: not url.startswith(self._url), self._refuse)
        page.goto(f"{self._url}/doc/tree/{name}?token={self._token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        if theme != page.evaluate("document.body.dataset.jpThemeName"):
            page.evaluate("theme => jupyterapp.commands.execute('apputils:change-theme', {theme})", theme)
            page.wait_for_selector(f"body[data-jp-theme-name='{theme}']", state="attached")
            page.wait_for_selector("#jupyterlab-splash", state="detached")
        return page

    def new(self, name, *cells):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)
        return self.open(name)

    def export(self, name):
        """The page that File > Save and Export Notebook As > HTML gives, with its box left ticked."""
        page = self._browser.new_page(viewport={"width": 1280, "height": 800})
        page.route(lambda url: not url.startswith(self._url), lambda route: route.abort())
        url = f"{self._url}/nbconvert/html/{name}?sanitize_html=true&token={self._token}"
        page.set_content(httpx.get(url, trust_env=False, timeout=60).raise_for_status().text)
        return page

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "The browser tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    root = tmp_path_factory.mktemp("lab")
    folder = shutil.copytree(Path(__file__).resolve().parents[2] / "notebooks", root / "notebooks")
    settings = root / "settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, token = f"http://127.0.0.1:{port}", secrets.token_hex()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("KIT_")}
    for name in (
        "KIT_HOME",
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTERLAB_WORKSPACES_DIR",
        "IPYTHONDIR",
    ):
        environment[name] = str(root / name.lower())
    environment.update(JUPYTER_TOKEN=token, JUPYTERLAB_SETTINGS_DIR=str(root / "settings"))
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--expose-app-in-browser"),
        *("--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]

    def is_up():
        try:
            return httpx.get(f"{url}/api", trust_env=False).is_success
        except httpx.TransportError:
            return False

    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_up, 60)
            yield Lab(browser, url, token, folder)
        finally:
            server.terminate()
