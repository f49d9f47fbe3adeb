"""Later filings restate, supersede or drop what a memo cites, and nothing that still holds is flagged."""

from contextlib import closing

import pytest

import kit
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.analysis.financials.company import Books
from tests.analysis.memos.filings import STANDING, backlog, linked, release, report, segment
from tests.client.transport.serving import serving
from tests.plain_server import PlainServer
from tests.team.helpers import add

pytestmark = pytest.mark.anyio

REVENUE, BEFORE = "{Revenue>6,176}", "{Revenue>5,584}"
CASH, EPS = "{Cash and cash equivalents>7,368}", "{per share>3.25}"
GROWTH = f"<calc:a/b-1;a={REVENUE};b={BEFORE}>"
FORMULAS = ("net_margin", "free_cash_flow")
FLOOD = "A flood at our Ohio plant could have a material adverse effect on our business."


@pytest.fixture
def expect(client):
    """Each memo cites `first`, and has (stale, the newer citation's text) once `later` is added."""

    async def each(first, later, expected):
        add(client.store, "LOOM", {"first.htm": first})
        document = await (await client.evidence.snapshot("LOOM")).document("first.htm")
        add(client.store, "LOOM", {f"later-{number}.htm": text for number, text in enumerate(later)})
        verdict = await client.verify(linked(document, "\n\n#\n".join(expected)))
        assert verdict.ok, verdict
        links = [check.newer.markdown for check in verdict.stale if check.newer.markdown]
        again = await client.verify("\n\n#\n".join(links))
        assert again.ok or not links, again
        quotes = {link: check.quote for link, check in zip(links, again, strict=True)}
        found = [check.stale and (check.stale, quotes.get(check.newer.markdown)) for check in verdict]
        assert dict(zip(expected, found, strict=True)) == expected
        return verdict

    return each


async def test_a_figure_given_as_the_latest_is_superseded_and_a_dated_one_is_not(expect):
    cash, revenue = ("superseded", "$9.7 billion"), ("superseded", "$6,768 million")
    verdict = await expect(
        report(2023),
        [report(2024), report(2025, 1)],
        {
            f"Cash is [$7.4 billion]({CASH}).": cash,
            f"Fiscal 2023 was good. Cash was [$7.4 billion]({CASH}).": cash,
            f"| | Latest |\n|-|-|\n| Cash | [$7.4 billion]({CASH}) |": cash,
            f"Cash at the end of fiscal 2023 was [$7.4 billion]({CASH}).": None,
            f"As of December 31, 2023, cash is [$7.4 billion]({CASH}).": None,
            f"It ended the year with cash of [$7.4 billion]({CASH}).": None,
            f"| | FY2023 |\n|-|-|\n| Cash | [$7.4 billion]({CASH}) |": None,
            f"# Loom\n## Fiscal 2023\nCash was [$7.4 billion]({CASH}).": None,
            f"Latest revenue was [$6,176 million]({REVENUE}).": revenue,
            f"Revenue was [$6,176 million]({REVENUE}).": revenue,
            f"2023 was good. Revenue was [$6,176 million]({REVENUE}).": None,
            f"## 2023\nRevenue was [$6,176 million]({REVENUE}), which is a record.": None,
            f"2023 revenue was [$6,176 million]({REVENUE}), below the latest year's.": None,
            f"Revenue was up from [$5,584 million]({BEFORE}).": None,
            f"Revenue is growing by [10.6%]({GROWTH}).": ("superseded", "9.6%"),
            f"Revenue grew [10.6%]({GROWTH}) in 2023.": None,
            "Inventories are [$312 million]({Inventories>312}).": None,
        },
    )
    assert "newer figures, which give 9.6%" in verdict.stale[-1].newer.note


@pytest.mark.parametrize(
    ("held", "later", "periods"),
    [((2024, 2), (2024, 3), ["TTM", "Q2 FY2024"]), ((2024, 3), (2024, 4), ["TTM", "Q3 FY2024"])],
)
async def test_the_latest_quarter_and_trailing_year_are_worked_out_anew(client, held, later, periods):
    add(client.store, "LOOM", Books().reports((2023, 4), held))
    snapshot = await client.evidence.snapshot("LOOM")
    figures = [await snapshot.figure("revenue", period) for period in periods]
    figures += [await snapshot.figure(name, "TTM") for name in FORMULAS]
    add(client.store, "LOOM", Books().reports(later))
    memo = [f"The latest is {figure.markdown}." for figure in figures]
    verdict = await client.verify("\n\n".join(memo))
    snapshot = await client.evidence.snapshot("LOOM")
    newest = [await snapshot.figure("revenue", period) for period in ("TTM", f"Q{later[1]} FY2024")]
    newest += [await snapshot.figure(name, "TTM") for name in FORMULAS]
    assert [check.stale for check in verdict] == ["superseded"] * 4
    assert [check.newer.markdown for check in verdict] == [figure.markdown for figure in newest]


