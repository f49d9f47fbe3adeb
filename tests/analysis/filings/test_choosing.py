import sys
from email.message import EmailMessage
from pathlib import Path

import pytest

import kit
from kit.analysis.filings import whole_reports
from kit.errors import InputError, NotFoundError
from kit.store.file import File
from kit.store.intake import store_file
from tests.analysis.retrieval.samples import annual, current, quarterly, snapshot_of

pytestmark = pytest.mark.anyio


def release(quarter, year, day, sales):
    return (
        f"Harbor Kettle Reports {quarter} Quarter Fiscal {year} Results\nDOVER, {day} - Kettles sold well.\n"
        f"Our guidance is for sales of ${sales} million."
    )


FILES = {
    "k.txt": annual(2023),
    "q.txt": quarterly("September 30, 2023") + " Kettles sold well.",
    "8k.txt": current("August 9, 2023", "Kettles sold well."),
    "a.txt": release("Second", 2024, "January 30, 2024", 930),
    "b.txt": release("Fourth", 2023, "August 2, 2023", 910),
    "c.txt": release("First", 2024, "October 30, 2023", 920) + " That guidance raises our sales guidance.",
    "call.txt": "Harbor Kettle Q1 FY24 Earnings Call\nOperator: Kettles sold well.",
    "note.txt": "Kettles sold well, I hear.",
}


def paths(rows):
    return sorted({row.path for row in rows})


def periods(files):
    return {file.path: (file.kind, file.fiscal_year, file.fiscal_period) for file in files}


PERIODS = {
    "k.txt": ("annual", 2023, "FY"),
    "q.txt": ("quarterly", 2024, "Q1"),
    "8k.txt": ("current", 2024, "Q1"),
    "a.txt": ("release", 2024, "Q2"),
    "b.txt": ("release", 2023, "Q4"),
    "c.txt": ("release", 2024, "Q1"),
    "call.txt": ("transcript", 2024, "Q1"),
    "note.txt": ("other", None, None),
}


@pytest.fixture
async def snapshot(client, tmp_path):
    return await snapshot_of(client, tmp_path, FILES)


async def test_lists_and_filters_have_one_rule_for_the_period(snapshot):
    assert periods(snapshot) == periods(snapshot.files) == PERIODS
    assert "release 2024 Q2 2024-01-30" in " ".join(str(snapshot).split())
    assert paths(await snapshot.search("sold", year=2024, quarter=1)) == [
        "8k.txt",
        "c.txt",
        "call.txt",
        "q.txt",
    ]
    assert paths(await snapshot.search("sold", form="Earnings releases")) == ["a.txt", "b.txt", "c.txt"]
    assert paths(await snapshot.search("sold", form="earnings call")) == ["call.txt"]
    with pytest.raises(InputError, match="1, 2, 3 or 4"):
        await snapshot.search("sold", quarter=5)


async def test_a_file_that_a_filter_cannot_judge_is_listed_by_every_helper(client, tmp_path):
    snapshot = await snapshot_of(client, tmp_path, {**FILES, "note.htm": "<p>Undated.</p>"})
    for found in (
        await snapshot.search("sold", year=2024),
        await snapshot.retrieve("What sold well?", year=2024),
        await snapshot.retrieve("What sold well?", year=2024),
        await snapshot.cite("Kettles sold well", year=2024),
        await snapshot.facts(year=2024),
        await snapshot.tables(year=2024),
    ):
        assert not found.complete
        assert "note.htm" in paths(found.skipped)
        assert "k.txt" not in paths(found.skipped)
        assert "cannot judge" in str(found)
    for tool, arguments in {
        "kit_retrieve": {"question": "What sold?"},
        "kit_screen": {"query": "sold"},
    }.items():
        reply = await client.call(tool, {"tickers": ["HKET"], "year": 2024, **arguments})
        assert "note.htm" in str(reply["skipped"])
    with pytest.raises(
        NotFoundError, match=r"no filing for fiscal 1999 .* cannot judge note\.htm, note\.txt"
    ):
        await snapshot.search("sold", year=1999)


async def test_a_file_of_another_kind_is_just_left_out(snapshot, client, tmp_path):
    assert (await snapshot.search("sold", form="10-Q", year=2024)).complete
    scanned = await snapshot_of(client, tmp_path, {"scan.png": b"\x89PNG"})
    assert paths((await scanned.search("sold", form="10-Q")).skipped) == ["scan.png"]
    diff = await scanned.diff(form="release")
    assert (paths(diff.skipped), diff.complete) == (["scan.png"], False)


async def test_one_ticker_without_such_a_filing_does_not_fail_the_others(snapshot, client, tmp_path):
    await snapshot_of(client, tmp_path, {"k.txt": annual(2021)}, "OLDCO")
    for choice in ({"form": "release"}, {"form": "10-Q", "year": 2024}, {"path": "a.txt"}):
        found = await client.evidence.search("OLDCO,HKET", "sold", **choice)
        assert (bool(found), found.complete, paths(found.skipped)) == (True, False, ["OLDCO"])
    with pytest.raises(NotFoundError, match=r"(?s)OLDCO: There is no 20-F.*HKET: There is no 20-F"):
        await client.evidence.search("OLDCO,HKET", "sold", form="20-F")
    with pytest.raises(NotFoundError, match="NOPE"):
        await client.evidence.search("NOPE,HKET", "sold", form="release")


