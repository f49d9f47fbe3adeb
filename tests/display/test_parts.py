"""Any long result can be seen whole, sliced and filtered."""

import json

import pytest

import kit
from kit.display import Rows
from kit.errors import InputError

pytestmark = pytest.mark.anyio

REPORT = "10-K/2026-02-19.htm"


async def results_of_every_class(client, folder):
    snapshot = await client.evidence.snapshot("ACME")
    document = await snapshot.document(REPORT)
    hits = await snapshot.search("revenue")
    statement = await snapshot.statement("income")
    memo = f"{hits[0].markdown} and {hits[1].markdown}"
    first, _ = await client.evidence.versions("ACME")
    (folder / "a.txt").write_text("One.")
    (folder / "b.txt").write_text("Two.")
    for text in ("Read it.", "Check it."):
        await client.tasks.research(text)
    other = await (await client.evidence.snapshot("BRVK")).cite("wafer")
    return [
        await client.bundle(f"{memo} and {other.markdown}", folder / "memo.zip"),
        await client.verify(folder / "memo.zip"),
        await client.verify(statement.export(folder / "model.xlsx")),
        await client.wiki.suggest("ACME"),
        *(snapshot, snapshot.under(), hits, statement, statement["revenue"]),
        *(document.sections, document.facts, document.tables, document.tables[2]),
        await snapshot.series("revenue"),
        await snapshot.breakdown("revenue", by="segment"),
        await snapshot.retrieve("Who makes the wafers?"),
        await snapshot.diff(),
        await client.evidence.screen("supplier"),
        (await client.evidence.screen("supplier")).counts(),
        await client.evidence.compare(["ACME", "BRVK"], ["revenue"]),
        await client.evidence.changes("ACME", first),
        await client.verify(memo),
        await client.evidence.download("ACME", to=folder / "out"),
        await client.evidence.add("NEW", folder / "a.txt", folder / "b.txt"),
        await client.evidence_records(memo),
        await client.wiki.neighbors("ACME"),
        await client.wiki.graph("ACME"),
        await client.wiki.search("ACME"),
        await client.tasks.list(),
        await client.tasks.status(),
        await client.skills.list(),
        await client.coverage("ACME"),
    ]


@pytest.mark.slow
async def test_a_slice_of_each_class_displays_as_part_of_its_whole(demo, tmp_path):
    for whole in await results_of_every_class(demo, tmp_path):
        rows, before = list(whole), str(whole)
        for span in (slice(1, 3), slice(0, 0), slice(None, None, -1)):
            part = whole[span]
            assert isinstance(part, kit.Files if isinstance(whole, kit.Snapshot) else type(whole))
            assert (list(part), len(part)) == (rows[span], len(rows[span]))
            title = str(part).partition("\n")[0]
            assert title.startswith(f"{len(part)} of {len(rows)} row")
            assert title.endswith(before.partition("\n")[0])
            assert all(note in str(part) for note in whole._all_notes(None))
            assert f"{len(part)} of {len(rows)} row" in part._repr_html_()
            assert len(part.to_dataframe()) <= len(part)
            json.dumps(part.to_json(), default=str)
        assert len(whole.where(lambda row, first=rows[0]: repr(row) == repr(first))) in range(1, 3)
        if not isinstance(whole, kit.Facts):  # There, words name a concept.
            assert whole.where("no row says this") == []
        assert whole[:2] == whole[:2] == rows[:2]
        assert "Showing" not in repr(whole.all())
        assert str(whole) == before


async def test_a_slice_behaves_as_a_list(demo):
    hits = await demo.evidence.search("ACME", "revenue")
    rows = list(hits)
    assert hits[:2] == rows[:2] == hits[:2] == hits[:5][:2] != hits[1:3]
    assert hits[:1] + hits[1:2] == rows[:1] + hits[1:2] == hits[:1] + rows[1:2] == rows[:2]
    assert hits[:1] and not hits[:0]
    assert repr(hits[:5][:2]).startswith(f"2 of {len(hits)} rows from")
    assert {hits: 1}[hits] == 1


async def test_where_takes_words_values_and_functions(demo):
    files = await demo.evidence.snapshot("ACME")
    assert [file.path for file in files.where("SHIPMENTS")] == ["data/shipments.csv"]
    assert [file.path for file in files.where(form="10-K", fiscal_year=[2025, 2031])] == [REPORT]
    with pytest.raises(InputError, match="The columns are path"):
        files.where(colour="red")
    facts = (await files.document(REPORT)).facts
    assert 0 < len(facts.where(lambda fact: fact.value < 0, unit="USD")) < len(facts.where(unit="USD"))


async def test_a_slice_of_a_failed_verdict_does_not_pass(demo):
    hit = (await demo.evidence.search("ACME", "single supplier"))[0]
    verdict = await demo.verify(f"{hit.markdown} and [an invention]({hit.locator})")
    good = verdict.where(status="verified")
    assert good == verdict[:1] and len(good) == 1
    assert (good.ok, bool(good), good.exit_status, good.to_json()["ok"]) == (False, False, 1, False)
    assert "1 of 2 rows from: Not verified" in good._repr_html_()


async def test_the_note_under_a_cut_display_is_about_what_is_shown(demo, monkeypatch):
    monkeypatch.setenv("KIT_DISPLAY_ROWS", "2")
    hits = await demo.evidence.search("ACME", "revenue")
    assert f"Showing 2 of {len(hits)} rows. To see them all, use .all()" in repr(hits)
    assert repr(hits[:3]).count("Showing") == repr(hits[:3]).count("Showing 2 of 3 rows") == 1
    assert "Showing" not in repr(hits[:2]) + repr(hits.all()[:5]) + repr(hits[:5].all())
    assert hits.all()._repr_html_().count("<mark>") == len(hits)
    assert isinstance(hits.all(), Rows) and "Showing" in repr(hits)


async def test_a_long_text_is_sliced_by_characters_and_filtered_by_lines(demo):
    document = await (await demo.evidence.snapshot("ACME")).document(REPORT)
    assert "use .all()" in repr(document)
    assert document.text.strip() in repr(document.all())
    assert document[100:200].text == document.text[100:200]
    assert repr(document[100:200]).startswith(
        f"Characters 100 to 200 of {len(document.text):,} from: {REPORT}"
    )
    lines = document.sections["1A"].where("SUPPLIER").text.split("\n\n")
    assert all("supplier" in line.lower() for line in lines)
    with pytest.raises(TypeError, match="range of characters"):
        document[3]


def test_a_verb_shows_all_in_a_notebook(kernel):
    kernel.run("%load_ext kit")
    assert "Showing 20" in kernel.run("%kit search ACME revenue --server demo").html
    assert "Showing" not in kernel.run("%kit search ACME revenue --server demo --all").html
