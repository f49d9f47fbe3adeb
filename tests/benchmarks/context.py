"""How often the words around a figure are refused when true, and caught when wrong, in real filings.

Each tagged number in a filing's prose becomes a citation, and each figure of its statements goes into
sentences and tables. Errors are planted by patterns that share nothing with the rules under test.
Half of the filers are for working on the rules, and `--held-out` measures the rest. `--show` prints misses.
"""

import asyncio
import random
import re
import sys
from collections import Counter, defaultdict
from contextlib import nullcontext
from unittest.mock import patch

import kit
from kit.analysis.figures.places import FileFigures
from kit.analysis.memos.context.origin import Origin
from tests.benchmarks.timing import require_filings, scratch_home

WORKED_ON = {"AAPL": "Apple", "BA": "Boeing", "CRM": "Salesforce", "KO": "Coca-Cola", "NVDA": "NVIDIA"}
HELD_OUT = {"AMZN": "Amazon", "IBM": "IBM", "JNJ": "Johnson & Johnson", "META": "Meta", "TSLA": "Tesla"}
METRICS = {
    "revenue": ["revenue", "net sales", "total revenue"],
    "gross_profit": ["gross profit"],
    "research_and_development": ["R&D expense", "research and development spending"],
    "operating_income": ["operating income", "operating profit"],
    "income_tax": ["income tax expense"],
    "net_income": ["net income", "net earnings"],
    "operating_cash_flow": ["operating cash flow", "cash from operations"],
    "capex": ["capex", "capital expenditures"],
    "cash": ["cash and cash equivalents"],
    "inventory": ["inventory", "inventories"],
    "total_assets": ["total assets"],
    "current_liabilities": ["current liabilities"],
    "equity": ["shareholders' equity"],
}
STATEMENTS = [
    "{company}'s {metric} was {number} in fiscal {year}.",
    "In fiscal year {year}, {company} reported {metric} of {number}.",
    "{company} had {number} of {metric} in FY{year}.",
    "For FY{year}, {metric} at {company} came to {number}.",
    "| {company} | FY{year} |\n|---|---|\n| {metric} | {number} |",
    "FY{year}:\n\n| Company | {metric} |\n|---|---|\n| {company} | {number} |",
    "## {company}\n\n### FY{year}\n\n- {metric}: {number}",
]
OPPOSITES = {
    "increased": "decreased",
    "increase": "decrease",
    "higher": "lower",
    "gain": "loss",
    "gains": "losses",
}
OPPOSITES |= {b: a for a, b in OPPOSITES.items()}
NAMED_METRIC = re.compile(
    r"(?i)\b(?:(?:net |total )?(?:revenues?|sales)|(?:depreciation|amortization|interest|compensation"
    r"|advertising|income tax|lease) (?:expenses?|costs?)|goodwill|inventor(?:y|ies)|dividends"
    r"|unrecognized tax benefits|(?:net|operating|interest) income)\b(?= (?:was|were|of|totaled|for|in) )"
)
LINK = re.compile(r"(\[[^\]]*\]\([^)]*\))")


def escaped(text):
    return re.sub(r"([\\\[\]*_<>`|#])", r"\\\1", re.sub(r"\s", " ", text))


def sentences_of(document):
    """Each sentence with tagged numbers, as Markdown in which they are links, and those numbers."""
    figures, text = FileFigures(document), document.text
    by_span = defaultdict(list)
    for fact in figures._facts_within(0, len(text)):
        span = figures.around(*fact.span)
        if "\t" not in text[slice(*span)] and text[fact.start].isdigit():
            by_span[span].append(fact)
    for (start, end), facts in by_span.items():
        parts = []
        for fact in facts:
            if fact.start >= start:
                parts += [escaped(text[start : fact.start]), f"[{text[slice(*fact.span)]}]({fact.locator})"]
                start = fact.span[1]
        yield "".join([*parts, escaped(text[start:end])]), facts


def changed(markdown, pattern, replacement, count=1):
    """With the first match outside a link replaced, or None."""
    parts = LINK.split(markdown)
    for at in range(0, len(parts), 2):
        new = re.sub(pattern, replacement, parts[at], count=count)
        if new != parts[at]:
            return "".join([*parts[:at], new, *parts[at + 1 :]])
    return None


def planted(markdown, facts, name, other, pick):
    year = pick.choice(facts).period_end[:4]
    yield "year", changed(markdown, rf"\b{year}\b", str(int(year) + pick.choice([-3, -2, -1, 1])))
    yield (
        "company",
        changed(markdown, rf"\b(?:[Ww]e|[Tt]he Company|{name})\b", other)
        or changed(markdown, r"\b[Oo]ur\b", f"{other}'s"),
    )
    absent = [
        m
        for m in ("capital expenditures", "net income", "inventory", "revenue")
        if m[-6:] not in markdown.lower()
    ]
    yield "metric", changed(markdown, NAMED_METRIC, pick.choice(absent[:2] or absent))
    yield (
        "scale",
        re.sub(
            r"(?<=\)) ([mb])illion", lambda m: " billion" if m[1] == "m" else " million", markdown, count=1
        ),
    )
    yield "currency", markdown.replace("$[", "€[", 1)
    yield (
        "direction",
        changed(
            markdown, rf"\b({'|'.join(OPPOSITES)})\b(?=(?: of| by| to)? \$?$)", lambda m: OPPOSITES[m[1]]
        ),
    )


