"""Layouts that hide, repeat or only point to Items, and releases, which have none."""

import pytest

from kit.errors import NotFoundError

pytestmark = pytest.mark.anyio

PAGE = "<hr style='page-break-after:always'>"
PROSE = "We weave sailcloth and sell it to the boat yards along the northern coast."
STATEMENT = ["STATEMENTS OF INCOME", "Revenue was 812 million."]


@pytest.fixture
def stored(client, tmp_path):
    """Store each list of lines as a file, and give the snapshot."""

    async def store(suffix="htm", form="FORM 10-K", **files):
        (folder := tmp_path / "input").mkdir()
        for name, lines in files.items():
            lines = ["SECURITIES AND EXCHANGE COMMISSION", form, *lines] if form else lines
            html = "".join(line if line == PAGE else f"<p>{line}</p>" for line in lines)
            source = html if suffix == "htm" else "\n".join(lines).replace(f"\n{PAGE}\n", "\f")
            (folder / f"{name}.{suffix}").write_text(source, encoding="utf-8")
        await client.evidence.add("X", folder)
        return await client.evidence.snapshot("X")

    return store


@pytest.fixture
def sections_of(stored):
    async def find(*lines, suffix="htm", form="FORM 10-K"):
        return (await (await stored(suffix, form, k=lines)).document(f"k.{suffix}")).sections

    return find


@pytest.mark.parametrize("suffix", ["htm", "txt"])
@pytest.mark.parametrize("header_above", [[], [PAGE, "ITEM 1C. CYBERSECURITY"]])
async def test_a_running_header_does_not_start_an_item(sections_of, suffix, header_above):
    sections = await sections_of(
        *["Item 1A. Risk factors", PROSE, *[PAGE, "ITEM 1A. RISK FACTORS", PROSE] * 3],
        *["Item 1B. Unresolved staff comments", *header_above, "None."],
        *["Item 1C. Cybersecurity", "We test.", *[PAGE, "PART I", "ITEM 1C. CYBERSECURITY", PROSE] * 2],
        *["Item 2. Properties", "We own one mill."],
        suffix=suffix,
    )
    assert sections["1B"].text.endswith("None.")
    assert sections["1C"].text.startswith("Item 1C. Cybersecurity\nWe test.")


@pytest.mark.parametrize("suffix", ["htm", "txt"])
async def test_a_long_entry_of_the_contents_is_not_an_item(sections_of, suffix):
    rows = [f"Consolidated statements for the periods ended June 30, 2024 and 2023 {n}" for n in range(4, 24)]
    sections = await sections_of(
        *["Item 1. Financial Statements.", *rows, "Item 2. Management's Discussion.", "Overview 3"],
        *["Item 3. Quantitative Disclosures. 7", "Item 4. Controls. 7", "Item 1. Legal Proceedings. 7"],
        *[PROSE * 20, "Item 4. Controls", PROSE, "Item 1. Legal Proceedings", PROSE],
        suffix=suffix,
        form="FORM 10-Q",
    )
    assert [item.name for item in sections] == ["Part I, Item 4", "Part II, Item 1"]
    assert sections.unfound == ["1", "2", "3"]
    with pytest.raises(NotFoundError, match=r"Part I, Item 1.*no heading.*Part II, Item 1"):
        sections["1"]


@pytest.mark.parametrize(("pages", "mark"), [("Pages 2-3", "(a)"), ("2-3, 9", "*")])
async def test_a_cross_reference_index_gives_no_items(sections_of, pages, mark):
    sections = await sections_of(
        *[PROSE, f"Item 1 Business {pages}", f"Item 1A Risk Factors {pages}"],
        *["Item 1B Unresolved Staff Comments Not applicable", "Item 6 [Reserved] None"],
        *[f"Item 10 Directors {mark}", f"Item 11 Executive Compensation {mark}", "Item 16 Summary None"],
    )
    assert not sections
    assert "no Item headings" in repr(sections)
    with pytest.raises(NotFoundError, match=pages):
        sections["Risk Factors"]


