import json
import pickle
import random
import shutil
import sys

import pytest

import kit
from kit.analysis import long_rows
from kit.analysis.screening import word_index
from kit.analysis.screening.query import parse_query
from kit.errors import InputError, NotFoundError
from tests.analysis.retrieval.samples import COVER, snapshot_of

pytestmark = pytest.mark.anyio
PROSE = "The company sells kettles to shops in many towns, and it has done so for years.\n"


def report(year, business, risks):
    cover = COVER.format(form="10-K", period=f"For the fiscal year ended June 30, {year}")
    items = [f"Item 1. Business\n{business}\n{PROSE * 9}", f"Item 2. Properties\n{PROSE * 9}"]
    if risks:
        items.insert(1, f"Item 1A. Risk Factors\n{risks}\n{PROSE * 9}")
    return "\f".join([cover, *items])


@pytest.fixture
async def portfolio(client, tmp_path):
    companies = {
        "AAA": {
            "a.txt": report(2022, "No duty.", "Tariffs may rise."),
            "b.txt": report(2023, "A tariff applies.", "Tariffs <b>rose</b>."),
        },
        "BBB": {"a.txt": report(2023, "Steel only.", None)},
        "CCC": {"note.txt": "Ask about tariffs.", "scan.pdf": b"%PDF-1.4 broken"},
    }
    for ticker, files in companies.items():
        await snapshot_of(client, tmp_path, files, ticker)
    return client.evidence


async def test_hits_say_where_they_are_and_counts_tell_no_filing_from_zero(portfolio):
    found = await portfolio.screen("tariff*")
    assert [(hit.ticker, hit.form, hit.year, hit.section, hit.page) for hit in found] == [
        ("AAA", "10-K", 2023, "Item 1", 2),
        ("AAA", "10-K", 2023, "Item 1A", 3),
        ("AAA", "10-K", 2022, "Item 1A", 3),
        ("CCC", None, None, None, None),
    ]
    assert [entry.path for entry in found.skipped] == ["CCC/scan.pdf"]
    assert found.to_dataframe()["text"].tolist() == ["tariff", "Tariffs", "Tariffs", "tariffs"]
    assert "<b>rose" not in found._repr_html_() + found[1]._repr_html_()
    cut = await portfolio.screen("tariff*", limit=1)
    assert (len(cut), cut.total, cut.truncated) == (1, 4, True)
    counts = cut.counts()
    grid = counts.to_dataframe()
    assert grid.columns.tolist() == [2022, 2023, "undated"]
    assert grid.fillna(-1).T.to_dict("list") == {"AAA": [1, 2, -1], "CCC": [-1, -1, 1], "BBB": [-1, 0, -1]}
    assert counts.to_dataframe(per_10k=True).loc["CCC", "undated"] == pytest.approx(10_000 / 3)
    assert "≥1 (3,333.3)" in counts._repr_html_()


async def test_what_a_filter_cannot_judge_is_named(portfolio):
    async def outcome(**options):
        found = await portfolio.screen("tariff*", **options)
        return found.total, sorted(entry.path for entry in found.skipped)

    assert await outcome(section="Risk Factors") == (2, ["BBB", "CCC/note.txt", "CCC/scan.pdf"])
    assert await outcome(year=2022) == (1, ["BBB", "CCC"])
    assert await outcome(tickers="aaa,NONE", form="10-K") == (3, ["NONE"])
    whole, part = [(await portfolio.screen("the", "AAA", section=name)).counts()[0] for name in (None, "1A")]
    assert part.years[2023].words == 4 + 4 + 9 * len(PROSE.split()) < whole.years[2023].words
    for options in ({"tickers": "NONE"}, {"section": "Recipes"}, {"year": 1990}):
        with pytest.raises(NotFoundError):
            await outcome(**options)


async def test_a_new_filing_is_seen_and_is_all_that_is_read(portfolio, client, tmp_path, monkeypatch):
    await portfolio.screen("tariff*")
    built, build = [], word_index.build
    monkeypatch.setattr(word_index, "build", lambda text, unread: built.append(text) or build(text, unread))
    await snapshot_of(client, tmp_path / "new", {"c.txt": report(2024, "Tariffs.", None)}, "BBB")
    assert (await portfolio.screen("tariff*")).total == 5
    assert len(built) == 1
    shutil.rmtree(client.store.home / client.store.catalog().folder("CCC"))
    await snapshot_of(client, tmp_path / "new", {"other.txt": "Nothing."}, "CCC")
    assert (await portfolio.screen("tariff*")).total == 4


async def test_a_lock_file_holds_the_answer(portfolio, client, tmp_path):
    async with kit.connect(lock=tmp_path / "kit.lock") as locked:
        await locked.evidence.pin("AAA")
        await snapshot_of(client, tmp_path / "new", {"c.txt": "Tariffs."}, "AAA")
        assert (await locked.evidence.screen("tariff*")).total == 4
        await snapshot_of(client, tmp_path / "new", {"c.txt": "Tariffs."}, "BBB")
        found = await locked.evidence.screen("tariff*")
        assert (found.total, len(found.remarks)) == (4, 2)
        assert (
            await locked.evidence.retrieve("AAA,BBB", "tariffs")
        ).versions.items() < found.versions.items()
        await locked.evidence.pin("AAA")
        assert (await locked.evidence.screen("tariff*")).total == 5


