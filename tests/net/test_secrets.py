import base64
import logging
from urllib.parse import quote

import httpx
import pytest

from kit.client.transport.naming import url_name
from kit.compact.rewrite import rewrite_and_record
from kit.connections import define_connection, redact
from kit.errors import NotAllowedError
from kit.net.secrets import guard_logs, public_url
from kit.sources.urls import ListedUrl
from tests.connections.web import Web

SHA = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
NAMES = ["password", "pwd", "pass", "code", "apiKey", "access_token", "sig", "PHPSESSID", "client_secret"]


@pytest.mark.parametrize("name", NAMES)
def test_a_credential_in_a_query_is_neither_shown_nor_recorded(name):
    url = f"https://a.example/f.pdf?year=2025&{name}=opensesame"
    nested = f"https://a.example/go?next={quote(url.replace('code', 'token'), safe='')}"
    for text in (url, url.replace("&", "&amp;"), url.replace("&", "\\u0026"), nested):
        assert "opensesame" not in redact(f"See {text} now") + public_url(
            text.replace("amp;", "").replace("\\u0026", "&")
        )


def test_a_log_holds_no_query(caplog):
    caplog.set_level(logging.DEBUG)
    guard_logs()
    with Web() as web:
        httpx.get(f"{web.url}/f?password=opensesame&t=opensesame", trust_env=False)
    assert "/f?<hidden>" in caplog.text and "opensesame" not in caplog.text


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        *(
            (name, "p@ss/w0rd")
            for name in ("KIT_READ_TOKEN", "AWS_SECRET_ACCESS_KEY", "DB_PASS", "PGPASSWORD")
        ),
        ("KIT_DATABASE", "postgresql://kit:p%40ss%2Fw0rd@db/kit"),
        ("KIT_DATABASE", "postgresql://kit:p@ss%2Fw0rd@db/kit"),
        ("KIT_DATABASE", "postgresql://db/kit?password=p%40ss%2Fw0rd"),
        ("SOME_PROXY", "me:p%40ss%2Fw0rd@proxy:3128"),
        ("ODBC", "Server=db;Pwd=p@ss/w0rd;Port=1"),
    ],
)
def test_the_environments_secrets_are_hidden_in_each_spelling(monkeypatch, variable, value):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # It repeats the value.
    assert redact("p@ss/w0rd") == "p@ss/w0rd"
    monkeypatch.setenv(variable, value)
    for spelling in ("p@ss/w0rd", "p%40ss%2Fw0rd", "p@ss\\/w0rd", base64.b64encode(b"p@ss/w0rd").decode()):
        assert redact(f"it is {spelling}.") == "it is <hidden>."


def test_a_weak_secret_is_hidden_only_where_it_is_one(monkeypatch):
    monkeypatch.setenv("DB_PASS", "income")
    assert redact("Net income. DB_PASS=income postgresql://kit:income@db") == (
        "Net income. <hidden> postgresql://<hidden>@db"
    )


def test_a_known_secret_leaves_a_recorded_url_unless_it_is_a_plain_word(monkeypatch):
    monkeypatch.setenv("FEED_TOKEN", "feed-4711")
    monkeypatch.setenv("DB_PASS", "research")
    url = "https://a.example/research/feed-4711/a.pdf?k=feed-4711"
    assert public_url(url) == "https://a.example/research/%3Chidden%3E/a.pdf"


def test_evidence_and_locators_stay_whole(monkeypatch, tmp_path):
    harmless = {"KIT_MODEL_KEY": "none", "MAX_TOKENS": "10000000", "GIT_AUTHOR_NAME": "Jensen Huang"}
    for name, value in {**harmless, "PWD": tmp_path, "APP_CREDENTIALS": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    text = (
        f"[none](evidence://ACME/key=1/a@b.htm?sha256={SHA}#t=1-9) Jensen Huang sold 10000000 in {tmp_path}. "
        f"https://a.example:8443/@ir?keyword=design&author=me&sha256={SHA} Key: token=2, ir@a.example"
    )
    assert redact(text) == text
    assert redact("[a](https://a.example/?id=1&pwd=x), b") == "[a](https://a.example/?id=1&pwd=<hidden>), b"


@pytest.mark.parametrize(
    "query", ["code=720{}", "id=1AbCdEfGhIjKlMnOpQrStUv{}", f"sha256={SHA[1:]}{{}}", "q={}"]
)
def test_two_files_at_one_address_get_two_paths(query):
    one, two = (ListedUrl(url=f"https://a.example/get?{query.format(n)}&pwd=a") for n in (1, 2))
    assert one.default_path() != two.default_path()
    assert one.default_path() == ListedUrl(url=one.url.replace("pwd=a", "pwd=b")).default_path()


@pytest.mark.anyio
async def test_a_file_recorded_with_its_password_is_not_gathered_twice(client, home, monkeypatch):
    with Web() as web:
        web.routes["*"] = b"Sales rose."
        home.mkdir(exist_ok=True)
        (home / "sources.toml").write_text(f"[sources.urls]\nurls.ACME = ['{web.url}/a.txt?pwd=x']")
        with monkeypatch.context() as earlier_release:
            earlier_release.setattr("kit.sources.urls.public_url", lambda url: url)
            earlier_release.setattr("kit.sources.urls.identifying_query", lambda url: "pwd=x")
            assert (await client.gather("ACME", source="urls"))[0].added == 1
        assert (await client.gather("ACME", source="urls"))[0].added == 0


def test_a_servers_name_is_what_existing_lock_files_hold():
    url = f"https://a.example/mcp?session=s1&pwd=x&monkey=1&id={SHA}"
    assert url_name(url) == "https://a.example/mcp?id=~7b3d979c&session=s1"


def test_headers_follow_the_same_names():
    define_connection(id="a", origin="https://a.example", headers={"Idempotency-Key": "1", "X-Bypass": "1"})
    with pytest.raises(NotAllowedError, match="literal credential"):
        define_connection(id="a", origin="https://a.example", headers={"X-Pwd": "1"})


@pytest.mark.parametrize(
    "line",
    [
        "mysql -pHUSH",
        "DB_PASS=HUSH ls",
        "A='b HUSH' ls",
        "A=$(echo HUSH) ls",
        "A=(b HUSH) ls",
        "ls HUSH",
        "HUSH",
    ],
)
def test_the_ledger_keeps_no_argument(home, line):
    rewrite_and_record(line)
    assert "HUSH" not in next(home.rglob("ledger.jsonl")).read_text()
