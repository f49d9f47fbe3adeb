"""Answering questions from some of a snapshot's files."""

from collections.abc import Sequence
from functools import partial

from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.retrieval import question as questions
from kit.analysis.retrieval.cache import index_of
from kit.analysis.retrieval.index import Index
from kit.analysis.retrieval.ranking import rank
from kit.analysis.retrieval.results import Passage, Passages
from kit.errors import InputError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


def prepare(store: Store, files: Sequence[File]) -> tuple[Index, dict[str, str]]:
    """The index of the files that are in the store, and why each of the others is not. This may be slow."""
    absent = store.blobs.absent(files)
    index = index_of(store, [file for file in files if file.path not in absent])
    return index, absent


def answer(
    store: Store, inventory: Inventory, index: Index, question: str, limit: int, absent: dict[str, str]
) -> Passages:
    if not isinstance(question, str):
        raise InputError(f"The question is a {type(question).__name__}. Give it as text.")
    if not hasattr(limit, "__index__") or limit < 1:
        raise InputError(f"limit is {limit!r}. Give a whole number, 1 or more.")
    asked = questions.read(question, index.names, inventory.ticker, index.last_year)
    ranked = rank(index, asked, int(limit) + 1)
    marker = partial(questions.matched_words, asked)
    passages = []
    for score, number in ranked[:limit]:
        span = index.spans[number]
        file = inventory.by_path[index.paths[index.file_of[number]]]
        text = store.texts.get(file).text[span.start : span.end]
        cite = partial(_citation, store, inventory, file, span.start, span.end)
        passages.append(Passage(file.path, span.page, score, span.statement, text, cite, marker))
    remarks = []
    if asked.shortened:
        remarks.append("The question is very long, so only part of it was used.")
    if not asked.concepts:
        remarks.append("The question has no words to look for.")
    skipped = {**index.skipped, **absent}
    return Passages(
        passages, question, inventory, skipped=skipped, truncated=len(ranked) > limit, remarks=remarks
    )


def _citation(store: Store, inventory: Inventory, file: File, start: int, end: int) -> Citation:
    return citation_at(PinnedText(store, inventory, file), start, end)
