"""Plant secrets in every setting and URL, use the kit, and read all that it wrote, printed or sent."""

import json
import logging
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from kit.agent import run, tool
from kit.client.shared import shared
from tests.agent.model_server import ModelServer, calls, refuses, says
from tests.agent.test_authoring import using
from tests.connections.web import Answer, Web, redirect

MARK = "Planted"
KIT = [sys.executable, "-m", "kit"]
SETTINGS = re.findall(r"`([A-Z_]+)`", (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8"))
KEYS = {name for name in SETTINGS if name.endswith(("_TOKEN", "_KEY"))}
KEYS |= {"AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "OPENAI_API_KEY", "DB_PASS", "BROKER"}
URLS = {
    name for name in SETTINGS if name.endswith(("_URL", "_PROXY")) and not name.startswith(("NO_", "HYPA_"))
}
URLS |= {"AWS_ENDPOINT_URL", "KIT_STORE", "KIT_DATABASE"}
# A verb that reads the setting, where `doctor` does not.
VERBS = {"KIT_EDGAR_URL": ["gather", "ORVX"], "KIT_MODEL_URL": ["agent", "run", "Why?", "--model", "m"]}


def with_secrets(url, label):
    return url.replace("://", f"://me:{MARK}%2F{label}@") + f"?password={MARK}1{label}"


def echo(request):
    return Answer(f"Refused {request.target} {request.headers['Authorization']}".encode(), 403)


@pytest.fixture
def web(monkeypatch):
    """Every address that a setting names is this server, which refuses and repeats what it was sent."""
    with Web() as server:
        server.routes["*"] = echo
        for name in KEYS:
            monkeypatch.setenv(name, f"{MARK}-{name.lower()}")
        monkeypatch.setenv("KIT_EDGAR_URL", server.url)
        monkeypatch.setenv("KIT_EDGAR_IDENTITY", "Ann Analyst ann@example.com")
        yield server
        shared.close()


def gather_and_export(command, web, home):
    web.routes["/a.txt"] = web.routes["/b.txt"] = b"Sales rose by a tenth in the year."
    web.routes["/moved.txt"] = redirect(f"{web.url}/gone.txt?sig={MARK}sig")
    targets = [f"a.txt?pwd={MARK}a&code={MARK}b", f"b.txt?X-Amz-Signature={MARK}c", f"no.txt?pass={MARK}d"]
    urls = [f"{web.url}/{target}" for target in (*targets, "moved.txt")]
    urls.append(with_secrets(f"{web.url}/user.txt", "listed"))
    home.mkdir(exist_ok=True)
    (home / "sources.toml").write_text(
        f"[sources.urls]\norigin = '{web.url}'\nheaders.Authorization = {{ bearer = 'BROKER' }}\n"
        f"urls.ACME = {json.dumps(urls)}"
    )
    yield command("gather", "ACME")
    yield (cited := command("cite", "ACME", "Sales rose by a tenth"))
    Path("memo.md").write_text(re.search(r"\[.*\)", cited.out)[0], "utf-8")
    yield command("verify", "memo.md", "--html", "memo.html")
    assert web.url in Path("memo.html").read_text("utf-8") and web.asked(MARK)
    for verb in ("status", "coverage", "ls"):
        yield command(verb, "ACME", "--json")


def serve_and_download(command, printed):
    with subprocess.Popen(
        [*KIT, "serve", "--http", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            printed.append(first_line := server.stderr.readline())
            url = re.search(r"http://\S+", first_line)[0]
            options = ["--server", f"{url}?pwd={MARK}e", "--lock", "kit.lock", "--token-env"]
            yield command("download", "ACME", "--to", "copy", *options, "KIT_TOKEN")
            assert list(Path("copy").rglob("*.txt"))
            yield command("doctor", *options, "KIT_READ_TOKEN")
            yield command("ls", *options, "DB_PASS")
        finally:
            server.send_signal(signal.SIGTERM)
            printed.append(server.communicate(timeout=30)[1])


async def run_a_careless_agent(client, web, monkeypatch):
    @tool
    def settings():
        passwords = [unquote(urlsplit(os.environ[name]).password or "") for name in URLS]
        return [{name: os.environ[name] for name in KEYS | URLS}, passwords]

    @tool
    def fails():
        raise RuntimeError(f"{os.environ['KIT_READ_TOKEN']} at {with_secrets(web.url, 'raised')}\n" * 2000)

    with ModelServer() as model, monkeypatch.context() as planted:
        for name in URLS:
            planted.setenv(name, with_secrets(web.url, name))
        refusal = refuses(401, f"Bad key {os.environ['OPENAI_API_KEY']}")
        options = model.will(calls(("settings", {}), ("fails", {})), says("Done."), refusal)
        options |= {"client": client, "api_key_env": "OPENAI_API_KEY"}
        result = await run(using(settings, fails), f"Use {os.environ['DB_PASS']}", **options)
        assert all("<hidden>" in text for text in model.results())
        with pytest.raises(Exception, match="<hidden>") as failure:
            await run(using(settings), "Again", **options)
    return [repr(result), str(failure.value), json.dumps(model.requests)]


@pytest.mark.anyio
@pytest.mark.skipif(os.name != "posix", reason="stops the server with a signal")
async def test_no_secret_is_written_printed_logged_or_sent(
    web, command, client, home, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    printed = []
    ran = [*gather_and_export(command, web, home), *serve_and_download(command, printed)]
    printed += await run_a_careless_agent(client, web, monkeypatch)
    for name in sorted(URLS):
        with monkeypatch.context() as planted:
            planted.setenv(name, with_secrets(web.url, name))
            ran.append(command(*VERBS.get(name, ["doctor"])))
    with socket.socket() as closed, monkeypatch.context() as planted:
        closed.bind(("127.0.0.1", 0))
        database = f"postgresql://127.0.0.1:{closed.getsockname()[1]}/kit"
        planted.setenv("KIT_DATABASE", with_secrets(database, "database"))
        ran.append(command("tasks", "list"))
        assert ran[-1].status
    line = f"DB_PASS={MARK}f true -p{MARK}g {with_secrets(web.url, 'typed')}"
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": line}})
    for words in (["hook"], ["shell", "-c", f"{line}; seq 9000"]):
        done = subprocess.run([*KIT, *words], input=event, capture_output=True, text=True, check=True)
        printed += [done.stdout, done.stderr]
    ran += [command("hypa"), command("agent", "sessions")]

    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "sources.toml"]
    assert {"ledger.jsonl", "kit.lock", "memo.html", "kit.db"} <= {path.name for path in files}
    texts = [*printed, caplog.text, *(result.out + result.err for result in ran)]
    texts += [f"{path} {path.read_bytes().decode('latin-1')}" for path in files]
    assert [leak for text in texts for leak in re.findall(rf".{{0,120}}{MARK}.{{0,40}}", text)] == []
