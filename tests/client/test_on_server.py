"""A team's server does the work on many companies, and the laptop gets what it would have worked out."""

from contextlib import asynccontextmanager
from pathlib import Path

import numpy
import openpyxl
import pytest

import kit
from kit.errors import NotFoundError
from kit.server.demo import demo_store
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.client.transport.serving import serving
from tests.team.helpers import add

pytestmark = pytest.mark.anyio
METRICS = ["revenue", "operating_margin", "InventoryNet", "buybacks"]


@pytest.fixture
def team(tmp_path):
    return demo_store(tmp_path / "team")


@asynccontextmanager
async def laptop(store):
    with serving(Workspace(store), token=None) as server:
        async with kit.connect(server.url) as client:
            yield client


async def everything(client):
    evidence = client.evidence
    return [
        await evidence.screen("wafer* OR supplier"),
        await evidence.screen("the", ["ACME", "NONE", "BRVK"], section="1A", limit=numpy.int64(12)),
        await evidence.retrieve(["ACME", "BRVK", "NONE"], "Who makes its wafers?", year=2025),
        await (await evidence.snapshot("ORVX")).retrieve("What are the risks?", 2),
        await evidence.compare(["ACME", "ACME@1", "QLTH", "NONE"], METRICS, "FY2025"),
    ]


async def test_the_results_are_the_same_and_nothing_is_downloaded(demo, team, home, monkeypatch):
    # So that hits come in pages, and work in turns.
    monkeypatch.setattr("kit.client.evidence.on_server.HITS_A_CALL", 5)
    monkeypatch.setattr("kit.client.evidence.on_server.FIRST_WAIT_SECONDS", 0.004)
    async with laptop(team) as client:
        found = await everything(client)
        for result, own in zip(found, await everything(demo), strict=True):
            assert result.to_json() == own.to_json() and result._repr_html_()
        margin = found[-1]["ACME"]["operating_margin"] - found[-1]["QLTH"]["operating_margin"]
        workbook = openpyxl.load_workbook(found[-1].export("comps.xlsx"))
        assert "10-K, fiscal 2025" in str([*workbook["Sources"].values])
        assert "10-K, fiscal 2025" in margin._repr_html_() and "10-K, fiscal 2025" in str(margin)
        assert not any(path.is_file() for path in (home / "blobs").rglob("*"))
        assert await client.verify(margin.markdown)
        assert any(path.is_file() for path in (home / "blobs").rglob("*"))
        with pytest.raises(NotFoundError, match="no evidence for NONE"):
            await client.evidence.compare("NONE", "revenue")


async def test_the_lock_file_is_kept_to_and_added_to(team):
    async with laptop(team) as client:
        await client.evidence.pin("ACME")
        add(team, "ACME", {"new.txt": "A zebra."})
        add(team, "ZOO", {"new.txt": "A zebra."})
        found = await client.evidence.screen("zebra")
    assert [hit.ticker for hit in found] == ["ZOO"] and "ACME has a newer version" in str(found)
    assert "ZOO" in Path("kit.lock").read_text()


async def test_names_that_only_the_laptop_knows_are_worked_out_there(team, home):
    home.mkdir(exist_ok=True)
    (home / "vocabulary.toml").write_text('[formulas]\ndouble = "revenue * 2"\n')
    async with laptop(team) as client:
        assert (await client.evidence.compare("ACME", "double"))["ACME"]["double"].value == 8_240_000_000


def test_ls_lists_the_servers_tickers(team, command):
    with serving(Workspace(team), token=None) as server:
        listed = command("ls", "--server", server.url, "--json").json
    assert listed == command("ls", "--server", "demo", "--json").json


async def test_a_damaged_list_or_a_lost_pin_costs_only_its_own_ticker(tmp_path):
    team = Store(tmp_path / "team")
    versions = {ticker: add(team, ticker, {"a.txt": f"{ticker} has a zebra."}) for ticker in "ABCD"}
    team.storage.write(team.catalog().lists("B").key(versions["B"]), b"damaged")
    async with laptop(Store(team.home)) as client:
        await client.evidence.pin("C")
        Path("kit.lock").write_text(Path("kit.lock").read_text().replace(versions["C"], "0" * 16))
        found = await client.evidence.screen("zebra")
        for result in (found, await client.evidence.compare("A,B,C", "revenue")):
            assert "is damaged" in str(result) and "run `kit pin C`" in str(result)
    assert [hit.ticker for hit in found] == ["A", "D"]
