import random

import pytest

from kit.documents import extract
from kit.documents.differences import find_differences, word_edits
from kit.documents.sentences import find_sentences
from kit.errors import InputError

WORDS = [f"{a}{b}{c}" for a in "bcdfgh" for b in "aeiou" for c in "lmnrst"]


def sentence(chance):
    return " ".join(chance.sample(WORDS, chance.randint(25, 30))).capitalize() + "."


def paginated(paragraphs, chance, year):
    """Pages break anywhere, also inside a sentence."""
    parts, page = [], 1
    for paragraph in paragraphs:
        words = paragraph.split(" ")
        if chance.random() < 0.4:
            furniture = (
                f"</p><p>{page}</p><hr><p>Table of Contents</p><p>Acme Corp. | {year} Form 10-K</p><p>"
            )
            words.insert(chance.choice([0, 12, 20]), furniture)
            page += 1
        parts.append(f"<p>{' '.join(words)}</p>")
    return find_sentences(extract("".join(parts).encode(), "filing.htm"))


@pytest.mark.parametrize("seed", range(25))
def test_only_real_changes_are_reported(seed):
    chance = random.Random(seed)
    kept = [f"{sentence(chance)} {sentence(chance)}" for _ in range(40)]
    gone, fresh, before = sentence(chance), sentence(chance), sentence(chance)
    after = before.replace(" ", " not ", 1)
    old, new = [*kept, gone, before], [*kept, fresh, after]
    chance.shuffle(new)
    found = find_differences(paginated(old, chance, 2024), paginated(new, chance, 2025))
    texts = {tuple(" ".join(s.text for s in side) for side in difference) for difference in found}
    assert texts == {(gone, ""), ("", fresh), (before, after)}


@pytest.mark.parametrize("seed", range(25))
def test_word_edits_hold_both_texts(seed):
    chance = random.Random(seed)
    old, new = (
        " ".join(chance.choices(["a", "the", "5%", "(1,200)", "risk"], k=chance.randint(0, 12))) for _ in "ab"
    )
    edits = list(word_edits(old, new))
    assert "".join(words for kind, words in edits if kind != "added").replace(" ", "") == old.replace(" ", "")
    assert "".join(words for kind, words in edits if kind != "removed") == new


def test_a_total_that_closes_every_page_is_not_a_running_footer():
    def pages(total):
        text = "\f".join(f"Segment {name} did well.\nTotal 1,000 {total}" for name in "abcdef")
        return find_sentences(extract(text.encode(), "report.txt"))

    assert len(find_differences(pages(250), pages(205))) == 6


@pytest.mark.anyio
async def test_the_demo_diff_is_cited_on_both_sides(demo):
    snapshot = await demo.evidence.snapshot("ACME")
    diff = await snapshot.diff(section="Risk Factors")
    assert diff.added[0].text == "New export controls restrict sales of our fastest accelerators."
    assert diff.removed[0].new is None
    assert "breach" not in str(diff)
    assert "Its capacity was <ins>not</ins> sufficient" in diff._repr_html_()
    assert "2025-02-20" in diff.reworded[0].old.locator
    assert "2026-02-19" in diff.reworded[0].new.locator
    verdict = await demo.verify(
        "\n\n".join(side.markdown for row in diff for side in (row.old, row.new) if side)
    )
    assert verdict.ok
    with pytest.raises(InputError, match="second file"):
        await snapshot.diff("data/shipments.csv")


def test_one_path_across_versions(command):
    first = command("changes", "ACME", "--server", "demo", "--json").json["from_version"]
    ran = command("diff", "ACME", "data/shipments.csv", "--from-version", first, "--server", "demo", "--json")
    reworded = [row for row in ran.json["changes"] if row["change"] == "reworded"]
    assert any("250" in row["old_text"] and "205" in row["new_text"] for row in reworded)


@pytest.mark.anyio
@pytest.mark.slow
async def test_nvidia_added_the_ai_diffusion_risk(client, shared):
    await client.evidence.add("NVDA", shared / "filings/NVDA/10-K")
    diff = await (await client.evidence.snapshot("NVDA")).diff(section="1A")
    assert sum("AI Diffusion" in row.text for row in diff.added) >= 8
    assert not any("Table of Contents" in row.text or row.text.isdigit() for row in diff)


def test_a_new_line_break_or_bullet_is_not_a_change():
    old, new = (
        find_sentences(extract(source.encode(), "filing.txt"))
        for source in (
            "We rely on third-party manu-\nfacturing.\n· One plant makes it all.",
            "We rely on third\ufffeparty manufacturing.\n\uf0b7 One plant makes it all.",
        )
    )
    assert find_differences(old, new) == []