@pytest.mark.parametrize(
    "heading", ["Item 1 - A", "Item 1(a).", "ITEM 1.A", "Item 1 A", "Item IA.", "Item - 1A", "Item #1A:"]
)
async def test_a_heading_may_be_spelt_loosely(sections_of, heading):
    sections = await sections_of(
        "Item 1. A Business in Brief", PROSE, f"{heading} Risk Factors", PROSE, "Item 2. Properties", PROSE
    )
    assert [item.item for item in sections] == ["1", "1A", "2"]
    assert sections["1A"].title == "Risk Factors"


async def test_a_current_reports_number_may_follow_a_dash(sections_of):
    sections = await sections_of("Item - 5.02 Departure of Directors", PROSE, form="FORM 8-K")
    assert [item.item for item in sections] == ["5.02"]


@pytest.mark.parametrize(
    ("pointer", "rest", "title"),
    [
        ("Our statements follow Item 15 of this report.", STATEMENT, "in Item 15"),
        ("See the index after the signatures.", ["SIGNATURES", *STATEMENT, "Exhibit 21", PROSE], "last Item"),
        (
            "They appear on pages F-1 through F-2.",
            ["9", PAGE, "Revenue was 812 million.", "F-1", PAGE, "Notes", "F-2", PAGE, PROSE, "F-3"],
            "pages F-1 to F-2",
        ),
    ],
)
async def test_a_pointer_leads_to_its_content_and_a_diff_follows_it(stored, pointer, rest, title):
    old = ["Item 8. Financial Statements", pointer, "Item 15. Exhibits", "None.", *rest]
    snapshot = await stored(old=old, new=[line.replace("812", "900") for line in old])
    item = (await snapshot.document("old.htm")).sections["8"]
    assert item.target.title.endswith(title)
    assert "812" in item.to_json()["target"]["text"]
    assert "812" in repr(item)
    assert PROSE not in item.target.text
    assert [row.new_text for row in await snapshot.diff("old.htm", "new.htm", section="8")] == [
        "Revenue was 900 million."
    ]


async def test_a_pointer_to_another_document_says_so(stored):
    lines = [
        *[
            "Item 7. Management's Discussion",
            "Refer to pages 2 through 3 of the Annual Report to Stockholders.",
        ],
        *["Item 9A. Controls", "They are effective as of the end of the period covered by this report."],
        *["1", PAGE, PROSE, "2", PAGE, PROSE, "3"],
    ]
    snapshot = await stored(old=lines, new=lines)
    sections = (await snapshot.document("old.htm")).sections
    assert [(item.is_pointer, item.target) for item in sections] == [(True, None), (False, None)]
    diff = await snapshot.diff("old.htm", "new.htm", section="7")
    for result in (sections, sections["7"], diff, diff.added):
        assert "elsewhere" in repr(result)
        assert "elsewhere" in result.to_json()["notes"][0]
    assert not diff.complete


@pytest.mark.parametrize(
    ("order", "names"),
    [("7P 8P 7G 8G", " ({})"), ("7P 8P 7G 8G", ""), ("7P 7G 8P 8G", " - {}")],
)
async def test_each_registrants_items_are_kept_apart(sections_of, order, names):
    titles = {"7": "Management's Discussion", "8": "Financial Statements"}
    lines = []
    for item, company in order.split():
        lines += [f"Item {item}. {titles[item]}{names.format(company)}", f"Text {item}{company}."]
    sections = await sections_of(*lines, "Item 9. Changes in Accountants", "None.")
    bodies = [sections[name].text.partition("\n")[2] for name in ("7", "8", "7 (2)", "Part II, Item 8 (2)")]
    assert bodies == ["Text 7P.", "Text 8P.", "Text 7G.", "Text 8G."]
    assert "Item 8 (2)" in repr(sections["8"])


