"""What the research tools cost an agent, in o200k tokens. Each memo is made from the replies alone."""

import asyncio
import re

import kit
from kit.analysis.quoting.locator import markdown_link
from tests.benchmarks.timing import require_filings, scratch_home
from tests.research.test_reading import pages, tokens
from tests.research.test_tools import LINK, RESEARCH

SEVEN = ["AAPL", "AMZN", "BA", "KO", "META", "NVDA", "TSLA"]
PASSAGE = re.compile(r"^<(ev:\S+)>.*\n(.+)", re.MULTILINE)


def one_figure(sentence):
    return lambda text: sentence.format(*LINK.findall(text))


def ranking(text):
    rows = [(line.split()[0], LINK.search(line)[0]) for line in text.splitlines()]
    rows.sort(key=lambda row: -float(re.search(r"-?[\d.]+", row[1])[0]))
    return "| Company | Operating margin |\n|---|---|\n" + "\n".join(f"| {a} | {b} |" for a, b in rows)


def segments(text):
    rows = (line.split(": ", 1) for line in text.splitlines()[1:])
    return "| Segment | Revenue, FY2024 |\n|---|---|\n" + "\n".join(f"| {a} | {b} |" for a, b in rows)


def quotes(text):
    return "\n".join(f"- {markdown_link(words, place)}" for place, words in PASSAGE.findall(text))


def mentions(text):
    counts = re.findall(r"^([A-Z]+): (.*)", text, re.MULTILINE)
    totals = ((ticker, sum(map(int, re.findall(r"(\d+) \(", years)))) for ticker, years in counts)
    return (
        "\n".join(f"- {ticker}: [{hits}](estimate:) mentions." for ticker, hits in totals)
        + f"\n{quotes(text)}"
    )


# Each has the tokens that the same question took with the tools of version 0.1.0.
QUESTIONS = [
    (
        "NVDA's trailing revenue",
        2424,
        ("kit_figures", {"tickers": ["NVDA"], "metrics": ["revenue"], "periods": ["TTM"]}),
        one_figure("NVIDIA's trailing revenue was {}."),
    ),
    (
        "AAPL's fiscal Q4 2024 revenue",
        2228,
        ("kit_figures", {"tickers": ["AAPL"], "metrics": ["revenue"], "periods": ["Q4 FY2024"]}),
        one_figure("Apple's revenue in Q4 FY2024 was {}."),
    ),
    (
        "TSLA's free cash flow and its growth",
        2560,
        ("kit_figures", {"tickers": ["TSLA"], "metrics": ["free_cash_flow"], "change": True}),
        one_figure("Tesla's free cash flow was {} in 2024, a change of {}."),
    ),
    (
        "Rank seven companies by operating margin",
        6658,
        ("kit_figures", {"tickers": SEVEN, "metrics": ["operating_margin"]}),
        ranking,
    ),
    (
        "KO's revenue by segment",
        9247,
        ("kit_figures", {"tickers": ["KO"], "metrics": ["revenue"], "by": "segment"}),
        segments,
    ),
    (
        "What NVDA added to its risk factors",
        10_774,
        ("kit_diff", {"ticker": "NVDA", "section": "1A", "kind": "added", "max_tokens": 9000}),
        quotes,
    ),
    (
        "Which of seven companies mention tariffs",
        17_852,
        ("kit_screen", {"query": "tariff*", "tickers": SEVEN}),
        mentions,
    ),
]


async def answer_all(client):
    spent = 0
    for question, before, asked, write in QUESTIONS:
        replies = await pages(client, asked[0], **asked[1])
        memo = write("\n".join(reply["text"] for reply in replies))
        replies.append(verdict := await client.call("kit_verify", {"memo": memo}))
        spent += (used := sum(map(tokens, replies)))
        print(f"{question}: {len(replies)} calls, {used:,} tokens against {before:,}. {verdict['summary']}")
        assert verdict["ok"], verdict
    before = sum(question[1] for question in QUESTIONS)
    print(f"In all: {spent:,} tokens against {before:,}, or {spent / before:.0%}")


async def read_items(client, tickers):
    costs = []
    for ticker in tickers:
        snapshot = await client.evidence.snapshot(ticker)
        for file in snapshot:
            for item in (await snapshot.document(file)).sections:
                if item.item and (prose := tokens((item.target or item).text)) > 1000:
                    replies = await pages(
                        client, "kit_read", ticker=ticker, path=file.path, section=item.name
                    )
                    costs.append((sum(map(tokens, replies)), prose))
    ratios = [cost / prose for cost, prose in costs]
    whole = sum(cost for cost, _ in costs) / sum(prose for _, prose in costs)
    print(f"{len(costs)} long Items: {whole:.2f} of their text in all, {max(ratios):.2f} at most")


async def main():
    folders = sorted(require_filings().iterdir())
    with scratch_home():
        async with kit.connect() as client:
            for folder in folders:
                await client.evidence.add(folder.name, folder)
            tools = await client.tools()
            listed = [tools[name].model_dump(by_alias=True, exclude_none=True) for name in sorted(RESEARCH)]
            print(f"The list of research tools: {tokens(listed):,} tokens")
            await answer_all(client)
            await read_items(client, [folder.name for folder in folders])


if __name__ == "__main__":
    asyncio.run(main())
