"""Answering a question from some files of one company, or of several."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from kit.analysis.portfolio import CompanyFiles, skipped_in, skipped_ticker
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.retrieval import DEFAULT_LIMIT, DEFAULT_SHARE
from kit.analysis.retrieval import question as questions
from kit.analysis.retrieval.cache import index_of, prepare_indexes
from kit.analysis.retrieval.index import Index
from kit.analysis.retrieval.names import Name
from kit.analysis.retrieval.ranking import rank
from kit.analysis.retrieval.results import Passage, PassagePlace, Passages
from kit.analysis.section_filter import lacks_section, ranges_named, section_name
from kit.analysis.stems import terms
from kit.analysis.whereabouts import Whereabouts
from kit.errors import InputError, NotFoundError
from kit.progress import progress_bar
from kit.stopping import stop_if_turn_is_over
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

DOUBTS_SHOWN = 3


class _Scope(NamedTuple):
    """The passages of a section, each with its part that lies inside, and the files left in doubt."""

    spans: dict[int, tuple[int, int]]
    doubts: dict[str, str]


def prepare(store: Store, files: Sequence[File]) -> tuple[Index, dict[str, str]]:
    """The index of the files that are in the store, and why each of the others is not. This may be slow."""
    absent = store.blobs.absent(files)
    index = index_of(store, [file for file in files if file.path not in absent])
    return index, absent


def check_question(question: str, limit: int | None, section: str | None = None) -> None:
    section_name(section)
    if not isinstance(question, str):
        raise InputError(f"The question is a {type(question).__name__}. Give it as text.")
    if limit is not None and (not hasattr(limit, "__index__") or limit < 1):
        raise InputError(f"limit is {limit!r}. Give a whole number, 1 or more.")


def answer(
    store: Store,
    inventory: Inventory,
    index: Index,
    question: str,
    limit: int | None,
    absent: dict[str, str],
    section: str | None = None,
    other_names: Sequence[Name] = (),
) -> Passages:
    """One company's passages. `other_names` count for nothing in the question, as its own do."""
    check_question(question, limit, section)
    limit = int(limit or DEFAULT_LIMIT)
    names = sorted({*index.names, *other_names}, key=lambda name: (-len(name), name)) if other_names else None
    asked = questions.read(question, names or index.names, inventory.ticker, index.last_year)
    marker = partial(questions.matched_words, asked)
    scope = None if section is None else _scope(store, inventory, index, str(section))
    ranked = rank(index, asked, limit + 1, scope and scope.spans)
    passages = []
    for score, number in ranked[:limit]:
        span = index.spans[number]
        start, end = scope.spans[number] if scope else span[:2]
        file = inventory.by_path[index.paths[index.file_of[number]]]
        text = store.texts.get(file).text[start:end]
        if len(text) < span.end - span.start and not marker(text):
            continue  # What matched lies outside the section.
        cite = partial(_citation, store, inventory, file, start, end)
        place = partial(_place, store, inventory, file, start)
        passages.append(
            Passage(inventory.ticker, file.path, span.page, score, span.statement, text, cite, place, marker)
        )
    remarks = []
    if asked.shortened:
        remarks.append("The question is very long, so only part of it was used.")
    if not asked.concepts:
        remarks.append("The question has no words to look for.")
    unread = {**(scope.doubts if scope else {}), **index.skipped, **absent}
    return Passages(
        passages,
        question,
        {inventory.ticker: inventory.version},
        skipped=[Skipped(path=path, reason=unread[path]) for path in sorted(unread)],
        truncated=len(ranked) > limit,
        remarks=remarks,
    )


