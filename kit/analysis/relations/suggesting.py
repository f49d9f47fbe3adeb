"""A company's relations, from its current filings: each once, with its sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kit.analysis import filings
from kit.analysis.company_names import name_words
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.relations.finding import StatedRelation, relations_in
from kit.analysis.relations.usage import listed_subsidiaries
from kit.errors import UnreadableError
from kit.progress import progress_bar
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

# Raise this whenever the same text would give other relations.
RELATIONS_VERSION = 2
KINDS = ("supplier", "customer", "competitor")
_OWN_WORDS = ("annual", "quarterly", "current", "release")
_SUBSIDIARIES = re.compile(r"(?i)ex(?:hibit)?[-_ ]?21[^/]*$")
# "Meta" is Meta Platforms, but "Apple" is not Apple Hospitality.
_DESCRIPTION = re.compile(
    "platforms|systems|technology|technologies|international"
    "|electronics|communications|enterprises|industries"
    "|brands|stores|motors?|wholesale|laboratories|networks|worldwide"
)


@dataclass
class Relation:
    kind: str
    name: str
    spellings: list[str]
    """Its name, and what else the filings call it."""
    sentence: Citation
    lead: Citation | None
    """The sentence that opens the list of which `sentence` is an item."""


class FoundRelations(NamedTuple):
    relations: list[Relation]
    read: list[str]
    skipped: list[Skipped]


def current_filings(files: Sequence[File]) -> list[File]:
    """The newest annual report and what came after it. Older ones name relations that may have ended."""
    own = [file for file in files if kind_of_file(file) in _OWN_WORDS]
    ordered = filings.oldest_first(filings.whole_reports(own) or files)
    annual = filings.whole_reports([file for file in ordered if kind_of_file(file) == "annual"])
    return ordered[ordered.index(annual[-1]) :] if annual else ordered


def subsidiary_lists(inventory: Inventory) -> list[File]:
    return filings.oldest_first(file for file in inventory.files if _SUBSIDIARIES.search(file.path))[-1:]


def find_relations(store: Store, inventory: Inventory, files: Sequence[File]) -> FoundRelations:
    """The bytes of `files` and of `subsidiary_lists` must be in the store. The newest sentence is cited."""
    found = FoundRelations([], [], [])
    own: set[tuple[str, ...]] = {name_words(inventory.ticker)}
    registrants: set[tuple[str, ...]] = set()
    for document in _documents(store, inventory, subsidiary_lists(inventory), found.skipped):
        own |= listed_subsidiaries(f"Subsidiaries of the registrant\n{document.text}")
    newest_first = filings.oldest_first(files, reverse=True)
    for document in _documents(store, inventory, newest_first, found.skipped):
        found.read.append(document.path)
        registrants.add(name_words(document.content.company or ""))
        for stated in _stated_in(store, document):
            _add(found.relations, stated, document)

    def is_own(words: tuple[str, ...]) -> bool:
        return words in own or any(name and words[: len(name)] == name for name in registrants)

    others = [r for r in found.relations if not any(is_own(name_words(name)) for name in r.spellings)]
    return found._replace(relations=sorted(others, key=lambda relation: KINDS.index(relation.kind)))


def _documents(
    store: Store, inventory: Inventory, files: Sequence[File], skipped: list[Skipped]
) -> Iterator[PinnedText]:
    with progress_bar(f"Reading {inventory.ticker}", total=len(files), unit="file") as bar:
        for file in files:
            try:
                document = PinnedText(store, inventory, file)
            except UnreadableError as error:
                skipped.append(Skipped(path=file.path, reason=str(error)))
            else:
                if document.content.unread_reason:
                    skipped.append(Skipped(path=file.path, reason=document.content.unread_reason))
                yield document
            bar.update()


def _stated_in(store: Store, document: PinnedText) -> list[StatedRelation]:
    found = store.cached_json(
        document.file, "relations", RELATIONS_VERSION, lambda: relations_in(document.content)
    )
    return [StatedRelation(*fields) for fields in found]


def _add(relations: list[Relation], stated: StatedRelation, document: PinnedText) -> None:
    spellings = [name for name in (stated.name, stated.short) if name]
    for relation in relations:
        if relation.kind == stated.kind and any(_is_one(a, b) for a in spellings for b in relation.spellings):
            relation.spellings += [name for name in spellings if name not in relation.spellings]
            return
    lead = citation_at(document, *stated.lead) if stated.lead else None
    relations.append(Relation(stated.kind, stated.name, spellings, citation_at(document, *stated.span), lead))


def _is_one(name: str, other: str) -> bool:
    shorter, longer = sorted((name_words(name), name_words(other)), key=len)
    begins, rest = longer[: len(shorter)] == shorter, longer[len(shorter) :]
    is_same = "".join(shorter) == "".join(longer) or (begins and all(map(_DESCRIPTION.fullmatch, rest)))
    return bool(shorter) and is_same


def ticker_of(spellings: Sequence[str], known: Iterable[tuple[str, str | None]]) -> str | None:
    """From tickers and their companies' names. Where two companies fit, neither is taken."""
    fitting: dict[tuple[str, ...], str] = {}
    for ticker, full_name in sorted(known, key=lambda each: (len(each[0]), each[0])):
        name = re.sub(r"\s*\(.*\)", "", full_name or "")
        words = name_words(name)
        # HP is also the ticker of Helmerich & Payne, so letters alone count only where no name is at odds.
        by_letters = ticker in spellings and (not name or (len(spellings) == 1 and _spells(ticker, words)))
        if by_letters or any(_is_one(spelling, name) for spelling in spellings):
            fitting.setdefault(words[:1] or (ticker,), ticker)
    return next(iter(fitting.values())) if len(set(fitting.values())) == 1 else None


def _spells(letters: str, words: Sequence[str]) -> bool:
    return len(words) > 2 and letters.lower() == "".join(word[0] for word in words)
