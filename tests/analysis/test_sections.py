import random

import pytest

from kit.documents import extract
from kit.documents.sections import find_outline, find_sections
from kit.errors import InputError, NotFoundError

PROSE = "The company makes widgets and sells them in many countries. " * 20
ANNUAL = [("1", "Business"), ("1A", "Risk Factors"), ("2", "Properties"), ("3", "Legal Proceedings")]
ANNUAL += [
    ("7", "Management's Discussion"),
    ("7A", "Quantitative Disclosures"),
    ("8", "Financial Statements"),
]


def sections(*blocks, name="filing.htm"):
    source = "".join(f"<p>{block}</p>" for block in blocks) if name.endswith("htm") else "\n".join(blocks)
    text = extract(source.encode(), name)
    return [(found, text.text[found.start : found.end]) for found in find_sections(text)]


@pytest.mark.parametrize("seed", range(40))
def test_items_are_found_whatever_the_style_and_the_noise(seed):
    chance = random.Random(seed)
    style = chance.choice(
        ["Item {}. {}", "ITEM {}: {}", "Item&nbsp;{} — {}", "Item {}.</p><p>{}", "Item {} {}"]
    )
    page_number = chance.choice([" 12", "</p><p>12", ""])
    blocks = [style.format(item, title) + page_number for item, title in ANNUAL] * chance.randint(0, 1)
    blocks.append(PROSE)
    for item, title in ANNUAL:
        other, other_title = chance.choice(ANNUAL)
        noise = [
            f"Item {other} of this report has more.",
            f"Item {other}. {other_title}” has more.",
            f"See Item {other}. {other_title}.",
            f"Item {item}. {title} (continued)",
            f"Item {item}",
        ]
        blocks += [
            style.format(item, title),
            f"Body of {item}.",
            PROSE,
            chance.choice(noise),
            PROSE,
            f"End of {item}.",
        ]
    found = sections(*blocks)
    assert [(section.item, section.title) for section, _ in found] == ANNUAL
    for section, text in found:
        assert f"Body of {section.item}." in text
        assert text.endswith(f"End of {section.item}.")


def test_a_quarterly_report_keeps_its_parts_apart_even_without_part_headings():
    titles = [
        "1. Financial Statements",
        "2. Management's Discussion",
        "1. Legal Proceedings",
        "2. Unregistered Sales",
    ]
    found = sections(*(block for title in titles for block in (f"Item {title}", PROSE)))
    assert [(section.part, section.item) for section, _ in found] == [
        ("I", "1"),
        ("I", "2"),
        ("II", "1"),
        ("II", "2"),
    ]


def test_an_8k_may_give_its_items_in_any_order():
    found = sections(
        "Item 8.01 Other Events", "A.", "Item 2.02 Results of Operations", "B.", "SIGNATURES", "C."
    )
    assert [text for _, text in found] == [
        "Item 8.01 Other Events\nA.",
        "Item 2.02 Results of Operations\nB.",
    ]


def test_wrapped_text_has_references_at_line_starts_and_headings_at_line_ends():
    lines = ["Item 1. Business", PROSE + "as we say in", "Item 2. Properties", PROSE + "Item 2. Properties"]
    found = sections(*lines, "A mill.", name="filing.txt")
    assert found[1][1] == "Item 2. Properties\nA mill."


@pytest.mark.parametrize(
    ("style", "name"),
    [
        ("&#8203;Item &#8203;{}.&#8203; {}", "filing.htm"),
        ("Item {}.</p><p>&#8203;</p><p>{}", "filing.htm"),
        ("Item No. {}) {}", "filing.htm"),
        ("item {} • {}", "filing.htm"),
        ("Item {0}, 9</p><p>ITEM {0}. {1}", "filing.htm"),
        ("## **Item {}. {}**", "filing.md"),
    ],
)
def test_other_filers_styles(style, name):
    found = sections(*(block for entry in ANNUAL for block in (style.format(*entry), PROSE)), name=name)
    assert [(section.item, section.title, section.also) for section, _ in found] == [(*e, ()) for e in ANNUAL]


