import random
import re
import sys

import pytest

import kit
from kit.errors import InputError, NotFoundError
from tests.analysis.retrieval.samples import FILES, snapshot_of

pytestmark = pytest.mark.anyio
WAFERS = "Who makes its wafers?"


async def test_passages_lead_back_to_their_bytes(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    found = await snapshot.retrieve(WAFERS)
    best = found[0]
    assert best.path == "10-K/2026-02-19.htm"
    assert b"Brevik Foundry Corporation makes" in (await snapshot.read(best.path))[best.start : best.end]
    assert found.to_dataframe()["locator"].tolist() == [passage.locator for passage in found]
    assert "<mark>wafers</mark>" in found._repr_html_()
    everything = await snapshot.retrieve("revenue, wafers and shipments of Roadstone", 100)
    assert {passage.path.rpartition(".")[2] for passage in everything} == {"htm", "txt", "pdf", "csv"}
    assert (await demo.verify("\n\n".join(passage.markdown for passage in everything))).ok


async def test_choosing_files(demo):
    snapshot = await demo.evidence.snapshot("ACME")

    async def paths(**choice):
        return {passage.path for passage in await snapshot.retrieve(WAFERS, **choice)}

    assert await paths(form="10-K", year=2024) == {"10-K/2025-02-20.htm"}
    assert await paths(path="transcripts/2025-q4.txt") == {"transcripts/2025-q4.txt"}
    assert await paths(prefix="10-K") == {"10-K/2025-02-20.htm", "10-K/2026-02-19.htm"}
    with pytest.raises(NotFoundError, match="no 20-F"):
        await paths(form="20-F")
    with pytest.raises(InputError, match="1 or more"):
        await paths(limit=0)


async def test_the_tool_agrees_with_the_helper(demo):
    expected = await (await demo.evidence.snapshot("ACME")).retrieve(WAFERS, 3, form="10-K")
    reply = await demo.call(
        "kit_retrieve", {"tickers": ["acme"], "question": WAFERS, "limit": 3, "form": "10-K"}
    )
    places = [await demo.open(short) for short in re.findall(r"<(ev:\S+)>", reply["text"])]
    assert [place.locator for place in places] == [passage.locator for passage in expected]
    assert {"path", "start", "end", "page", "text", "locator"} <= expected.to_json()["matches"][0].keys()


def test_the_command(command):
    ran = command("retrieve", "ACME", WAFERS, "--server", "demo", "--path", "10-K", "--limit", 2, "--json")
    assert ran.json["version"]
    assert ran.json["truncated"]
    assert ["Brevik" in match["text"] for match in ran.json["matches"]] == [True, True]


@pytest.mark.slow
def test_the_magic(kernel):
    kernel.run("%kit connect demo")
    kernel.run(f"found = %kit retrieve ACME {WAFERS}\nassert 'Brevik' in found[0].text")


async def test_any_text_is_a_question(client, tmp_path):
    files = {
        **FILES,
        "zh.txt": "本公司的晶圓由台積電製造。",
        "fr.txt": "La socie\u0301te\u0301 a des béné\ufb01ces.",
        "odd.txt": "To be or not to be <script>alert(1)</script> $5 and $6",
    }
    snapshot = await snapshot_of(client, tmp_path, files)
    for question, path in [
        ("誰製造晶圓？", "zh.txt"),
        ("SOCIETE", "fr.txt"),
        ("benefices", "fr.txt"),
        ("to be or not to be", "odd.txt"),
        ('text:"script AND (alert^ -[* TO', "odd.txt"),
    ]:
        found = await snapshot.retrieve(question)
        assert found[0].path == path
    assert "<script>" not in found._repr_html_()
    assert "no words" in str(await snapshot.retrieve(" ?! "))
    assert "very long" in str(await snapshot.retrieve("stores " + " ".join(map("w{}".format, range(10**5)))))
    chance = random.Random(3)
    bits = [
        *'"\\*:()\0\ud800İß😀-/.? ',
        "q",
        "fy",
        "2023",
        "99",
        "0000",
        "feb 31, ",
        "8-K",
        "HKET",
        " ",
        "debt",
    ]
    for _ in range(500):
        found = await snapshot.retrieve("".join(chance.choices(bits, k=chance.randrange(12))))
        assert str(found).encode()


@pytest.mark.slow
async def test_another_server_is_asked_only_for_the_chosen_file():
    words = [sys.executable, "-m", "kit", "serve", "--server", "demo", "--tools", "evidence"]
    async with kit.connect(words) as remote:
        snapshot = await remote.evidence.snapshot("ACME")
        assert await snapshot.retrieve(WAFERS, path="10-K/2026-02-19.htm")
        assert [file.path for file in snapshot if remote.store.blobs.has(file)] == ["10-K/2026-02-19.htm"]
