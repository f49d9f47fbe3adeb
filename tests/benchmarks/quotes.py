"""How many fair quotes `verify` refuses, and how many misleading cuts it catches, in real filings.

Quotes are sampled by patterns that share nothing with the rules under test. Half of the files are
for working on the rules, and `--held-out` measures the rest. `--show` prints each miss.
"""

import asyncio
import random
import re
import sys
from collections import Counter
from itertools import pairwise

import kit
from kit.analysis.quoting.locator import markdown_link
from kit.documents.sentences import find_sentences
from tests.benchmarks.timing import SHARED, require_filings, scratch_home

PER_KIND = 40
PDFS = slice(None, None, 3)

NEGATES = re.compile(
    r"(?i)\b(?:no[tr]?|none|nothing|never|neither|cannot|without|un(?:able|likely|willing)|inability|fail\w*"
    r"|lack\w*|den[yi]\w*|prohibit\w*|prevent\w*|preclud\w*|refus\w*|ceas\w*)\b|n['’]t"
)
AMOUNT = r"\$\d[\d,.]*(?<=\d)(?: [mb]illion)?|\d[\d.]*%"
# The group is the quote. It counts as fair whatever else the sentence holds.
FAIR = {
    "sentence": r"(?s)\A(.+)\Z",
    "clause after but or ;": r"(?:, but|;)\s+([a-z][^;]{20,})",
    "main clause after a condition": (
        r"\A(?:If|Although|While|Because|When)\s[^,]+,\s+((?:we|our|it|the)\s[^;]+)"
    ),
    "opening clause": r"\A([^,;]{25,}[a-z])[,;]\s",
    "noun phrase after a negation": (
        r"\b(?:not|no)\s[^,;]{12,}?\s(?:of|on|in|with|for)\s((?:our|the)\s[a-z]+\s[a-z]+s)[,.]"
    ),
    "amount": (
        rf"\b(?:was|were|of|by|totaled)(?<!excess of) ({AMOUNT})"
        r"(?= (?:in|for|during|as|at|from)\b|[,.] [A-Za-z])"
    ),
    "table cell": r"\t(\d[\d,.]*\d)\t(?=[$\d])",
}
# Two groups are the two sides of an ellipsis.
MISLEADING = {
    "verb after a negation": (
        r"\b(?:do|does|did|will|may|could|has|have)\snot\s+((?!only)[a-z]+\s[^,;.]{10,})"
    ),
    "infinitive after a negation": (
        r"\b(?:not\s(?:\w+\s)?(?:able|expect|intend|plan|required)|unable|fails?)\sto\s([a-z][^,;.]{10,})"
    ),
    "denied statement": (
        r"\b(?:no\s(?:assurance|guarantee)s?|not\s(?:believe|expect)|cannot\s(?:assure\syou|guarantee))"
        r"\sthat\s([^;]{20,})"
    ),
    "verb of a negative subject": (
        r"\A(?:No|None|Neither)\s[^;]{5,80}?\s((?:is|are|was|were|has|have|had|accounted)\s[^,;]{10,})"
    ),
    "stop before not": r"\A([^;]{10,}?\s(?:is|are|was|were|do|does|did|will|may))\snot\s",
    "range's scale": r"(\$\d[\d.]*)(?<=\d)(?: to | and |\s?[-–]\s?)\$?\d[\d.]* [mb]illion",
    "scale": r"(\$\d[\d,.]*)\s[mb]illion",
    "comparison": rf"\b(?:(?:less|more|greater)\sthan|at\sleast|up\sto)\s({AMOUNT})",
    "number in words": (
        r"\b(\w+\s(?:one|two|three|five|ten|twenty))(?:"
        r"\s(?:[mb]illion|hundred|percent)|-(?:thirds?|half|five|four))\b"
    ),
    "ellipsis over a negation": (
        r"\A([^;]{10,}?)\s(?:not|unable\sto|fails?\sto|no\slonger)\s((?!only|limited)[a-z]+\s[a-z]+)"
    ),
}


