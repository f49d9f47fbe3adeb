"""Bundles: what goes into one, and what a reader makes of one that was altered."""

import json
import os
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import kit
from kit.analysis.export.bundles import archive
from kit.analysis.export.bundles.manifest import MANIFEST, portable
from kit.errors import ConflictError, InputError, NotFoundError
from tests.analysis.figures.test_other_documents import exhibit, main
from tests.analysis.financials.company import Books
from tests.files import write_files
from tests.plain_server.server import PlainServer

pytestmark = pytest.mark.anyio

FILING = "evidence/T/2023-q4.htm"


def members(path):
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def zipped(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as out:
        for name, data in entries:
            out.writestr(name, data)
    return path


def with_manifest(bundle, change):
    parts = members(bundle)
    manifest = json.loads(parts[MANIFEST])
    change(manifest)
    return zipped(bundle.with_stem("altered"), (parts | {MANIFEST: json.dumps(manifest)}).items())


def outcomes(verdict):
    found = verdict.to_json()
    keys = ("quote", "locator", "status", "stale")
    return found["ok"], [[check[key] for key in keys] for check in found["citations"]], len(found["uncited"])


@pytest.fixture
async def memo(snapshot_of, tmp_path):
    snapshot = await snapshot_of(Books().reports((2023, 4)) | {"private.txt": "Not cited."})
    revenue = await snapshot.figure("revenue", "FY2023")
    path = tmp_path / "memo.md"
    path.write_text(f"# Loom\n\nRevenue was {revenue.markdown} in fiscal 2023.\n\nWe see 5% growth.\n")
    return path


@pytest.fixture
async def bundle(client, memo):
    return (await client.bundle(memo, memo.with_suffix(".zip"))).path


async def test_a_bundle_verifies_anywhere_and_touches_nothing(
    client, memo, snapshot_of, command, monkeypatch
):
    await snapshot_of(Books(sold=100).reports((2024, 4)))
    made = await client.bundle(memo, "out/sent.zip")
    assert set(members(made.path)) == {"memo.md", "memo.html", MANIFEST, FILING}
    assert members(made.path)["memo.md"] == memo.read_bytes()
    assert list(made.to_dataframe()["path"]) == ["2023-q4.htm"] and not made.remarks
    at_home = await client.verify(memo)
    assert at_home.stale and outcomes(await client.verify(made.path)) == outcomes(at_home)
    with PlainServer() as server:
        monkeypatch.setenv("KIT_HOME", str(memo.with_name("untouched")))
        monkeypatch.setenv("KIT_URL", server.url)
        Path("kit.lock").write_text("not even a lock file")
        ran = command("verify", "out/sent.zip", "--json", "--html", "page.html")
        assert (ran.status, ran.json["ok"], ran.json["citations"][0]["stale"]) == (0, True, "restated")
        assert command("verify", "out/sent.zip", "--strict").out.startswith("Not verified")
        assert not server.requests and not memo.with_name("untouched").exists()


@pytest.mark.slow
async def test_the_command_leaves_no_temporary_store(bundle, tmp_path):
    scratch = write_files(tmp_path / "scratch", {})
    words = [sys.executable, "-m", "kit", "verify", bundle, "--html", "page.html"]
    subprocess.run(words, env=os.environ | {"TMPDIR": str(scratch)}, check=True, capture_output=True)
    assert "fiscal 2023" in Path("page.html").read_text(encoding="utf-8") and not list(scratch.iterdir())


@pytest.mark.slow
def test_the_verb_bundles_a_failing_memo_as_it_is(command):
    link = command("figure", "ACME", "revenue", "--server", "demo", "--json").json["markdown"]
    Path("Q4 note é.md").write_text(f"BRVK's revenue was {link}.")
    ran = command("bundle", "Q4 note é.md", "--server", "demo", "--json")
    assert (ran.status, ran.json["ok"], ran.json["memo"], ran.json["notes"]) == (1, False, "Q4_note_e.md", [])
    assert list(json.loads(members("Q4 note é.zip")[MANIFEST])["companies"]) == ["BRVK"]
    assert command("verify", "Q4 note é.zip", "--json").json["citations"][0]["status"] == "contradicted"


@pytest.mark.slow
async def test_an_exhibit_brings_its_main_document(client, snapshot_of):
    names = ["2023/main.htm", "2023/ex13.htm", "2024/main.htm", "2024/ex13.htm"]
    pages = [main(2023), exhibit(700), main(2024), exhibit(812)]
    series = await (await snapshot_of(dict(zip(names, pages, strict=True)))).series("Revenues")
    made = await client.bundle(f"Revenue was {series[1].cite()} in fiscal 2021.", "a.zip")
    assert sorted(row.file.path for row in made) == ["2024/ex13.htm", "2024/main.htm"]
    assert [check.status for check in await client.verify(made.path)] == ["contradicted"]


@pytest.mark.slow
async def test_two_versions_and_names_that_only_one_system_can_hold(client, tmp_path):
    links = []
    for name, word in (("a/Q: é.txt", "first"), ("a/Q: é.txt", "second"), ("A/q? e.txt", "third")):
        folder = write_files(tmp_path / word, {name: f"This is the {word} text of the note."})
        await client.evidence.add("CON", folder, replace=True)
        links.append((await (await client.evidence.snapshot("CON")).cite(f"the {word} text")).markdown)
    text = "\n\n".join(links)
    made = await client.bundle(text, "a.zip")
    assert len({row.member.lower() for row in made}) == 3
    assert all(portable(row.member) == row.member for row in made)
    verdict, at_home = await client.verify(made.path), await client.verify(text)
    assert verdict.ok and [check.gone for check in verdict] == [check.gone for check in at_home]


@pytest.mark.slow
async def test_no_secret_signed_url_or_folder_is_sent(tmp_path, monkeypatch, home):
    with PlainServer() as server:
        server.publish("T", {"call.txt": b"Demand was strong in every region this year."})
        monkeypatch.setenv("MY_TOKEN", server.token)
        async with kit.connect(server.url, token_env="MY_TOKEN") as client:
            cited = await (await client.evidence.snapshot("T")).cite("Demand was strong")
            printed = [
                f"{server.token}\n",
                f"{home}/blobs\n",
                "https://example.com/a?X-Amz-Signature=abc123\n",
            ]
            cells = [
                {"cell_type": "markdown", "source": cited.markdown},
                {"cell_type": "code", "source": f"open('{tmp_path}/a')", "outputs": [{"text": printed}]},
            ]
            (tmp_path / "work.ipynb").write_text(json.dumps({"cells": cells}))
            made = await client.bundle(tmp_path / "work.ipynb", "a.zip")
            assert await client.verify(made.path) and "hidden" in str(made)
    sent = b"".join(members(made.path).values()).decode()
    assert not [text for text in (server.token, server.url, str(tmp_path), "abc123") if text in sent]
    assert len(json.loads(members(made.path)["work.ipynb"])["cells"]) == 2


@pytest.mark.slow
async def test_what_cannot_be_bundled_writes_nothing(client, memo, bundle):
    other = zipped(memo.with_name("photos.zip"), [("a.txt", "mine")])
    lost = memo.read_text().replace("evidence://T/", "evidence://U/")
    for source, target, error, words in [
        (memo, other, ConflictError, "not a bundle"),
        (memo, memo, InputError, r"End it in \.zip"),
        ("memo.md", "new.zip", InputError, "no citations"),
        (lost, "new.zip", NotFoundError, "not at hand"),
    ]:
        with pytest.raises(error, match=words):
            await client.bundle(source, target)
    assert members(other) == {"a.txt": b"mine"} and not [*Path().glob("new.zip"), *Path().glob("*.tmp")]
    before = bundle.read_bytes()
    assert (await client.bundle(memo, bundle)).path.read_bytes() == before


async def test_zipped_again_on_a_mac_or_on_windows(client, bundle):
    parts = members(bundle)
    mac = [("mémo 2/", ""), ("mémo 2/.DS_Store", "x"), ("__MACOSX/mémo 2/._" + MANIFEST, "x")]
    mac += [(f"mémo 2/{name}", data) for name, data in parts.items()]
    parts |= {name: parts[name].replace(b"\n", b"\r\n") for name in ("memo.md", "memo.html")}
    windows = [(name.replace("/", "\\"), data) for name, data in parts.items()] + [("Thumbs.db", "x")]
    expected = await client.verify(bundle)
    for entries in (mac, windows):
        assert str(await client.verify(zipped(Path("AGAIN.ZIP"), entries))) == str(expected)


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


async def test_a_hostile_archive_is_refused(client, bundle, monkeypatch):
    sound = list(members(bundle).items())
    monkeypatch.setattr(archive, "MAX_ENTRIES", 20)
    for extra, words in [
        ([("../up.txt", "x")], "could leave its folder"),
        ([("/etc/up.txt", "x")], "could leave its folder"),
        ([("C:\\up.txt", "x")], "could leave its folder"),
        ([(link("evidence/link"), "memo.md")], "is a link"),
        ([("MEMO.md", "Another memo")], "twice"),
        ([("zeros", bytes(20_000_000))], "200 times"),
        ([(f"{number}", "") for number in range(20)], "over 20 entries"),
    ]:
        with pytest.raises(InputError, match=words):
            await client.verify(zipped(Path("bad.zip"), sound + extra))
    Path("cut.zip").write_bytes(bundle.read_bytes()[:-100])
    for path, words in [
        (zipped(Path("packed.zip"), sound, zipfile.ZIP_BZIP2), "another method"),
        (zipped(Path("plain.zip"), sound[:1]), "not a bundle"),
        (Path("cut.zip"), "cut short"),
        (Path("absent.zip"), "Could not read"),
    ]:
        with pytest.raises(InputError, match=words):
            await client.verify(path)


@pytest.mark.slow
async def test_a_bad_manifest_is_refused(client, bundle):
    for change, words in [
        (lambda manifest: manifest.update(format=2), "Upgrade"),
        (lambda manifest: manifest.update(memo="../memo.md"), "not a safe path"),
        (lambda manifest: manifest["files"][0].update(ticker="../T"), "not a ticker"),
        (lambda manifest: manifest["files"][0]["file"].update(sha256="../x"), "not valid"),
        (lambda manifest: manifest["files"].extend(manifest["files"]), "twice"),
    ]:
        with pytest.raises(InputError, match=words):
            await client.verify(with_manifest(bundle, change))


async def test_altered_contents_fail_though_the_users_store_has_the_file(client, bundle):
    parts = members(bundle)
    for name, data, words in [
        (FILING, parts[FILING].replace(b"weave", b"waive"), "does not match its hash"),
        (FILING, None, f"lacks {FILING}"),
        (
            "memo.html",
            parts["memo.html"].replace(b"We see", b"We promise"),
            "not the page that memo.md gives",
        ),
    ]:
        entries = [entry for entry in (parts | {name: data}).items() if entry[1]]
        verdict = await client.verify(zipped(Path("altered.zip"), entries))
        assert not verdict.ok and words in str(verdict) and "bundle was altered" in str(verdict)
    entries = [*(entry for entry in parts.items() if entry[0] != "memo.html"), ("more.html", "Buy")]
    verdict = await client.verify(zipped(Path("altered.zip"), entries))
    assert verdict.ok and "so not checked: more.html" in str(verdict)


async def test_a_document_outranks_its_manifest(client, memo):
    made = await client.bundle(memo.read_text().replace("fiscal 2023", "fiscal 2025"), "a.zip")
    lie = {"fiscal_year": 2025, "period_end": "2025-12-31", "form": "10-Q", "source_url": "javascript:x()"}
    altered = with_manifest(made.path, lambda manifest: manifest["files"][0]["file"].update(lie))
    verdict = await client.verify(altered)
    assert [(check.status, check.source_url) for check in verdict] == [("contradicted", None)]
    assert "the fiscal year 2025, but the document says 2023" in str(verdict)
    assert "the form 10-Q, but the document says 10-K" in str(verdict)