def release(heading, growth):
    return [
        *["Tolvane Reports Third Quarter 2024 Results", "Raises Full-Year Guidance"],
        "PORTLAND, October 24, 2024 - Tolvane Mills today announced results for the third quarter of 2024.",
        *[
            "Sails Segment Results",
            PROSE,
            *heading,
            f"We expect that sales will grow by {growth}% in the year.",
        ],
        *["Operating Expenses", "We expect that our costs will stay as they are."],
        *["New Products", PROSE, "About Tolvane Mills, Inc.", PROSE],
        *[
            "Condensed Consolidated Balance Sheets",
            "($ and shares in millions, except per share amounts)",
            "Current Assets",
            "Cash 12 10",
        ],
    ]


@pytest.mark.parametrize("suffix", ["htm", "txt", "md"])
@pytest.mark.parametrize("heading", [["Business outlook"], ["Outlook:", "Full Year 2024"]])
async def test_guidance_and_outlook_find_each_other(stored, suffix, heading):
    snapshot = await stored(suffix, None, old=release(["FY24 Guidance"], 3), new=release(heading, 5))
    sections = (await snapshot.document(f"old.{suffix}")).sections
    assert [s.topic for s in sections] == [
        None,
        "segment results",
        "guidance",
        None,
        "about",
        "balance sheet",
    ]
    assert sections["outlook"].text.endswith("stay as they are.")
    diff = await snapshot.diff(f"old.{suffix}", f"new.{suffix}", section="guidance")
    assert "5%" in diff.where(kind="figures")[0].new_text


@pytest.mark.parametrize(
    "heading",
    [
        "Guidance for the Quarter Ending September 30, 2025",
        "Financial outlook for the third quarter and full year 2025",
        "Q3’25 Guidance(1)",
        "4. Outlook",
    ],
)
async def test_a_heading_may_hold_a_period_or_a_number(sections_of, heading):
    assert "3%" in (await sections_of(*release([heading], 3), form=None))["guidance"].text


async def test_remarks_on_a_statement_are_not_the_statement(sections_of):
    sections = await sections_of(*release(["Balance Sheet and Cash Flow"], 3), form=None)
    assert sections["balance sheet"].title == "Condensed Consolidated Balance Sheets"


async def test_a_release_after_a_current_reports_signatures_is_found_by_name(sections_of):
    report = ["Item 2.02 Results of Operations", PROSE, "SIGNATURES"]
    sections = await sections_of(*report, *release(["Outlook"], 3), form="FORM 8-K")
    assert [item.item for item in sections] == ["2.02"]
    assert "3%" in sections["guidance"].text


async def test_a_heading_may_run_into_its_paragraph(sections_of):
    lines = release([], 3)
    lines[5] = "Fourth Quarter Outlook: " + lines[5]
    assert "3%" in (await sections_of(*lines, form=None))["guidance"].text


@pytest.mark.slow
async def test_real_layouts(client, shared):
    names = [
        "JPMORGAN_2023Q2_10Q",
        "MCDONALDS_2022_10K",
        "BESTBUY_2023Q4_EARNINGS",
        "BESTBUY_2024Q2_EARNINGS",
    ]
    paths = [shared / f"financebench/pdfs/{name}.pdf" for name in names]
    await client.evidence.add("X", *paths, shared / "filings/NVDA", shared / "filings/IBM")
    snapshot = await client.evidence.snapshot("X")
    assert (await snapshot.document(paths[0].name)).sections.unfound == ["1", "2"]
    assert not (await snapshot.document(paths[1].name)).sections
    diff = await snapshot.diff(section="outlook")
    assert (diff.old.path, diff.new.path) == (paths[2].name, paths[3].name)
    assert any("$43.8 billion to $44.5" in row.text for row in diff)
    assert "Gross profit" in (await snapshot.document(paths[3].name)).sections["income statement"].text
    assert "130,497" in (await snapshot.document("10-K/2025-02-26.htm")).sections["8"].target.text
    discussion = (await snapshot.document("10-K/2025-02-25.htm")).sections["7"]
    assert (discussion.is_pointer, discussion.target) == (True, None)
