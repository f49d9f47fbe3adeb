import random

import pytest

from kit.documents import extract
from kit.documents.sections import find_sections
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
    assert "no Item headings" in repr((await snapshot.document("8-K/buckle-exhibit-99.htm")).sections)
