"""`kit serve`, `kit doctor` and servers that the client starts."""

import json
import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

import kit
from kit import errors
from kit.client.transport.connection import READS
from kit.client.transport.loop import on_loop
from kit.store.store import Store
from tests.plain_server import Response

# A legacy stdio server, small enough to start quickly.
SMALL_SERVER = """
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    reply = {"error": {"code": -32601, "message": "unknown"}}
    if request["method"] == "initialize":
        who = {"name": "small", "version": "1"}
        reply = {"result": {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": who}}
    elif request["method"] == "tools/call":
        if request["params"]["name"] == "crash":
            sys.exit(1)
        seen = {"pid": os.getpid(), "variables": list(os.environ)}
        reply = {"result": {"content": [{"type": "text", "text": json.dumps(seen)}]}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@pytest.mark.anyio
async def test_a_command_gets_only_its_own_token_and_is_restarted_after_it_dies(tmp_path, monkeypatch):
    (tmp_path / "small.py").write_text(SMALL_SERVER)
    for name in ("HYPERDD_TOKEN", "KIT_TOKEN", "ITS_TOKEN"):
        monkeypatch.setenv(name, f"value-of-{name}")
    async with kit.connect(
        [sys.executable, "small.py", "--token", "hunter2"], token_env="ITS_TOKEN"
    ) as client:
        assert "hunter2" not in repr(client)
        first = await client.call("who")
        assert [name for name in first["variables"] if name.endswith("TOKEN")] == ["ITS_TOKEN"]
        with pytest.raises(errors.UnreachableError, match="may have run"):
            await client.call("crash")
        second = await client.call("who")
        os.kill(second["pid"], signal.SIGTERM)
        await on_loop(client._caller.connection._session.ended.wait)()
        assert len({first["pid"], second["pid"], (await client.call("who"))["pid"]}) == 3


@pytest.mark.anyio
async def test_a_command_that_does_not_start_says_why():
    with pytest.raises(errors.UnreachableError, match="no licence for <hidden>"):
        await kit.connect(
            [
                sys.executable,
                "-c",
                "import sys; sys.exit('no licence for ' + sys.argv[2])",
                "--key",
                "hunter3",
            ]
        )
    with pytest.raises(errors.UnreachableError, match="did not start"):
        await kit.connect(["no-such-program"])


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)])
def test_serve_http_tells_its_owner_how_to_connect_and_stops_cleanly(home, tmp_path, stop):
    (scratch := tmp_path / "scratch").mkdir()
    words = [sys.executable, "-m", "kit", "serve", "--http", "--port", "0", "--server", "demo"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            said = [server.stderr.readline() for _ in range(3)]
            script = "".join(said[1:]) + 'echo "$KIT_URL $KIT_TOKEN"'
            url, token = subprocess.check_output(["sh", "-c", script], text=True).split()
            assert url.startswith("http://127.0.0.1:") and token not in "".join(said)
            assert (home / "server-token").stat().st_mode & 0o777 == 0o600
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.stream("GET", url.replace("/mcp", "/sse"), headers=headers, verify=False) as stream:
                assert stream.status_code == 200
                server.send_signal(stop)
                assert server.wait(20) == 0
                assert [line for line in server.stderr if not line.startswith('{"time"')] == []
        finally:
            server.kill()
    assert not list(scratch.iterdir())


@posix_only
def test_serve_stdio_stops_cleanly(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    words = [sys.executable, "-m", "kit", "serve", "--server", "demo"]
    with subprocess.Popen(words, env={**os.environ, "TMPDIR": str(scratch)}, **pipes) as server:
        try:
            server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            server.stdin.flush()
            assert json.loads(server.stdout.readline())["id"] == 1
            server.terminate()
            assert (server.wait(10), server.stderr.read()) == (0, b"")
        finally:
            server.kill()
    assert not list(scratch.iterdir())


def test_serve_refuses_what_cannot_work(command):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is in use" in command("serve", "--http", "--port", port).err
    assert "--no-auth would open" in command("serve", "--http", "--no-auth", "--host", "0.0.0.0").err
    assert "Add --http" in command("serve", "--port", "1").err
    assert "not a folder" in command("serve", "--root", "nowhere").err
    assert "no port 70000" in command("serve", "--http", "--port", "70000").err


def test_file_tools_are_off_over_http_unless_a_root_is_given(command, monkeypatch, tmp_path):
    served = []
    monkeypatch.setattr("kit.commands.serve._serve_http", lambda workspace, *_: served.append(workspace))
    command("serve", "--http")
    command("serve", "--http", "--root", ".", "--agent", "hermes", "--allow-paid")
    assert [(w.project_root, w.agent, w.allow_paid) for w in served] == [
        (None, None, False),
        (tmp_path.resolve(), "hermes", True),
    ]


@pytest.fixture
def doctor(command, plain):
    def run(ticker="ACME"):
        ran = command("doctor", ticker, "--server", plain.url, "--token-env", "PLAIN_TOKEN", "--json")
        assert ran.status == (not ran.json["ok"])
        assert plain.token not in ran.out and not re.search("signature=", ran.out)
        return {check["check"]: check for check in ran.json["checks"] if check["status"] != "ok"}

    return run


def test_doctor_passes_a_sound_server_and_only_reads(doctor, plain, home, tmp_path):
    assert doctor() == {}
    assert {"evidence_read", "evidence_search", "evidence_changes"} <= set(plain.calls)
    assert set(plain.calls) <= {*READS, "server/discover", "tools/list"}
    assert plain.downloads and not Store(home).catalog(plain.url).tickers()
    assert not (tmp_path / "kit.lock").exists()


def test_doctor_names_each_fault(doctor, plain):
    assert "kit doctor TICKER" in doctor("NOPE")["evidence_snapshot"]["detail"]
    del plain.tools["wiki_read"]
    plain.fail("evidence_search", lambda request, _: plain.reply(request, {"version": "v1", "found": []}))
    plain.fail("evidence_read", lambda request, _: plain.reply(request, {"base64": "b3RoZXIgYnl0ZXM="}))
    plain.fail_file(None, Response(404))
    found = doctor()
    assert {name: check["status"] for name, check in found.items()} == {
        "tools": "warning",
        "evidence_read": "failed",
        "download link": "failed",
        "evidence_search": "failed",
    }
    assert "Fields received: version, found" in found["evidence_search"]["detail"]
    del plain.tools["evidence_read"]
    assert doctor()["tools"]["status"] == "failed"
    plain.token = "another"
    assert list(doctor()) == ["token"]


def test_doctor_passes_our_own_server(command, ours):
    ran = command("doctor", "ACME", "--server", ours.url, "--token-env", "TEAM_TOKEN")
    assert ran.status == 0 and "with ranges" in ran.out


def test_doctor_finds_damage_in_the_store(command, home, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"the file {name}")
    command("add", "ACME", "a.txt", "b.txt")
    command("add", "BRVK", "c.txt")
    assert "3 files (30 B) verified" in command("doctor").out
    store = Store(home)
    a, b = map(store.blobs.path, store.catalog().inventory("ACME").files)
    a.write_text("the file z")
    b.unlink()
    next(home.glob("catalogs/local/_BRVK/snapshots/*")).write_text("{")
    ran = command("doctor")
    assert ran.status == 1
    for problem in ("a.txt is damaged", "b.txt are not in the store", "_BRVK/snapshots"):
        assert problem in ran.out
    assert a.read_text() == "the file z"
