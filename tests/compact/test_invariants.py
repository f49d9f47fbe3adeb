"""What must hold for any output, whichever reducer takes it."""

import re
import warnings
from random import Random

import pytest

from kit.compact.engine import KINDS, compact
from kit.compact.saved import read_back
from kit.compact.tokens import estimate_tokens
from tests.compact.samples import SAMPLES

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from bpe_openai import get_encoding

    O200K = get_encoding("o200k_base")

FOOTER = re.compile(r"\n\[hypa: (\d+)→(\d+) tok, -(\d+)%, reducer=[\w-]+\]\Z")
OUR_NOTES = re.compile(r"\[(?:…|×|full:|hypa:|\d+ (?:of|lines|matches|failures|commits))[^\]]*\]")
NUMBER = re.compile(r"-?\d(?:[\d.]|,(?=\d)|e\d)*")
SEEDS = range(5)


def tokens(text):
    return len(O200K.encode(text))


def assert_nothing_is_altered(text, result):
    shown = OUR_NOTES.sub(" ", result.text)
    assert set(NUMBER.findall(shown)) <= set(NUMBER.findall(text))
    assert set(re.findall(r'evidence:[^\s"]*', shown)) <= set(re.findall(r'evidence:[^\s"]*', text))


@pytest.mark.parametrize("name", SAMPLES)
def test_failures_changes_and_locators_are_kept_and_the_rest_can_be_read_back(name):
    for seed in SEEDS:
        text, wanted = SAMPLES[name](Random(seed))
        result = compact(text)
        assert result.reducer == name or name == "one line"
        assert [part for part in wanted if part not in result.text] == []
        assert tokens(result.text) < tokens(text)
        assert_nothing_is_altered(text, result)
        assert FOOTER.search(result.text).group(1, 2) == (str(result.tokens_before), str(result.tokens_after))
        assert result.handle in result.text and read_back(result.handle) == text
        assert compact(text) == result


@pytest.mark.parametrize("name", SAMPLES)
def test_max_tokens_is_honoured_in_real_tokens_with_the_footer(name):
    random = Random(name)
    for limit in (25, 40, 70, *(random.randrange(80, 400) for _ in range(4)), 900, 3000):
        text, _ = SAMPLES[name](random)
        result = compact(text, max_tokens=limit)
        assert tokens(result.text) <= limit
        assert_nothing_is_altered(text, result)
        assert result.handle in result.text
        assert (f"[{result.omitted_failures} failures" in result.text) == bool(result.omitted_failures)
        if limit == 25:
            assert result.omitted_failures


@pytest.mark.parametrize("name", ["log", "table", "prose", "generic", "pip", "git-diff"])
def test_every_gap_is_marked_and_its_line_numbers_are_right(name):
    for seed, limit in zip(SEEDS, (None, None, 300, 800, 2500), strict=True):
        text, _ = SAMPLES[name](Random(seed))
        lines = text.splitlines()
        places = {0}  # Where in the original the next line shown may stand.
        for shown in compact(text, max_tokens=limit).text.splitlines()[:-2]:
            if gap := re.fullmatch(r"\[… lines (\d+)-(\d+)\]", shown):
                places = {int(gap[2])} if int(gap[1]) - 1 in places else set()
            elif shown == "…":
                places = {place + step for place in places for step in range(1, 13)}
            elif not re.fullmatch(r"\[\d+ lines\]", shown):
                start = re.split(r" \[[…×]", shown)[0]
                places = {n + 1 for n in places if n < len(lines) and lines[n].startswith(start)}
            assert places, shown
        assert len(lines) in places


def test_any_mixture_of_scraps_is_safe_under_any_kind():
    random = Random(1)
    scraps = [line for sample in SAMPLES.values() for line in sample(random)[0][:3000].split("\n")[:25]]
    scraps += [
        "",
        " ",
        "\r",
        "a\rb",
        "\x1b[31m",
        "\udcff",
        "İ 漢字 🎉",
        "[" * 300,
        "commit 1234567",
        "--- a",
        "E",
    ] * 8
    for _ in range(250):
        text = random.choice(["\n", "\r\n", " "]).join(random.choices(scraps, k=random.choice([0, 1, 9, 80])))
        limit = random.choice([None, None, 30, 200])
        result = compact(text, kind=random.choice([None, *KINDS]), max_tokens=limit)
        assert result.tokens_after <= min(result.tokens_before, limit or result.tokens_before)
        assert len(result.text) <= len(text)
        assert (read_back(result.handle) if result.handle else result.text) == text


def test_estimates_are_near_o200k(shared):
    texts = [sample(Random(0))[0] for sample in SAMPLES.values()]
    texts += [path.read_text("utf-8")[:50_000] for path in sorted((shared / "specs").glob("*.md"))]
    assert sum(map(estimate_tokens, texts)) == pytest.approx(sum(map(tokens, texts)), rel=0.08)
    for text in texts:
        assert estimate_tokens(text) == pytest.approx(tokens(text), rel=0.2)