async def statement_cases(snapshot, name, other, pick):
    for metric, names in METRICS.items():
        try:
            series = [f for f in await snapshot.series(metric) if f.value and f.value > 0 and not f.formula]
        except kit.errors.NotFoundError:
            continue
        series.sort(key=lambda figure: figure.period_end)
        for before, figure in zip([None, *series], series, strict=False):
            year = int(figure.period_name[-4:])
            right = {"company": name, "metric": pick.choice(names), "year": year, "number": figure.markdown}
            wrong_metric = pick.choice(METRICS[pick.choice([m for m in METRICS if m != metric])])
            errors = {
                "year": {"year": year + pick.choice([-2, -1, 1])},
                "company": {"company": other},
                "metric": {"metric": wrong_metric},
                "scale": {"number": figure.markdown.replace(" million]", " billion]")},
                "currency": {"number": figure.markdown.replace("\\$", "€")},
            }
            template = pick.choice(STATEMENTS)
            yield "true", template.format(**right)
            for kind, error in errors.items():
                if right | error != right:
                    yield kind, template.format(**right | error)
            if before and before.value != figure.value and int(before.period_name[-4:]) == year - 1:
                size = abs(figure / before - 1).cite(".1%")
                verbs = pick.choice([("rose", "fell"), ("was up", "was down"), ("increased", "declined")])
                moved = pick.choice(
                    [size, f"to {figure.markdown} from {before.markdown}", f"{size} to {figure.markdown}"]
                )
                for kind, verb in zip(
                    ("true", "direction"), verbs[:: 1 if figure > before else -1], strict=True
                ):
                    yield kind, f"{name}'s {right['metric']} {verb} {moved} in FY{year}."


def row_cases(document, pick, count=60):
    """Any line of a statement, under its own label and under another line's."""
    figures, by_table = FileFigures(document), defaultdict(list)
    for fact in figures._facts_within(0, len(document.text)):
        if fact.cell and fact.cell._table.statement in ("income", "balance", "cash_flow") and fact.row_label:
            by_table[fact.cell._table.statement] += [fact] if fact.unit == "USD" and fact.value else []
    for facts in by_table.values():
        for fact in pick.sample(facts, min(len(facts), count // 3)):
            other = pick.choice(
                [f for f in facts if f.concept != fact.concept and f.row_label != fact.row_label]
            )
            template = pick.choice(["{} was {}.", "| Line | Amount |\n|---|---|\n| {} | {} |"])
            number = f"[{fact.printed:,}]({fact.locator})"
            if not re.search(r"\d", fact.row_label + other.row_label):
                yield "true", template.format(escaped(fact.row_label), number)
                yield "metric", template.format(escaped(other.row_label), number)


async def fails(client, cases):
    """For each case, the reason of a failed link or None. A heading parts the cases."""
    verdict = await client.verify("".join(f"# Case\n\n{case}\n\n" for case in cases))
    checks = iter(verdict)
    for case in cases:
        own = [next(checks) for _ in LINK.findall(case)]
        yield next(((check.status, check.reason) for check in own if check.status != "verified"), None)


async def measure(client, filings, filers, *, show=False, sample=1.0):
    """Cases and failures, by kind. "true, by tags alone" hides the source's own sentence from the rules."""
    totals, failed, pick = Counter(), Counter(), random.Random(17)
    for ticker in filers:
        await client.evidence.add(ticker, filings / ticker)
    for ticker, name in filers.items():
        snapshot, cases = await client.evidence.snapshot(ticker), defaultdict(list)
        others = [each for pair in filers.items() if pair[0] != ticker for each in pair]
        for file in snapshot.files:
            document = await snapshot.document(file.path)
            for kind, case in row_cases(document, random.Random(file.path)):
                cases[f"any row: {kind}"].append(case)
            for markdown, facts in sentences_of(document):
                if pick.random() < sample:
                    cases["prose: true"].append(markdown)
                    for kind, wrong in planted(markdown, facts, name, pick.choice(others), pick):
                        cases[f"prose: {kind}"] += [wrong] if wrong and wrong != markdown else []
        async for kind, case in statement_cases(snapshot, name, pick.choice(others), pick):
            cases[f"statements: {kind}"].append(case)
        cases["prose: true, reworded"] = [
            f"{case.removesuffix('.')}, it says." for case in cases["prose: true"]
        ]
        cases["prose: true, by tags alone"] = cases["prose: true"]
        for kind, own in cases.items():
            with patch.object(Origin, "sentence", None) if "tags alone" in kind else nullcontext():
                results = [result async for result in fails(client, own)]
            for case, result in zip(own, results, strict=True):
                totals[kind] += 1
                failed[kind] += bool(result)
                if show and bool(result) == ("true" in kind):
                    print(kind, repr(re.sub(r"\(<?(evidence|calc):[^)]*\)", "", case)), result, sep=" | ")
    return totals, failed


async def main():
    filings = require_filings()
    with scratch_home():
        async with kit.connect() as client:
            filers = HELD_OUT if "--held-out" in sys.argv else WORKED_ON
            totals, failed = await measure(client, filings, filers, show="--show" in sys.argv)
    for kind in sorted(totals):
        print(f"{kind:32} {failed[kind]:5} of {totals[kind]:5} fail  {failed[kind] / totals[kind]:7.1%}")


if __name__ == "__main__":
    asyncio.run(main())