@pytest.mark.parametrize(
    ("heading", "reference"),
    [
        ("Item 1A. Risk Factors", "Item 1A. Risk Factors describes these."),
        ("Item 1A. Risk Factors", "Sales fell. See\nItem 1A. Risk Factors"),
        ("Item 1A. Risk Factors", "Read the section that is called\nItem 1A. Risk Factors"),
        ("ITEM 1A. RISK FACTORS", "Item 1A. Risk Factors"),
    ],
)
def test_an_earlier_reference_does_not_take_the_headings_place(heading, reference):
    lines = ["ITEM 1. BUSINESS", PROSE, reference, PROSE, heading, "Risks.", PROSE, "ITEM 2. PROPERTIES"]
    assert sections(*lines, name="filing.txt")[1][1].startswith(f"{heading}\nRisks.")


def test_short_items_that_point_to_a_page_are_not_a_table_of_contents():
    short = [block for item, title in ANNUAL[2:] for block in (f"Item {item}. {title}", "See page 45")]
    found = sections("Item 1. Business", PROSE, "Item 1A. Risk Factors", PROSE, *short)
    assert [(section.item, section.title) for section, _ in found] == ANNUAL


def test_a_heading_may_name_several_items():
    headings = ["Item 1 and Item 2. Business", "Item 3. Legal Proceedings", "Items 10-13. Directors"]
    found = sections(*(block for heading in headings for block in (heading, PROSE)))
    assert [section.also for section, _ in found] == [("2",), (), ("11", "12", "13")]
    assert sections("Items 2.02 and 7.01. Results of Operations", "A.")[0][0].also == ("7.01",)


def test_the_lettered_parts_of_a_20f_item_stay_in_it():
    headings = ["3. Key Information", "3.D. Risk Factors", "4. Information on the Company", "4.A. History"]
    found = sections(
        *(block for h in [*headings, "4A. Unresolved Comments"] for block in (f"Item {h}", PROSE))
    )
    assert [section.item for section, _ in found] == ["3", "4", "4A"]


def test_a_listed_item_with_no_heading_is_reported():
    contents = [f"Item {item}. {title} 12" for item, title in ANNUAL]
    body = [f"Item {item}. {title}\n{PROSE}" for item, title in ANNUAL if item != "7"]
    outline = find_outline(extract("\n".join([*contents, PROSE, *body]).encode(), "filing.txt"))
    assert [row.item for row in outline.unfound] == ["7"]


def test_an_agenda_is_not_a_filing():
    assert sections("Item 1. Welcome", PROSE, "Item 2. Lunch", PROSE) == []


@pytest.mark.anyio
async def test_real_filings(client, shared):
    await client.evidence.add("X", shared / "filings/KO", shared / "filings/OLD")
    snapshot = await client.evidence.snapshot("X")
    annual = (await snapshot.document("10-K/2025-02-20.htm")).sections
    expected = "1 1A 1B 1C 2 3 4 5 6 7 7A 8 9 9A 9B 9C 10 11 12 13 14 15 16"
    assert " ".join(item.item for item in annual) == expected
    assert annual["Risk Factors"] is annual["item 1a"] is annual[1]
    assert annual["MD&A"].characters > 100_000

    quarterly = (await snapshot.document("10-Q/2025-07-24.htm")).sections
    assert quarterly["Part II, Item 1"].title == "Legal Proceedings"
    with pytest.raises(InputError, match=r"Part I, Item 1.*Part II, Item 1"):
        quarterly["1"]
    with pytest.raises(NotFoundError, match="Risk Factors"):
        quarterly["Risky factors"]

    assert [item.item for item in (await snapshot.document("8-K/buckle.htm")).sections] == ["2.02", "9.01"]
    foreign = (await snapshot.document("20-F/loncor-2016.htm")).sections
    assert (len(foreign), foreign["16A"].part) == (27, "II")
    assert "follow the last Item" in repr(foreign)
    assert (
        "Total assets"
        in (await snapshot.document("8-K/buckle-exhibit-99.htm")).sections["balance sheet"].text
    )