async def test_a_split_restates_figures_per_share_and_no_ratio_of_them(expect):
    verdict = await expect(
        report(2023),
        [report(2025, books=Books(split=4))],
        {
            f"EPS grew [16%](<calc:a/b-1;a={EPS};b={{per share>2.81}}>) in 2023.": None,
            f"In today's shares, 2023 EPS was [$0.81](<calc:a/4;a={EPS}>).": None,
            f"As originally reported, EPS for 2023 was [$3.25]({EPS}).": None,
            f"Revenue for 2023 was [$6,176 million]({REVENUE}).": None,
            "EPS for 2022 was [$2.81]({per share>2.81}).": ("restated", "$0.70"),
            f"EPS for 2023 was [$3.25]({EPS}).": ("restated", "$0.81"),
        },
    )
    assert all("4-for-1 split" in check.newer.note for check in verdict.stale)


@pytest.mark.parametrize("later", [{"year": 2024}, {"year": 2023, "amended": True}])
async def test_a_correction_restates_only_what_no_longer_rounds(expect, later):
    await expect(
        report(2023),
        [report(**later, books=Books(sold=-5))],
        {
            f"Revenue for 2023 was [$6,176 million]({REVENUE}).": ("restated", "$6,196 million"),
            f"Revenue for 2023 was [$6.2 billion]({REVENUE}).": None,
            f"In 2023 revenue grew [10.60%]({GROWTH}).": ("restated", "10.56%"),
            f"In 2023 revenue grew [10.6%]({GROWTH}).": None,
        },
    )


async def test_a_recast_year_is_not_set_against_one_that_was_not_recast(expect):
    memo = f"In 2023 revenue grew [10.6%]({GROWTH})."
    verdict = await expect(
        report(2023), [report(2025, books=Books(sold=100))], {memo: ("restated", "$5,776 million")}
    )
    assert "no new result" in verdict[0].newer.note


async def test_the_report_restates_the_release_and_not_the_other_way(expect, client):
    memo = "Revenue for 2023 was [$6,176 million]({Revenue>6,176})."
    await expect(
        Books().release(2023), [report(2023, books=Books(sold=-5))], {memo: ("restated", "$6,196 million")}
    )
    filed = await (await client.evidence.snapshot("LOOM")).document("later-0.htm")
    assert not (await client.verify(linked(filed, memo.replace("6,176", "6,196")))).stale


@pytest.mark.parametrize(
    ("repeat", "stale"),
    [(("4.1", 9), None), (("4123", 6), None), (("3990", 6), ("restated", "$3,990 million"))],
)
async def test_a_tagged_figure_that_is_only_rounded_or_repeated_holds(expect, repeat, stale):
    await expect(
        report(2023, prose=[backlog(y2023=("4123", 6))]),
        [report(2024, prose=[backlog(y2024=("5.2", 9), y2023=repeat)])],
        {
            "Backlog was [$4,123 million]({4123}) at the end of 2023.": stale,
            "Backlog is [$4,123 million]({4123}).": stale or ("superseded", "$5,200 million"),
        },
    )


async def test_an_untagged_row_is_found_again_in_its_own_table(expect):
    def tables(year, north, south):
        named = (("Northern", north), ("Southern", south))
        return [segment(n, (year, year - 1), Wool=wool, Linen=(77, 77), Silk=(55, 55)) for n, wool in named]

    await expect(
        report(2023, prose=tables(2023, (410, 390), (220, 205))),
        [report(2024, prose=tables(2024, (450, 410), (260, 231))[::-1])],
        {
            "Northern wool was [$410 million]({Northern>410}) in 2023.": None,
            "Northern wool is [$410 million]({Northern>410}).": ("superseded", "$450 million"),
            "Southern wool was [$220 million]({Southern>220}) in 2023.": ("restated", "$231 million"),
        },
    )