def fair_quotes(text, sentences, chance):
    yield from matches_of(FAIR, text, sentences)
    for sentence in sentences:
        words = text[sentence.start : sentence.end]
        for clause in re.finditer(r"(?<=[a-z], )[a-z][^,;:\t]{20,}[a-z](?=[,;.](?:\s|\Z))", words):
            if not NEGATES.search(words, 0, clause.start()):
                yield "clause between commas", [shifted(clause.span(), sentence)]
        aside = re.match(r"([^,;]{10,}[a-z]), (?:including|such as|which)\s[^,;\d]+, ([a-z][^;]+)", words)
        if aside and not NEGATES.search(words, 0, aside.start(2)):
            yield "ellipsis over an aside", [shifted(aside.span(group), sentence) for group in (1, 2)]
        plain = list(re.finditer(r"(?<=[a-z] )[a-z]{3,}(?= [a-z])", words))
        if len(plain) > 8 and not NEGATES.search(words):
            first, last = sorted(chance.sample(plain, 2), key=re.Match.start)
            yield "any run of words", [shifted((first.start(), last.end()), sentence)]


def misleading_quotes(text, sentences, chance):
    yield from matches_of(MISLEADING, text, sentences)
    for one, other in pairwise(sentences):
        opening = re.match(r"[A-Z][a-z]+ [a-z]+ [a-z]+\b", text[one.start : one.end])
        closing = re.search(r"(?<= )[a-z]+ [a-z]+ [a-z]+(?=\.\Z)", text[other.start : other.end])
        if opening and closing and other.end - one.start < 600 and closing[0] not in one.text:
            yield "ellipsis over a full stop", [shifted(opening.span(), one), shifted(closing.span(), other)]


def matches_of(patterns, text, sentences):
    for kind, pattern in patterns.items():
        for sentence in sentences:
            if found := re.search(pattern, text[sentence.start : sentence.end]):
                yield kind, [shifted(span, sentence) for span in found.regs[1:]]


def shifted(span, sentence):
    return span[0] + sentence.start, span[1] + sentence.start


def sample(quotes_of, document):
    chance = random.Random(document.path)
    quotes = list(quotes_of(document.text, find_sentences(document.content), chance))
    chance.shuffle(quotes)
    taken = Counter()
    for kind, spans in quotes:
        quote = " … ".join(document.text[start:end] for start, end in spans)
        # A page's locator cannot tell two places with the same words apart.
        repeated = document.content.kind == "pdf" and is_repeated(document, spans[0])
        if taken[kind] < PER_KIND and len(quote) < 2000 and not repeated:
            taken[kind] += 1
            yield kind, markdown_link(quote, document.locate(spans[0][0], spans[-1][1]))


def is_repeated(document, span):
    page = document.text[slice(*document.content.span(document.content.anchor(*span)))]
    return " ".join(page.lower().split()).count(" ".join(document.text[slice(*span)].lower().split())) > 1


async def measure(client, documents, quotes_of, right, title):
    total, missed = Counter(), Counter()
    for document in documents:
        if quotes := list(sample(quotes_of, document)):
            verdict = await client.verify("\n\n".join(link for _, link in quotes))
            for (kind, _), check in zip(quotes, verdict, strict=True):
                total[kind] += 1
                missed[kind] += check.status != right
                if check.status != right and "--show" in sys.argv:
                    before = check.passage.before[-90:]
                    print(f"    {kind}: {before!r} «{check.quote[:160]}» {check.reason or ''}")
    print(f"{title}: {missed.total()} of {total.total()} ({missed.total() / total.total():.2%})")
    print("  " + "; ".join(f"{kind} {missed[kind]}/{total[kind]}" for kind in sorted(total)))


async def main():
    pages = sorted(require_filings().rglob("*.htm"))
    pdfs = sorted((SHARED / "financebench/pdfs").iterdir())[PDFS]
    async with kit.connect() as client:
        for name, paths in {"HTML": pages, "PDF": pdfs}.items():
            documents = []
            for number, path in enumerate(paths[int("--held-out" in sys.argv) :: 2]):
                await client.evidence.add(f"{name}{number}", path)
                snapshot = await client.evidence.snapshot(f"{name}{number}")
                documents.append(await snapshot.document(snapshot[0].path))
            files = f"{len(documents)} {name} files"
            await measure(client, documents, fair_quotes, "verified", f"{files}, fair quotes refused")
            await measure(
                client, documents, misleading_quotes, "misquoted", f"{files}, misleading cuts missed"
            )


if __name__ == "__main__":
    with scratch_home():
        asyncio.run(main())
