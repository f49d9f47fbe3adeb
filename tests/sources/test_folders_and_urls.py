import pytest

from kit.errors import InputError, ManifestError, NotFoundError
from kit.sources.error_pages import why_not_evidence
from kit.sources.manifest import load
from tests.connections.web import Answer, Web, redirect
from tests.sources.conftest import IDENTITY, files_of, put

pytestmark = pytest.mark.anyio


async def test_the_demo_gathers_a_new_filing(demo, edgar):
    assert (await demo.coverage("ACME"))[0].state == "missing"
    run = await demo.gather("acme")
    changes = await demo.evidence.changes("ACME", run.previous_version)
    assert [(row.path, row.change) for row in changes] == [("10-Q/2026-05-07.htm", "added")]
    assert (await files_of(demo, "ACME"))["10-Q/2026-05-07.htm"].form == "10-Q"
    coverage = await demo.coverage("ACME")
    assert coverage.complete and coverage.to_dataframe()["files"].tolist() == [1]
    assert run.call_id not in run._repr_html_() and not edgar.requests


async def test_a_folder_follows_edits_and_keeps_what_is_deleted(client, manifest, tmp_path):
    manifest(f"[sources.notes]\nkind = 'folder'\npath = '{tmp_path / 'research'}'")
    note, call = (put(tmp_path / "research/brk.b" / name, "one") for name in ("é.md", "calls/q1.txt"))
    put(note.with_name(".DS_Store"), "x")
    assert (await client.gather("BRK.B"))[0].added == 2
    put(note, "two")
    call.unlink()
    assert (await client.gather("BRK.B"))[0].replaced == 1
    files = await files_of(client)
    assert list(files) == ["calls/q1.txt", "é.md"] and files["é.md"].source_url == "folder://notes/%C3%A9.md"
    await client.evidence.add("BRK.B", put(tmp_path / "é.md", "mine"), replace=True)
    put(note, "three")
    assert (await client.gather("BRK.B"))[0].kept_out == 1
    assert await (await client.evidence.snapshot("BRK.B")).read("é.md") == b"mine"


async def test_a_caller_cannot_leave_the_folder(client, manifest, tmp_path):
    private = put(tmp_path / "PRIVATE/diary.txt", "private")
    put(tmp_path / "research/ACME/a.txt", "a")
    (tmp_path / "research/LINK").symlink_to(private.parent)
    (tmp_path / "research/ACME/b.txt").symlink_to(private)
    manifest(f"[sources.folder]\npath = '{tmp_path / 'research'}'")
    for ticker in ("../PRIVATE", "..", str(private.parent), "*"):
        with pytest.raises(InputError):
            await client.call("gather", {"ticker": ticker})
    with pytest.raises(NotFoundError, match="Available: folder"):
        await client.gather("ACME", source="../PRIVATE")
    assert "leads out" in (await client.gather("LINK"))[0].reason
    assert (await client.gather("ACME"))[0].failed == 1
    assert list(await files_of(client, "ACME")) == ["a.txt"]


async def test_sources_that_want_one_path(client, manifest, home):
    put(home / "a/x.txt", "from a")
    put(home / "b/x.txt", "from b")
    put(home / "a/y", "a file")
    put(home / "b/y/z.txt", "in a folder")
    manifest("".join(f"[sources.{n}]\nkind = 'folder'\nticker = 'acme'\npath = '{n}'\n" for n in "ab"))
    assert [(row.added, row.kept_out) for row in await client.gather("ACME")] == [(2, 0), (0, 2)]
    assert (await client.gather("ACME", source="b", force=True))[0].replaced == 1
    assert [row.state for row in await client.gather("ORVX")] == ["missing", "missing"]


