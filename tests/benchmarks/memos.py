"""Checking memos' numbers: people's derivations, the filings' own sentences, and the time that it takes."""

import asyncio
import json
import random
import re
import shutil
import sys
from collections import Counter
from decimal import Decimal
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import kit
from kit.analysis import fact_cache as cache
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.formula import Arithmetic
from kit.analysis.figures.places import FileFigures
from kit.analysis.quoting.locator import markdown_link
from kit.documents import extract
from kit.documents.sentences import find_sentences
from kit.errors import InputError
from tests.benchmarks.timing import SHARED, cpu_seconds, require_filings, scratch_home

NUMBER = re.compile(r"\d[\d,]*\.?\d*|\.\d+")
CELL = re.compile(r"[^\w]*(?:US|RMB|[A-Z]{1,2}\$)?[^\w]*(\d[\d,]*\.?\d*|\.\d+)[^\w]*")
FIGURES, FILINGS = 200, 10


def page_of(context):
    """A TAT-QA table as HTML under its paragraphs, and the bytes of each cell that is one number."""
    page, cells = "".join(f"<p>{escape(p['text'])}</p>" for p in context["paragraphs"]) + "<table>", {}
    for row in context["table"]["table"]:
        page += "<tr>"
        for cell in row:
            start = len((page := page + "<td>").encode())
            page += escape(cell)
            if number := CELL.fullmatch(cell):
                is_negative = bool(re.search("[-−(]", cell[: number.start(1)]))
                place = (f"#bytes={start}-{len(page.encode())}", is_negative, "%" in cell)
                cells.setdefault(Decimal(number[1].replace(",", "")), []).append(place)
            page += "</td>"
        page += "</tr>"
    return page + "</table>", cells


def derivation_of(question, cells, address):
    """A question's `calc:` target and written answer. None unless table cells give the labelled answer."""
    text = question["derivation"].replace("$", "").replace("[", "(").replace("]", ")")
    locators, constants = {}, []

    def label(found):
        value = Decimal(found[1].replace(",", ""))
        is_count = re.search(r"(?:\+[^/]*/ *[2-5]|/.*- *1|\* *100)$", text[: found.end()])
        if value not in cells or is_count:
            constants.append(value)
            return str(value) + ("/100" if found[2] else "")
        # Where two cells are equal, a second mention means the other.
        place, is_negative, _ = min(
            cells[value], key=lambda p: (p[2] != bool(found[2]), address + p[0] in locators)
        )
        name = locators.setdefault(address + place, f"c{len(locators)}")
        return f"(-{name})" if is_negative else name

    formula = re.sub(rf"({NUMBER.pattern})( ?%)?", label, text)
    answer, is_percent = Decimal(str(question["answer"])), question["scale"] == "percent"
    try:
        result = Arithmetic(text.replace(",", "").replace("%", "")).value({})
    except (InputError, KeyError):
        return None
    half = Decimal(5).scaleb(answer.as_tuple().exponent - 1)
    is_ratio = is_percent and abs(result * 100 - answer) <= half
    if not locators or not set(constants) <= {0, 1, 2, 3, 4, 5, 100}:
        return None
    if not is_ratio and abs(result - answer) > half:
        return None
    # The difference of two rates that are printed with no % is a number as printed.
    written = f"{answer:,f}" + ("%" if is_ratio or (is_percent and re.search(r"%|\* ?100", text)) else "")
    definitions = "".join(f";{name}={locator}" for locator, name in locators.items())
    return f"calc:{formula}{definitions}", written, result * (100 if is_ratio else 1)


def planted(written, exact, scale):
    """The answer with a wrong digit, a wrong sign and a wrong scale."""
    digits, unit = Decimal(written.rstrip("%").replace(",", "")), "%" * written.endswith("%")
    step = Decimal(1).scaleb(digits.as_tuple().exponent)
    yield "digit", f"{digits + step * (1 if digits >= exact else -1):,f}{unit}"
    if digits:
        yield "sign", f"{-digits:,f}{unit}"
        yield (
            "scale",
            f"{digits * 100:,f}%"
            if unit
            else f"{digits:,f} {'billion' if scale in ('thousand', 'million') else 'trillion'}",
        )
        yield "scale", f"{digits * 1000 + step * 7:,f}{unit}" if scale else f"{digits * 10:,f}{unit}"


async def tatqa(client, folder):
    """How many derivations there are, those that were refused, and the planted errors that passed."""
    contexts = json.loads((SHARED / "tatqa/dev.json").read_text(encoding="utf-8"))
    pages = [page_of(context) for context in contexts]
    for number, (page, _) in enumerate(pages):
        (folder / f"{number}.htm").write_text(page, encoding="utf-8")
    await client.evidence.add("TAT", *sorted(folder.glob("*.htm")))
    snapshot = await client.evidence.snapshot("TAT")
    right, wrong = [], []
    for number, (context, (_, cells)) in enumerate(zip(contexts, pages, strict=True)):
        address = (await snapshot.document(f"{number}.htm")).locator
        for question in context["questions"]:
            if question["answer_type"] == "arithmetic" and (found := derivation_of(question, cells, address)):
                target, written, exact = found
                right.append(f"It is [{written}](<{target}>).")
                wrong += [f"It is [{w}](<{target}>)." for _, w in planted(written, exact, question["scale"])]
    refused = [check for check in await client.verify("\n\n".join(right)) if check.status != "verified"]
    passed = [check for check in await client.verify("\n\n".join(wrong)) if check.status == "verified"]
    return (len(right), refused), (len(wrong), passed)


