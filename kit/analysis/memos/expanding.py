"""Putting full locators in place of short ones, each narrowed to the words or the figure that it cites."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.written import quantities_in, read_number
from kit.analysis.memos import rounding
from kit.analysis.memos.memo import MAX_MEMO, Memo
from kit.analysis.memos.numbers import printing
from kit.analysis.memos.quotes import FEWEST_WORDS
from kit.analysis.memos.sources import Sources
from kit.analysis.memos.support import CitedPlace, described
from kit.analysis.quoting import matching
from kit.analysis.quoting.locator import fragment, one_line
from kit.analysis.quoting.short import SCHEME, SHORT_LOCATOR, ShortLocator
from kit.analysis.stems import STOP_WORDS, terms
from kit.display import shortened
from kit.errors import InputError, KitError

CHOICES_SHOWN = 6
CHOICE_LENGTH = 120
# A place that is only so much longer than its link's text is exact already.
EXACT_MARGIN = 40
NEARBY = 300
_CLAIM_END = re.compile(r"\n|(?<=[a-z)]{2}[.!?]) ")
_TARGET = re.compile(r"\]\((?:<[^>]*>|[^)]*)\)")
_USE = re.compile(
    rf"(?P<opening>\[(?P<text>(?:[^\[\]\\]|\\.)*+)\]\(\s*<?)?(?P<short>{SHORT_LOCATOR.pattern})", re.DOTALL
)


class Expanded(NamedTuple):
    text: str
    faults: dict[tuple[str, str], KitError]
    """For each short locator that is still there, with its link's text: why."""


async def expand(text: str, sources: Sources) -> Expanded:
    """A locator names the version in use, if that has the file."""
    files: dict[tuple[str, str], FileFigures | KitError] = {}
    for found in SHORT_LOCATOR.finditer(text) if SCHEME in text else ():
        short = ShortLocator.parse(found[0])
        if (key := (short.ticker, short.sha256)) not in files:
            try:
                document = await sources.with_hash(*key)
                files[key] = FileFigures(document)
            except KitError as error:
                files[key] = error
    return await asyncio.to_thread(_rewritten, text, files) if files else Expanded(text, {})


async def expand_or_refuse(text: str, sources: Sources) -> str:
    """For a text that is about to be saved, and so may keep no short locator."""
    if len(text) > MAX_MEMO:
        return text
    expanded, faults = await expand(text, sources)
    for (short, _), error in faults.items():
        raise InputError(f"Nothing was saved, because {short} cannot be expanded. {error}")
    return expanded


def _rewritten(text: str, files: Mapping[tuple[str, str], FileFigures | KitError]) -> Expanded:
    faults: dict[tuple[str, str], KitError] = {}

    def full(use: re.Match[str]) -> str:
        short = ShortLocator.parse(use["short"])
        links = Memo(f"[{use['text']}]({use['short']})").links if use["opening"] else []
        quote = links[0].quote if links else ""
        try:
            if isinstance(file := files[short.ticker, short.sha256], KitError):
                raise file
            return (use["opening"] or "") + _narrowed(file, short, quote, _words_before(use))
        except KitError as error:
            faults[use["short"], quote] = error
            return use[0]

    return Expanded(_USE.sub(full, text), faults)


def _words_before(use: re.Match[str]) -> set[str]:
    """Those that lead up to a link in its sentence, or in its row."""
    before = use.string[max(0, use.start() - NEARBY) : use.start()]
    return set(terms(_TARGET.sub("", _CLAIM_END.split(before)[-1]))) - STOP_WORDS


def _narrowed(file: FileFigures, short: ShortLocator, quote: str, words: set[str]) -> str:
    """What is not found there keeps the whole place, so that its check can show what the source says."""
    document = file.document
    start, stop = document.content.span(short.anchor) if short.anchor else (0, len(document.text))
    whole = document.locator + fragment(short.anchor or document.content.anchor(start, stop))
    if not short.printed and (not quote or stop - start <= len(quote) + EXACT_MARGIN):
        return whole
    number = read_number(short.printed or quote)
    places = printing(file, start, stop, number) if number else []
    if number and not places:
        places = printing(file, start, stop, replace(number, text=f"{number.digits:,f}"))
    if not (places or short.printed):
        places = _quoted(file, quote, start, stop)
    if not places and number and rounding.PRINTED_DIGITS.search(number.text):
        remedy = f"To round a figure, add its printed digits, as in {replace(short, printed='1,234')}."
        raise InputError(f"No figure is printed as {short.printed or quote} there. {remedy}")
    places = _best_fitting(places, words)
    if len({_meaning(place) for place in places}) > 1:
        raise InputError(
            f"{short.printed or quote} is ambiguous: it is there more than once. Use {_choices(places)}"
        )
    return document.locate(*places[0].whole_span) if places else whole


def _quoted(file: FileFigures, quote: str, start: int, stop: int) -> list[CitedPlace]:
    """A few words with a number in them could stand anywhere by chance, so each place counts."""
    most = CHOICES_SHOWN if len(quote.split()) < FEWEST_WORDS and quantities_in(quote) else 1
    for reading in matching.readings(quote):
        faithful = (o for o in matching.occurrences(file.document, reading, start, stop) if not o.fault)
        if places := [CitedPlace(file, found.start, found.end) for found in islice(faithful, most)]:
            return places
    return []


def _best_fitting(places: list[CitedPlace], words: set[str]) -> list[CitedPlace]:
    """Those whose own row or sentence has all of the memo's words that any of them has."""
    shared = [words.intersection(terms(place.statement)) for place in places] if places[1:] else []
    best = [place for place, own in zip(places, shared, strict=False) if own == set().union(*shared)]
    return best or places


def _meaning(place: CitedPlace) -> object:
    """Repeats of one figure are alike. Numbers with no period may be of anything."""
    figure = place.figure
    if figure and figure.period_end:
        members = tuple(getattr(figure, "dimensions", {}).values())
        return figure.value, figure.period_start, figure.period_end, members
    return place.start


def _choices(places: Sequence[CitedPlace]) -> str:
    def choice(place: CitedPlace) -> str:
        is_named = place.figure and place.figure.period_end
        words = described(place) if is_named else one_line(place.statement)
        return f"{place.document.locate(*place.whole_span)} ({shortened(words, CHOICE_LENGTH)})"

    distinct = {_meaning(place): place for place in reversed(places)}
    return "; ".join(map(choice, sorted(distinct.values(), key=lambda p: p.start)[:CHOICES_SHOWN]))