async def test_numbers_in_sentences(expect):
    staff = "As of December 31, {}, we had {} full-time employees in our mills."
    paid = "We paid $85 million for Spindle Works."
    await expect(
        report(2023, prose=[staff.format(2023, "9,400"), paid, "Revenue was $6.2 billion, led by wool."]),
        [report(2024, books=Books(sold=100), prose=[staff.format(2024, "9,900"), paid.replace("85", "40")])],
        {
            "Loom has «9,400» employees.": ("superseded", "9,900"),
            "Loom had «9,400» employees in 2023.": None,
            "Loom paid «$85 million» for Spindle Works.": None,
            "Revenue was «$6.2 billion» in 2023.": ("restated", "$5.8 billion"),
        },
    )


async def test_guidance_gives_way_to_newer_guidance(expect):
    sales, margin = "We expect fiscal 2024 revenue of $6.5 billion to {}.", "We expect a gross margin of 74%."
    raised = sales.format("$6.9 billion, against our prior guidance of $6.5 billion to $6.7 billion")
    await expect(
        release(2024, 1, sales.format("$6.7 billion"), margin),
        [release(2024, 2, raised, margin)],
        {
            "It guides to revenue of up to «$6.7 billion» for fiscal 2024.": ("superseded", raised),
            f"It says «{sales.format('$6.7 billion')}»": ("superseded", raised),
            "In April it guided to revenue of up to «$6.7 billion».": None,
            "It guides to a gross margin of «74%».": None,
        },
    )


async def test_a_risk_is_dropped_only_if_it_is_neither_reworded_nor_moved(expect):
    cotton, patents, tariffs = STANDING
    reworded = (
        "We purchase most of our cotton from two farms in Egypt, and a weak harvest may leave our mills idle."
    )
    insured, uninsured = (
        f"Our warehouses in Leeds are {word}insured against fire and theft." for word in ("", "not ")
    )
    results = "Wool sales increased because the winter was cold in Canada."
    strike = "A strike by our drivers could have a material adverse effect on our business."
    await expect(
        report(2023, risks=[*STANDING, FLOOD, insured], prose=[results]),
        [
            report(2024, risks=[reworded, tariffs, strike, uninsured], prose=[patents]),
            report(2025, 1, risks=["None."]),
        ],
        {
            f"«{FLOOD}»": ("dropped", None),
            "It fears «A flood at our Ohio plant».": ("dropped", None),
            f"«{insured}»": ("dropped", uninsured),
            f"It used to warn: «{FLOOD}»": None,
            f"Its fiscal 2023 report said: «{FLOOD}»": ("dropped", None),
            **{f"«{sentence}»": None for sentence in (cotton, patents, tariffs, results)},
        },
    )


@pytest.mark.parametrize(
    ("later", "stale"),
    [
        ([report(2024, 2)], ("dropped", None)),
        ([report(2024, 2, risks=["See our Quarterly Report on Form 10-Q for the first quarter."])], None),
        ([report(2024, risks=[FLOOD]), report(2025, 1)], None),
        ([report(2025, 1)], None),
    ],
)
async def test_a_quarterly_reports_risk_may_stand_elsewhere(expect, later, stale):
    await expect(report(2024, 1, risks=[FLOOD]), later, {f"«{FLOOD}»": stale})


async def test_what_is_amended_in_part_or_cannot_be_read_is_not_dropped(expect, client):
    stub = report(2024).partition("We weave")[0]
    later = [report(2023, risks=["None."], amended=True), stub]
    verdict = await expect(report(2023, risks=[FLOOD]), later, {f"«{FLOOD}»": None})
    assert "Could not compare with later-1.htm of LOOM. It is only a part" in str(verdict)


async def test_risks_that_are_only_pointed_to_are_not_dropped(expect):
    pointer = "The information required by this Item is incorporated by reference to Exhibit 13."
    verdict = await expect(report(2023, risks=[FLOOD]), [report(2024, risks=[pointer])], {f"«{FLOOD}»": None})
    assert "only points elsewhere" in str(verdict)