def figures_of(document):
    return FileFigures(document)


def own_sentences(document):
    """Each sentence of prose that has a tagged number, with every such number made a citation."""
    facts = list(figures_of(document)._facts_within(0, len(document.text)))
    for sentence in find_sentences(document.content):
        start, end = sentence.start, sentence.end
        own = [fact for fact in facts if start <= fact.span[0] < end]
        if (
            not own
            or "\t" in sentence.text
            or len(sentence.text.split()) < 6
            or "\n" in document.text[start:end]
        ):
            continue
        memo = ""
        for first, last in (fact.span for fact in own):
            if first >= start:
                memo += _plain(document.text[start:first])
                memo, start = (
                    memo + markdown_link(document.text[first:last], document.locate(first, last)),
                    last,
                )
        yield memo + _plain(document.text[start:end])


def _plain(text):
    return re.sub(r"[\\`*_\[\]<>|~#!&]", r"\\\g<0>", text)


async def false_alarms(client, document):
    """How many sentences there are, and what was raised against each that failed, by its line."""
    sentences = list(own_sentences(document))
    verdict = await client.verify("\n\n".join(sentences), strict=True)
    alarms = {
        check.where: (check.status, check.quote, check.reason)
        for check in verdict
        if check.status != "verified"
    }
    for number in (*verdict.unsupported, *verdict.uncited):
        alarms.setdefault(number.where, (number.standing, number.figure, number.sentence))
    return len(sentences), alarms


def memo_of(documents):
    """Rounded figures in sentences, a quarter of them rates of change."""
    chance, sentences = random.Random(1), []
    for document in documents:
        facts = [f for f in figures_of(document)._facts_within(0, len(document.text)) if f.unit == "USD"]
        facts = [fact for fact in facts if fact.value > 10**8]
        for number, fact in enumerate(chance.sample(facts, FIGURES // len(documents))):
            rounded = Figure.cite(fact, f"${fact.value / 10**9:.1f} billion")
            link = (
                rounded
                if number % 4
                else (fact / chance.choice([f for f in facts if f is not fact])).cite(".1%")
            )
            sentences.append(f"It was {link}.")
    return "\n\n".join(sentences)


async def cpu_ms(job):
    start = cpu_seconds()
    await job
    return (cpu_seconds() - start) * 1e3


async def speed(client, documents):
    memo, sources = memo_of(documents), [(document.source_bytes(), document.path) for document in documents]

    async def afresh():
        async with kit.connect() as other:
            assert (await other.verify(memo)).ok

    parse = min([await cpu_ms(asyncio.to_thread(lambda: [extract(*s) for s in sources])) for _ in range(3)])
    # Writing the memo read every fact, and `kit add` leaves only the texts.
    for folder in documents[0]._store.cache.glob("facts-*"):
        shutil.rmtree(folder)
    cache._load.cache_clear()
    first = await cpu_ms(client.verify(memo))
    warm, fresh = [
        min([await cpu_ms(job()) for _ in range(3)]) for job in (lambda: client.verify(memo), afresh)
    ]
    print(
        f"{FIGURES} figures in {len(documents)} filings, CPU: parse {parse:.0f} ms; verify {first:.0f} ms "
        f"the first time, then {warm:.0f} ms, and {fresh:.0f} ms from a new client"
    )


async def annual_reports(client, filings, pattern="*/10-K/202[45]*.htm"):
    documents = []
    for path in sorted(filings.glob(pattern)):
        await client.evidence.add(ticker := path.parts[-3], path)
        documents.append(await (await client.evidence.snapshot(ticker)).document(path.name))
    return documents


async def main(parts, verbose):
    filings = require_filings()
    async with kit.connect() as client:
        if "tatqa" in parts:
            with TemporaryDirectory() as folder:
                (derivations, refused), (errors, passed) = await tatqa(client, Path(folder))
            print(f"TAT-QA: {len(refused)} of {derivations} refused; {len(passed)} of {errors} errors passed")
            for check in (*refused, *passed) if verbose else ():
                print(
                    " ",
                    check.status,
                    check.quote,
                    check.reason,
                    *(i.description for i in check.inputs),
                    check.locator[-60:],
                )
        if "speed" in parts:
            documents = await annual_reports(client, filings, "*/10-K/202*.htm")
            await speed(client, [d for d in documents if d.ticker != "IBM"][:FILINGS])
        if "sentences" in parts:
            total, kinds = 0, Counter()
            for document in await annual_reports(client, filings, "*/10-[KQ]/202*.htm"):
                sentences, alarms = await false_alarms(client, document)
                total += sentences
                kinds.update(alarm[0] for alarm in alarms.values())
                for alarm in alarms.values() if verbose else ():
                    print(" ", document.ticker, *alarm)
            print(f"The filings' own sentences: {kinds.total()} of {total} fail {dict(kinds)}")


if __name__ == "__main__":
    with scratch_home():
        named = set(sys.argv[1:]) - {"-v"}
        asyncio.run(main(named or {"tatqa", "speed", "sentences"}, "-v" in sys.argv))