async def test_a_cache_that_is_damaged_or_deleted_in_use_is_made_again(portfolio, client):
    expected = (await portfolio.screen("tariffs AND rose")).to_json()
    for path in client.store.cache.glob("words-*/*/*"):
        path.write_bytes(path.read_bytes()[::-1] + b"x")
    assert (await portfolio.screen("tariffs AND rose")).to_json() == expected
    shutil.rmtree(client.store.cache)
    assert (await portfolio.screen("tariffs AND rose")).to_json() == expected


async def test_results_are_plain_data(portfolio, client):
    screen = await portfolio.screen("tariff*", limit=3)
    passages = await portfolio.retrieve(["AAA", "CCC"], "tariffs rose")
    made = [(found, str(found), json.dumps(found.to_json())) for found in (screen, passages)]
    assert pickle.loads(pickle.dumps(screen)).to_json() == screen.to_json()
    shutil.rmtree(client.store.home)
    for found, text, data in made:
        rebuilt = type(found).from_json(json.loads(data))
        assert (str(rebuilt), json.dumps(rebuilt.to_json())) == (text, data)
        assert "<mark>" in rebuilt._repr_html_()


async def test_each_company_has_its_share_of_the_passages(portfolio, client):
    found = await portfolio.retrieve("AAA,BBB,CCC,NONE", "tariffs on kettles", 4)
    assert [passage.ticker for passage in found] == ["AAA", "BBB", "CCC", "AAA"]
    assert [entry.path for entry in found.skipped] == ["NONE", "CCC/scan.pdf"]
    assert (await client.verify("\n\n".join(passage.markdown for passage in found))).ok
    assert "no room for BBB" in str(await portfolio.retrieve("AAA,BBB", "kettles", 1))
    assert "No passage matches in BBB" in str(await portfolio.retrieve("AAA,BBB", "tariffs"))
    risks = await portfolio.retrieve("AAA,BBB", "tariffs", section="1A")
    assert {(p.ticker, p.section, p.heading) for p in risks} == {("AAA", "Item 1A", "Risk Factors")}
    assert [entry.path for entry in risks.skipped] == ["BBB"]
    with pytest.raises(NotFoundError, match="No file has a section '1A'"):
        await (await portfolio.snapshot("BBB")).retrieve("kettles", section="1A")


@pytest.mark.parametrize(
    ("marked", "remedy"),
    [
        ("tariff OR§", "missing"),
        ("a AND §OR b", "missing"),
        ('a OR §"export controls', "not closed"),
        ("§(a OR b", "not closed"),
        ("a§) OR b", "closes nothing"),
        ("a OR §NOT b", "only narrows"),
        ('"a b" §c', "Put AND"),
        ("ta§*iff", "end of a word"),
        ("§*ware", "end of a word"),
        ('"a b"~§x', "number of words"),
        ("a NEAR/§ b", "number of words"),
        ("tarif§~2", "Nearness"),
        ("a §| b", "Write OR"),
        ("§section:1A", "options"),
        ("§'a b'", "double quotes"),
        ('"§"', "nothing to find"),
    ],
)
def test_a_malformed_query_shows_where_and_what_to_do(marked, remedy):
    with pytest.raises(InputError, match=remedy) as raised:
        parse_query(marked.replace("§", ""))
    assert str(raised.value).splitlines()[-1] == "  " + " " * marked.index("§") + "^"


def test_any_text_is_a_query_or_a_clear_error():
    chance, read = random.Random(1), 0
    bits = [*'"()*~-+ :“\ud800\0é.', "a", "b ", " OR ", " AND ", " NOT ", " NEAR/2 ", "3"]
    for _ in range(2000):
        try:
            read += bool(str(parse_query("".join(chance.choices(bits, k=chance.randrange(8))))).encode())
        except InputError as error:
            assert str(error).encode()
    assert read > 100
    with pytest.raises(InputError, match="deep"):
        parse_query("(" * 5000)


def test_the_command(command, monkeypatch):
    words = ("screen", "single supplier", "OR", "wafer*", "--server", "demo", "--tickers", "ACME,BRVK")
    whole = command(*words, "--json").json
    assert whole["query"] == '"single supplier" OR wafer*'
    assert {"ticker", "path", "form", "year", "section", "text", "locator"} <= whole["matches"][0].keys()
    assert command(*words, "--counts", "--json").json["counts"][0]["hits"] > 0
    monkeypatch.setattr(long_rows, "ROWS_AT_ONCE", 3)
    assert command(*words, "--json").json == whole
    assert command(*words).out.count("«") == whole["total"]


@pytest.mark.slow
def test_the_magic_opens_a_row_by_its_number(kernel):
    kernel.run("%kit connect demo")
    kernel.run('hits = %kit screen "its wafers"~3 OR "single supplier"\nassert " OR " in hits.query')
    for verb in ("screen wafers", "search ACME wafers", "retrieve ACME,BRVK wafers"):
        kernel.run(
            f"hits = %kit {verb}\nshown = %kit open {{hits[3]}}\nassert shown.locator == hits[3].locator"
        )


@pytest.mark.slow
async def test_on_another_server():
    async with kit.connect([sys.executable, "-m", "kit", "serve", "--server", "demo"]) as remote:
        found = await remote.evidence.screen("wafers", "ACME,BRVK", form="10-K")
        assert {hit.year for hit in found} == {2024, 2025}
        everything = await remote.evidence.screen("wafers")
        assert list(everything.versions) == ["ACME", "BRVK", "ORVX", "PNGA", "QLTH"]