def retrieve_files(
    store: Store,
    companies: Sequence[CompanyFiles],
    question: str,
    limit: int | None = None,
    *,
    section: str | None = None,
    failed: Iterable[Skipped] = (),
    remarks: Iterable[str] = (),
) -> Passages:
    """Each company's best passage, then each one's second, and so on up to `limit` in all.

    `failed` names the tickers that could not be had.
    """
    check_question(question, limit, section)
    limit = int(limit or max(DEFAULT_LIMIT, DEFAULT_SHARE * len(companies)))
    skipped, prepared = list(failed), []
    alone = len(companies) == 1 and not skipped
    prepare_indexes(store, [company.files for company in companies])
    with progress_bar("Indexing", total=len(companies), unit="ticker") as bar:
        for company in companies:
            stop_if_turn_is_over()
            prepared.append(prepare(store, company.files))
            bar.update()
    # In "Who makes NVIDIA's and AMD's wafers?", the name of one is no subject in the other's files.
    names = [name for index, _ in prepared for name in index.names]
    names += [tuple(terms(c.inventory.ticker)) for c in companies if _is_named(c.inventory.ticker, question)]
    answers: dict[str, Passages] = {}
    for (inventory, _, unjudged), (index, absent) in zip(companies, prepared, strict=True):
        try:
            found = answer(store, inventory, index, question, limit, absent, section, () if alone else names)
        except NotFoundError as error:
            if alone:
                raise
            skipped.append(skipped_ticker(inventory.ticker, error))
            continue
        answers[inventory.ticker], unread = found, [*found.skipped, *unjudged]
        skipped += unread if alone else [skipped_in(inventory.ticker, f.path, f.reason) for f in unread]
    if not answers:
        raise NotFoundError("\n".join(f"{entry.path}: {entry.reason}" for entry in skipped))
    dealt = [passage for passage in chain(*zip_longest(*answers.values())) if passage is not None]
    own = dict.fromkeys(remark for found in answers.values() for remark in found.remarks)
    return Passages(
        dealt[:limit],
        question,
        {ticker: version for found in answers.values() for ticker, version in found.versions.items()},
        skipped=skipped,
        truncated=len(dealt) > limit or any(found.truncated for found in answers.values()),
        remarks=[*own, *([] if alone else _without_a_share(answers, limit)), *remarks],
    )


def _is_named(ticker: str, question: str) -> bool:
    """In capitals, since a ticker such as COST is also a word."""
    return (
        not question.isupper() and ticker in re.findall(r"\w+(?:[.-]\w+)*", question) and bool(terms(ticker))
    )


def _without_a_share(answers: dict[str, Passages], limit: int) -> list[str]:
    remarks = []
    if empty := [ticker for ticker, found in answers.items() if not found]:
        remarks.append(f"No passage matches in {', '.join(empty)}.")
    if crowded_out := [ticker for ticker, found in answers.items() if found][limit:]:
        remarks.append(f"A limit of {limit} leaves no room for {', '.join(crowded_out)}. Raise it.")
    return remarks


def _scope(store: Store, inventory: Inventory, index: Index, section: str) -> _Scope:
    scope = _Scope({}, {})
    for number, path in enumerate(index.paths):
        ranges, doubt = ranges_named(store, inventory.by_path[path], section)
        if doubt:
            scope.doubts[path] = doubt
        for passage in range(bisect_left(index.file_of, number), bisect_right(index.file_of, number)):
            span = index.spans[passage]
            if inside := [
                (max(a, span.start), min(b, span.end)) for a, b in ranges if a < span.end and span.start < b
            ]:
                scope.spans[passage] = inside[0][0], max(end for _, end in inside)
    if not scope.spans:
        doubts = "".join(f" {path}: {doubt}" for path, doubt in list(scope.doubts.items())[:DOUBTS_SHOWN])
        raise NotFoundError(lacks_section(section) + doubts)
    return scope


def _citation(store: Store, inventory: Inventory, file: File, start: int, end: int) -> Citation:
    return citation_at(PinnedText(store, inventory, file), start, end)


def _place(store: Store, inventory: Inventory, file: File, start: int) -> PassagePlace:
    places = Whereabouts(PinnedText(store, inventory, file))
    name = places.at(start)
    return PassagePlace(name.form, name.fiscal_year, name.section, places.heading_at(start), str(name))