async def test_urls(client, manifest, web, edgar, monkeypatch, home):
    monkeypatch.setenv("IR_TOKEN", "ir-token-value")
    with Web() as cdn:
        cdn.routes["*"] = b"%PDF-1.4 slides"
        edgar.routes["/news.htm"] = b"<p>news"
        web.routes.update(
            {"/deck.pdf": redirect(f"{cdn.url}/d.pdf"), "/get": lambda r: r.target[:9].encode()}
        )
        web.routes["/echo.txt"] = lambda request: request.headers["Authorization"].encode()
        web.routes["/paywall.pdf"] = b"<html>Subscribe today"
        web.routes["/old.pdf"] = Answer(status=403)
        manifest(f"""
            [sources.ir]
            kind = "urls"
            origin = "{web.url}"
            headers.Authorization = {{ bearer = "IR_TOKEN" }}
            redirect_origins = ["{cdn.url}"]
            urls.brk.b = [
                {{ url = "{web.url}/deck.pdf?Signature=s3cr3t", path = "deck.pdf", filed = 2025-03-04 }},
                "{web.url}/get?id=1", "{web.url}/get?id=2", "{web.url}/get?id=2", "{cdn.url}/files/4f2",
                "{edgar.url}/news.htm", "{web.url}/echo.txt", "{web.url}/paywall.pdf",
                "{web.url}/old.pdf?Signature=s3cr3t", {{ url = "{web.url}/get", path = "../up.txt" }},
            ]""")
        run = await client.gather("BRK.B")
    assert (run[0].added, run[0].failed) == (5, 4), run
    assert "127.0.0.1/files/4f2.pdf" in await files_of(client)
    deck = (await files_of(client))["deck.pdf"]
    assert (deck.source_url, deck.filed) == (f"{web.url}/deck.pdf", "2025-03-04")
    assert web.asked("deck") == ["/deck.pdf?Signature=s3cr3t"]
    assert not any("Authorization" in request.headers for request in cdn.requests + edgar.requests)
    assert edgar.requests[0].headers["User-Agent"] == IDENTITY
    kept = [file for file in home.rglob("*") if file.is_file() and file.name != "sources.toml"]
    assert not any(word in file.read_bytes() for file in kept for word in (b"s3cr3t", b"ir-token-value"))


@pytest.mark.parametrize(
    ("path", "body", "is_error"),
    [
        ("a.htm", b"<title>404 Not Found</title>", True),
        ("a.htm", b"<title>Sign in | Investor portal</title>", True),
        ("a.htm", b"<title>Just a moment...</title>", True),
        ("a.htm", b"<title>Acme</title><h1>Page not found</h1>", True),
        ("a.htm", b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code>', True),
        ("a.json", b'{"error": "expired"}', True),
        ("a.csv", b"<!DOCTYPE html><p>hello", True),
        ("a.json", b'{"errors": [], "data": 1}', False),
        ("a.htm", b"<title>Section 404 report</title><p>not found", False),
        ("a.htm", b"<title>Error corrections and restatements</title>", False),
        ("a.htm", b"<title>424B5</title>", False),
        ("a.htm", b"<title>425</title>", False),
        ("a.htm", b"<title>Acme - Maintenance revenue</title>", False),
    ],
)
def test_error_pages(path, body, is_error):
    assert bool(why_not_evidence(path, body, from_edgar=False)) == is_error


def test_no_real_filing_is_taken_for_an_error_page(shared):
    filings = list((shared / "filings").rglob("*.htm"))
    assert filings
    assert not [f for f in filings if why_not_evidence(f.name, f.read_bytes()[:65_536], from_edgar=True)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_manifest_as_windows_saves_it(manifest, home, encoding, line_end):
    manifest(
        line_end.join(["[Sources.Notes]", "Kind = 'Folder'", r"PATH = 'C:\Études'", ""]).encode(encoding)
    )
    assert load(home)["notes"].path == r"C:\Études"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no source"),
        ("[sources.a]\nkind = “folder”", "line 2"),
        ("[sources.a]\nkind = 'ftp'", "one of edgar, folder, urls"),
        ("[sources.edgar]\nyear = 2", "year: there is no such option. It takes identity"),
        ("[sources.edgar]\nyears = -1", "years"),
        ("identity = 'A a@example.com'\n[sources.edgar]", "`identity` must be under a heading"),
        ("format = 2\n[sources.edgar]", "format 2"),
        ('[sources.folder]\npath = "C:\\temp"', "single quotes"),
        ("[sources.'../a']\nkind = 'edgar'", "letters, digits"),
        ("[sources.urls]\nurls.A = ['a.com/hunter22']", r"urls\.A\.1: a URL starts with"),
        ("[sources.urls]\nurls = {}\nheaders.Accept = 'a'", "need the `origin`"),
        ("[sources.urls]\nurls = {}\norigin = 'https://a.com'\nheaders.X-Api-Key = 'hunter22'", "literal"),
    ],
)
def test_a_bad_manifest_names_its_fault(manifest, home, text, cause):
    manifest(text)
    with pytest.raises(ManifestError, match=cause) as fault:
        load(home)
    assert "sources.toml" in str(fault.value) and "hunter22" not in str(fault.value)
