import json
import threading

import pytest

from kit.sources import gatherer, sec
from tests.connections.web import Web

IDENTITY = "Test Analyst analyst@example.com"
COLUMNS = ("accessionNumber", "form", "filingDate", "primaryDocument", "items", "reportDate")


class FakeEdgar(Web):
    """EDGAR's layout for one company, BRK-B, whose filings a test makes up."""

    def __init__(self):
        super().__init__()
        self.filings = []
        self.routes["/files/company_tickers.json"] = b'{"0": {"cik_str": 7, "ticker": "BRK-B", "title": "B"}}'
        self.routes["/submissions/CIK0000000007.json"] = self._submissions

    def _submissions(self, request):
        recent = {name: [row[n] for row in reversed(self.filings)] for n, name in enumerate(COLUMNS)}
        return json.dumps({"filings": {"recent": recent, "files": []}}).encode()

    def file(self, form, filed, *, items="", exhibits=(), document="main.htm"):
        """Add a filing, and return its main document's route."""
        accession = f"0000000007-{filed[2:4]}-{len(self.filings) + 1:06}"
        self.filings.append((accession, form, filed, document, items, filed[:8] + "01"))
        folder = f"/Archives/edgar/data/7/{accession.replace('-', '')}"
        rows = ""
        for kind, name in [(form, document), *exhibits]:
            self.routes[f"{folder}/{name}"] = f"<html><p>{kind} {name} of {accession}</p></html>".encode()
            rows += f'<tr><td>1<td>{kind}<td><a href="{folder}/{name}">{name}</a><td>{kind}<td>9'
        self.routes[f"/Archives/edgar/data/7/{accession}-index.html"] = f"<table>{rows}</table>".encode()
        return f"{folder}/{document}"

    def hold(self, route):
        """Keep `route` from answering. Returns an event for its being asked, and one that lets it go."""
        asked, release, body = threading.Event(), threading.Event(), self.routes[route]
        self.routes[route] = lambda _: (asked.set(), release.wait(30), body)[-1]
        return asked, release


@pytest.fixture(autouse=True)
def edgar(home, monkeypatch):
    """Every test here has EDGAR on loopback, and short waits."""
    monkeypatch.setattr(sec, "SECONDS_BETWEEN_REQUESTS", 0.0)
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(gatherer, "TICK_SECONDS", 0.02)
    with FakeEdgar() as server:
        monkeypatch.setenv("KIT_EDGAR_URL", server.url)
        monkeypatch.setenv("KIT_EDGAR_IDENTITY", IDENTITY)
        yield server


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def manifest(home):
    def write(text):
        home.mkdir(exist_ok=True)
        (home / "sources.toml").write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


async def files_of(client, ticker="BRK.B"):
    return {file.path: file for file in (await client.evidence.snapshot(ticker)).files}
