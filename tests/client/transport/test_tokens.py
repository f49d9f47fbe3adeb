"""Which token goes where, and what a server is called. Nothing here opens a connection."""

import random
import string

import pytest

from kit import errors
from kit.client.transport.naming import command_name, url_name
from kit.client.transport.tokens import token_for

TEAM = "https://kit.example.com/mcp"
ENVIRONMENT = {"HYPERDD_TOKEN": "h", "KIT_TOKEN": "k", "KIT_URL": TEAM, "OTHER": " o\n"}


@pytest.mark.parametrize(
    ("url", "token_env", "expected"),
    [
        ("https://hyperdd.com/mcp", None, "h"),
        ("HTTPS://HyperDD.com:443/mcp/", None, "h"),
        ("https://hyperdd.com/mcp", "OTHER", "o"),
        ("http://hyperdd.com/mcp", None, None),
        ("https://hyperdd.com:8443/mcp", None, None),
        ("https://hyperdd.com.example.com/mcp", None, None),
        ("https://hyperdd.com@example.com/mcp", None, None),
        ("https://www.hyperdd.com/mcp", None, None),
        ("https://kit.example.com/sse", None, "k"),
        (TEAM, "KIT_TOKEN", "k"),
        ("https://kit.example.com:444/mcp", None, None),
        ("http://127.0.0.1:8377/mcp", None, None),
        ("http://127.0.0.1:8377/mcp", "OTHER", "o"),
        ("http://[::1]:8377/mcp", "OTHER", "o"),
        ("http://localhost/mcp", "OTHER", "o"),
    ],
)
def test_routing(url, token_env, expected):
    token = token_for(url, token_env, ENVIRONMENT)
    assert (token and token.value) == expected


@pytest.mark.parametrize(
    ("url", "token_env"),
    [
        (TEAM, "HYPERDD_TOKEN"),
        ("http://127.0.0.1/mcp", "HYPERDD_TOKEN"),
        ("https://example.com/mcp", "KIT_TOKEN"),
        ("http://example.com/mcp", "OTHER"),
        ("http://localhost.example.com/mcp", "OTHER"),
        ("http://me:password@example.com/mcp", None),
        ("http://example.com/mcp?api_key=abc", None),
    ],
)
def test_refusals(url, token_env):
    with pytest.raises(errors.NotAllowedError):
        token_for(url, token_env, ENVIRONMENT)


def test_kit_token_needs_https_or_loopback_and_can_be_named_without_kit_url():
    with pytest.raises(errors.NotAllowedError, match="unencrypted"):
        token_for("http://example.com/mcp", None, {"KIT_URL": "http://example.com/mcp", "KIT_TOKEN": "k"})
    assert token_for(TEAM, None, {"KIT_TOKEN": "k"}) is None
    assert token_for(TEAM, "KIT_TOKEN", {"KIT_TOKEN": "k"}).value == "k"


def test_a_missing_or_malformed_token_is_named_and_not_shown():
    with pytest.raises(errors.AuthenticationError, match="HYPERDD_TOKEN is not set"):
        token_for("https://hyperdd.com/mcp", None, {"KIT_TOKEN": "k", "HYPERDD_TOKEN": " "})
    with pytest.raises(errors.AuthenticationError, match="TEAM_TOKEN is not set"):
        token_for(TEAM, "TEAM_TOKEN", {})
    for token_env, value in [("T", "Bearer hunter2"), ("T", "hunter2\nX: y"), ("hunter2", "hunter2")]:
        with pytest.raises(errors.InputError) as raised:
            token_for(TEAM, token_env, {"T": value})
        assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        (" HTTPS://Kit.Example.com:443/mcp/#top", TEAM),
        ("https://me:pass@kit.example.com/mcp?access_token=a1&apiKey=b2", TEAM),
        (f"{TEAM}?team=b&desk=a", f"{TEAM}?desk=a&team=b"),
        ("http://[::1]:8377/MCP", "http://[::1]:8377/MCP"),
    ],
)
def test_url_names(url, name):
    assert url_name(url) == name == url_name(name)


@pytest.mark.parametrize(
    "text", ["", "hyperdd.com/mcp", "ftp://a/mcp", "http://", "http://a:port", "http://[a"]
)
def test_not_a_url(text):
    with pytest.raises(errors.InputError, match="not a server"):
        url_name(text)


def test_ordinary_commands_keep_their_words():
    words = ["npx", "-y", "@scope/server-filesystem@2025.1.14", "--root", "/data/2025", "--agent=hermes"]
    assert command_name(words) == " ".join(words)


def test_no_name_holds_a_secret():
    generator = random.Random(3)
    for _ in range(30):
        short = "".join(generator.choices(string.ascii_letters, k=9))
        long = "7" + "".join(generator.choices(string.ascii_letters + string.digits, k=31))
        for arguments in (
            ["--token", short],
            [f"--api-key={short}"],
            ["-e", f"GITHUB_TOKEN={short}"],
            ["--header", f"Authorization: Bearer {short}"],
            [f"--header=X-Api-Key: {short}"],
            [f"postgresql://me:{short}@db/kit"],
            [f"--url=https://a.example/mcp?key={short}"],
            ["-c", f"TOKEN={short} server --password {short} --port 1"],
            [long],
        ):
            name = command_name(["server", *arguments])
            assert short not in name and long not in name
        for url in (f"https://a.example/s/{long}/mcp", f"{TEAM}?k={long}", f"{TEAM}?{long}"):
            assert long not in url_name(url)
            assert url_name(url) != url_name(url.replace(long, long[::-1]))