async def test_a_lock_file_hides_nothing_from_any_way_of_verifying(client, command, tmp_path):
    add(client.store, "LOOM", {"a.htm": report(2023)})
    assert command("pin", "LOOM").status == 0
    memo = linked(
        await (await client.evidence.snapshot("LOOM")).document("a.htm"), f"Cash is [7,368]({CASH})."
    )
    add(client.store, "LOOM", {"b.htm": report(2024, 1)})
    ran, reply = command("verify", "--text", memo, "--json"), await client.call("kit_verify", {"memo": memo})
    assert ran.status == 0 and (tmp_path / "kit.lock").exists()
    (citation,), (line,) = ran.json["citations"], reply["stale"]
    assert citation["stale"] == "superseded" and citation["newer"]["markdown"].startswith("[7,800](")
    assert "superseded" in line and "[7,800](" in line


FILES = {f"10-K/{year + 1}-02-20.htm": report(year) for year in (2021, 2023, 2024)}
FILES |= {f"10-Q/2024-0{3 * quarter + 2}-01.htm": report(2024, quarter) for quarter in (1, 2)}
CITED = "10-K/2024-02-20.htm"


async def verified_at(url, text, **options):
    async with kit.connect(url, **options) as remote:
        snapshot = await remote.evidence.snapshot("LOOM")
        verdict = await remote.verify(linked(await snapshot.document(CITED), text))
        return verdict, {file.path for file in snapshot.files if remote.store.blobs.has(file)}


async def test_a_kit_server_is_asked_only_for_what_decides_and_offline_says_what_it_lacks(tmp_path):
    team = Store(tmp_path / "team")
    add(team, "LOOM", FILES)
    memo = f"Revenue is [$6,176 million]({REVENUE})."
    with closing(Workspace(team)) as workspace, serving(workspace, token=None) as server:
        await verified_at(server.url, "No citations.")
        unknown, _ = await verified_at(server.url, memo, offline=True)
        assert not unknown.stale and "Could not compare with 10-K/2025-02-20.htm" in str(unknown)
        verdict, fetched = await verified_at(server.url, memo)
    assert verdict[0].stale == "superseded" and fetched == {CITED, "10-K/2025-02-20.htm"}
    assert (await verified_at(server.url, memo, offline=True))[0][0].newer == verdict[0].newer


async def test_records_for_a_review_fetch_no_later_filing(monkeypatch):
    with PlainServer() as server:
        server.publish("LOOM", FILES)
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        async with kit.connect(server.url, token_env="PLAIN_TOKEN") as remote:
            snapshot = await remote.evidence.snapshot("LOOM")
            assert await remote.evidence_records(
                linked(await snapshot.document(CITED), f"Cash is [7,368]({CASH}).")
            )
            assert [file.path for file in snapshot.files if remote.store.blobs.has(file)] == [CITED]


async def test_a_server_that_gives_no_dates(monkeypatch):
    with PlainServer() as server:
        server.publish("LOOM", FILES)
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        verdict, fetched = await verified_at(server.url, f"Cash is [7,368]({CASH}).", token_env="PLAIN_TOKEN")
    assert verdict[0].stale == "superseded" and "10-K/2022-02-20.htm" not in fetched


@pytest.mark.slow
async def test_a_memo_on_nvidias_2023_report(client, shared):
    folder = shared / "filings" / "NVDA"
    await client.evidence.add("NVDA", folder / "10-K" / "2023-02-24.htm")
    snapshot = await client.evidence.snapshot("NVDA")
    eps, cash, revenue = [await snapshot.figure(name) for name in ("eps_diluted", "cash", "revenue")]
    covid = await snapshot.cite("The COVID-19 pandemic has affected and could continue to have a material")
    needs = await snapshot.cite("Failure to meet the evolving needs of our industry and markets")
    memo = (
        f"In fiscal 2023 EPS was {eps.markdown} and revenue was {revenue.markdown}. Cash is {cash.markdown}."
        f"\n\n{covid.markdown}\n\n{needs.markdown}"
    )
    assert not (await client.verify(memo)).stale
    await client.evidence.add("NVDA", folder / "10-K" / "2025-02-26.htm", folder / "10-Q")
    verdict = await client.verify(memo)
    assert verdict.ok and [check.stale for check in verdict] == [
        "restated",
        None,
        "superseded",
        "dropped",
        None,
    ]
    assert [check.newer.markdown.partition("]")[0] for check in verdict.stale[:2]] == [
        "[\\$0.17",
        "[\\$11.6 billion",
    ]
