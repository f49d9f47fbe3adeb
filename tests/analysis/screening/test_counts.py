"""Hits against regular expressions that share no code with the screen."""

import random
import re
import unicodedata
from itertools import pairwise

import pytest

from kit.documents.sentences import find_sentences
from tests.analysis.retrieval.samples import snapshot_of

pytestmark = pytest.mark.anyio
WORD = r"[^\W_]"
AWKWARD = [
    *("AI", "R&D", "U.S.", "10-K", "COVID-19", "the", "Company's", "Company’s", "company", "third-party"),
    *(
        "non-GAAP",
        "401(k)",
        "export controls",
        "supply chain",
        "tariff*",
        "Nestle",
        "2024",
        "S&P 500",
        "e.g.",
    ),
    *("Table of Contents", "cyber*", "Moody's", "10%", "$1", "L.P.", "Inc.", "intellectual propert*"),
]


def plain(text):
    text = re.sub("[\u0300-\u036f\xad\u200b]", "", unicodedata.normalize("NFD", text))
    return re.sub("[‐‑‒–—−]", "-", re.sub("[‘’]", "'", text))


def pattern(wording):
    """The rule that docs/evidence.md gives."""
    tokens = re.findall(rf"{WORD}+\*?|\S", plain(wording))
    parts = [re.escape(token).replace(r"\*", f"{WORD}*") for token in tokens]
    gaps = [r"\s+" if a[0].isalnum() and b[0].isalnum() else r"\s*" for a, b in pairwise(tokens)]
    body = "".join(part + gap for part, gap in zip(parts, [*gaps, ""], strict=True))
    return re.compile(rf"(?<!{WORD}){body}(?!{WORD})", re.IGNORECASE)


@pytest.mark.slow
@pytest.mark.parametrize("ticker", ["AAPL", "NVDA", "OLD"])
async def test_real_filings(client, shared, ticker):
    await client.evidence.add(ticker, shared / "filings" / ticker)
    snapshot = await client.evidence.snapshot(ticker)
    for file in snapshot:
        text = plain((await snapshot.document(file)).text)
        for wording in AWKWARD:
            found = await client.evidence.screen(wording, path=file.path)
            # Only a phrase that a page's end interrupts is beyond a plain expression.
            over_a_page = (
                sum(not pattern(wording).search(plain(hit.text)) for hit in found) if " " in wording else 0
            )
            assert found.total - over_a_page == len(pattern(wording).findall(text)), (file.path, wording)
    hits = (await client.evidence.screen(" OR ".join(AWKWARD)))[::100]
    assert (await client.verify("\n\n".join(f"{hit.markdown}\n\n{hit.sentence_markdown}" for hit in hits))).ok


async def test_operators_on_random_prose(client, tmp_path):
    chance = random.Random(5)
    words = ["ab", "ab", "cd", "Ef", "abc", "gh,", "cd-ab", "xx", "(yy)", "zz's", "U.S."]
    lines = (" ".join(chance.choices(words, k=chance.randrange(1, 12))) for _ in range(300))
    snapshot = await snapshot_of(
        client, tmp_path, {"a.htm": "".join(f"<p>So {line} ends. So cd.</p>" for line in lines)}
    )
    sentences = [
        sentence.text.lower() for sentence in find_sentences((await snapshot.document("a.htm")).content)
    ]

    def near(a, b, most):
        gap = rf"(?:\W+\w+){{0,{most}}}?\W+"
        return rf"\b(?:{a}{gap}{b}|{b}{gap}{a})\b"

    def has(word, sentence):
        return bool(re.search(rf"\b{word}\b", sentence))

    expected = {
        "ab AND cd": lambda s: has("ab", s) and has("cd", s),
        "ab NOT cd": lambda s: 0 if has("cd", s) else len(re.findall(r"\bab\b", s)),
        "+ab +ef -xx": lambda s: has("ab", s) and has("ef", s) and not has("xx", s),
        "NOT xx AND (ab OR cd) AND ef": lambda s: has("(ab|cd)", s) and has("ef", s) and not has("xx", s),
        'ab OR "ab cd" OR ab* OR cd': lambda s: len(re.findall(r"\b(?:ab cd|ab\w*|cd)\b", s)),
        '"ab ab"': lambda s: len(re.findall(r"\bab ab\b", s)),
        '"ab cd"~2': lambda s: len(re.findall(near("ab", "cd", 2), s)),
        '"ab ab"~1': lambda s: len(re.findall(near("ab", "ab", 1), s)),
        '"ab ef" NEAR/3 xx': lambda s: len(re.findall(near("ab ef", "xx", 3), s)),
        "ab* NEAR/0 cd": lambda s: len(re.findall(near(r"ab\w*", "cd", 0), s)),
    }
    for query, in_sentence in expected.items():
        found = await client.evidence.screen(query)
        assert found.total == len(list(found)) == sum(map(in_sentence, sentences)) > 0, query


PAGES = "\f".join(
    f"Harbor Kettle Annual Report\n{body}\n{number}\n"
    for number, body in enumerate(
        [
            "AI-driven tools, said Mr. O’Neil, maintain the AI’s edge. Nestlé and Nestle\u0301 buy R & D.\n"
            "The U.S. follows 15 U.S.C. 78 on the Form 10–K. We are not subject to tariffs. Our manu-\n"
            "facturing is a long-\nterm bet on semi\xadconductors, and the Oﬃce for "
            "晶圓AI晶片 says that the supply\n"
            "chain of this company and of all its many partners is subject to export",
            "controls in China. The import",
            "Duties rose.",
        ],
        1,
    )
)


FOUND = {
    0: ["main", "supply-chain", "tariffs AND China"],
    1: [
        *(
            "ai's",
            "o'neil",
            "R&D",
            "U.S.",
            "10-K",
            "manufacturing",
            "manu*",
            "our manufacturing is",
            "tariffs",
        ),
        *("long-term", "semiconductors", "office", "晶片", "“supply chain”", '"supply ch"*'),
        *("export controls", "chain AND China"),
    ],
    2: ["nestle", "NESTLÉ"],
    3: ["ai", "Annual Report"],
}


async def test_awkward_words(client, tmp_path):
    await snapshot_of(client, tmp_path, {"a.txt": PAGES})
    for hits, queries in FOUND.items():
        for query in queries:
            found = await client.evidence.screen(query)
            assert found.total == len(found) == hits, query
            for hit in found:
                assert (await client.verify(f"{hit.markdown}\n\n{hit.sentence_markdown}")).ok, query
                assert hit.sentence[slice(*hit.span)] in hit.text


async def test_a_phrase_runs_over_markdown_emphasis(client, tmp_path):
    await snapshot_of(client, tmp_path, {"note.md": "It has a **single** _supplier_ of wafers."})
    (hit,) = await client.evidence.screen("single supplier of")
    assert (await client.verify(hit.markdown)).ok