async def test_the_latest_release_is_the_one_compared_and_retrieved(snapshot):
    diff = await snapshot.diff(form="release")
    assert (diff.old.path, diff.new.path, diff.complete) == ("c.txt", "a.txt", True)
    for question in ("What is the latest sales guidance?", "What is the sales guidance?"):
        assert (await snapshot.retrieve(question))[0].path == "a.txt"
    assert (await snapshot.retrieve("What was the sales guidance in Q1 FY24?"))[0].path == "c.txt"


async def test_a_gathered_release_answers_to_both_names(client):
    def gathered(path, text, day):
        listed = {"form": "8-K", "filed": day, "period_end": day, "source_url": f"https://example.com/{path}"}
        return store_file(client.store, f"8-K/{day}{path}", iter([text.encode()]), **listed)

    files = [
        gathered(".txt", current("January 30, 2024", "Kettles sold well."), "2024-01-30"),
        gathered("-ex99.1.txt", FILES["a.txt"], "2024-01-30"),
        gathered("-ex99.1.txt", FILES["c.txt"], "2023-10-30"),
    ]
    client.store.catalog().publish("HKET", lambda _: files)
    snapshot = await client.evidence.snapshot("HKET")
    assert len(await snapshot.search("sold", form="8-K")) == 3
    assert paths(await snapshot.search("sold", form="8-K", year=2024, quarter=1)) == [files[2].path]
    diff = await snapshot.diff(form="release")
    assert (diff.old.path, diff.new.path) == (files[2].path, files[1].path)


@pytest.fixture
def first_release_list(client):
    """The files as the first release listed them, one with the period that it misread."""
    listed = {
        "k.txt": {"form": "10-K", "fiscal_year": 2023, "period_end": "2023-06-30"},
        "q.txt": {"form": "10-Q", "period_end": "2023-09-30"},
        "8k.txt": {"form": "8-K", "period_end": "2023-06-30"},
    }
    files = []
    for path, text in FILES.items():
        sha256, size = client.store.blobs.put(iter([text.encode()]))
        files.append(File(path=path, size=size, sha256=sha256, **listed.get(path, {})))
    client.store.catalog().publish("HKET", lambda _: files)


async def test_files_in_an_older_list_are_described_without_being_added_again(client, first_release_list):
    snapshot = await client.evidence.snapshot("HKET")
    assert paths(await snapshot.search("sold", form="10-Q", year=2024)) == ["q.txt"]
    assert not client.store.texts.in_memory(snapshot._inventory.file("k.txt"))
    assert periods(snapshot) == PERIODS


async def test_a_server_describes_an_older_list_so_that_nothing_is_downloaded(
    first_release_list, home, tmp_path, monkeypatch
):
    serve = f"import os; os.environ['KIT_HOME'] = {str(home)!r}; import kit.cli; kit.cli.main()"
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "laptop"))
    async with kit.connect([sys.executable, "-c", serve, "serve"]) as remote:
        snapshot = await remote.evidence.snapshot("HKET")
        assert paths(await snapshot.search("sold", form="release", year=2024)) == ["a.txt", "c.txt"]
        assert periods(snapshot) == PERIODS
        assert not any(map(remote.store.blobs.has, snapshot))


async def test_a_file_that_cannot_be_read_is_described_by_a_telling_name(client, tmp_path):
    snapshot = await snapshot_of(client, tmp_path, {"HKET_2022Q4_earnings.png": b"\x89PNG"})
    assert periods(snapshot) == {"HKET_2022Q4_earnings.png": ("release", 2022, "Q4")}
    assert not (await snapshot.search("sold", form="release", year=2022)).complete


async def test_a_notebook_shows_an_older_list_with_its_periods(kernel, first_release_list):
    kernel.run("%kit connect local")
    shown = kernel.run("await kit.current().evidence.snapshot('HKET')").text
    assert "transcript 2024 Q1" in " ".join(shown.split())


def test_one_table_still_names_the_files_that_were_left_out(command):
    Path("k.txt").write_text(
        annual(2023) + "\n\n          2023    2022\nSales     910     800\nCosts     500     400\n"
    )
    Path("model.csv").write_text("Item,Amount\nSales,5\n")
    command("add", "X", "k.txt", "model.csv")
    words = ("tables", "X", "Sales", "--year", "2023", "--number", "0")
    assert "Not read: model.csv" in command(*words).out
    assert "Not read: model.csv" in command(*words, "--json").out
    as_csv = command(*words, "--csv")
    assert "model.csv" in as_csv.err and "model.csv" not in as_csv.out


def test_an_instance_file_is_no_second_report():
    paths = ["10-K/2023-02-01.htm", "10-K/2024-02-01.htm", "10-K/2024-02-01.xml"]
    files = [File(path=path, size=1, sha256="0" * 64, form="10-K", filed=path[5:15]) for path in paths]
    assert [file.path for file in whole_reports(files)] == paths[:2]


async def test_a_diff_of_files_that_are_read_in_part_is_incomplete(client):
    for name, words in {"a.eml": "Sales rose.", "b.eml": "Sales fell."}.items():
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "a@example.com", "Sales"
        mail.set_content(words)
        mail.add_attachment(b"%PDF-1.4", maintype="application", subtype="pdf", filename="deck.pdf")
        Path(name).write_bytes(bytes(mail))
    await client.evidence.add("X", "a.eml", "b.eml")
    diff = await (await client.evidence.snapshot("X")).diff("a.eml", "b.eml")
    assert not diff.complete and [entry.path for entry in diff.skipped] == ["a.eml", "b.eml"]
    assert "deck.pdf" in str(diff)
