from pathlib import Path

import pytest

import kit
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.client.transport.serving import serving
from tests.plain_server import PlainServer, Response


@pytest.fixture
def cited(command):
    Path("call.txt").write_text("Sales fell -12% to $130,497 at the café.", encoding="utf-8")
    command("add", "T", "call.txt")
    return command("cite", "T", "-12% to $130,497 at the cafe", "--json").json


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_command_passes_a_true_memo_however_it_was_saved(command, cited, encoding):
    Path("memo.md").write_text(f"# Résumé\n\n{cited['markdown']}\n", encoding=encoding, newline="\r\n")
    ran = command("verify", "memo.md", "--json", "--html", "memo.html")
    assert (ran.status, ran.json["ok"]) == (0, True)
    assert ran.json["citations"][0].items() >= {"quote": cited["quote"], "locator": cited["locator"]}.items()
    assert "<title>Résumé</title>" in Path("memo.html").read_text(encoding="utf-8")


def test_the_command_fails_unless_the_memo_is_ok(command, cited):
    for memo, said in [(cited["markdown"].replace("12", "13", 1), "[-13-]{+12+}"), ("", "no citations")]:
        Path("memo.md").write_text(memo, encoding="utf-8")
        ran = command("verify", "memo.md")
        assert ran.status == 1 and said in ran.out
    assert "Could not read" in command("verify", "absent.md").err


def test_the_command_opens_a_locator(command, cited):
    assert "Sales fell «-12% to $130,497 at the café»." in command("open", cited["locator"]).out


def test_the_memo_magic_takes_its_cell_literally(kernel, cited):
    cell = f"- {{name}} costs $5.\n- {cited['markdown']}"
    shown = kernel.run(f"%%memo\n{cell}")
    assert "{name} costs " in shown.html and "✓1" in shown.html and "Sales fell <mark>" in shown.html
    kernel.run(f"%%memo --out verdict\n{cell}")
    assert kernel.run("verdict.ok, verdict.to_dataframe().status[0]").text == "(True, 'verified')"


@pytest.mark.anyio
async def test_the_tools_and_the_client_agree_over_http(cited, home, tmp_path, monkeypatch):
    with serving(Workspace(Store(home)), token=None) as server:
        monkeypatch.setenv("KIT_HOME", str(tmp_path / "another machine"))
        async with kit.connect(server.url) as client:
            reply = await client.call("kit_verify", {"memo": cited["markdown"]})
            verdict = await client.verify(cited["markdown"])
    assert verdict.ok and reply == {"ok": True, "summary": verdict.to_json()["summary"]}


@pytest.mark.anyio
async def test_citing_and_verifying_need_none_of_our_tools(client, monkeypatch):
    with PlainServer() as server:
        server.publish("T", {"10-K/a b (1).htm": "<p>We rely on <b>one</b> supplier.</p>"})
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        async with kit.connect(server.url, token_env="PLAIN_TOKEN") as remote:
            memo = (await (await remote.evidence.snapshot("T")).cite("one supplier")).markdown
            server.publish("T", {"other.txt": "Nothing."})
            assert [(check.status, check.gone) for check in await remote.verify(memo)] == [("verified", True)]
            server.fail("evidence_snapshot", Response(401), times=None)
            (check,) = await remote.verify(memo.replace("/T/", "/U/"))
            assert check.status == "unavailable" and "token" in check.reason
    assert (await client.verify(memo)).ok
