"""Ranked passages for a question, from any server's files."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from kit.analysis import filings
from kit.analysis.retrieval import DEFAULT_LIMIT

if TYPE_CHECKING:
    from kit.analysis.retrieval.index import Index
    from kit.analysis.retrieval.results import Passages
    from kit.client.evidence.snapshot import Snapshot

# The index that each choice of files led to, for as long as it stays open.
_chosen: WeakValueDictionary[tuple[object, ...], Index] = WeakValueDictionary()


async def retrieve(
    self: Snapshot,
    question: str,
    limit: int = DEFAULT_LIMIT,
    *,
    path: str | None = None,
    prefix: str | None = None,
    form: str | None = None,
    year: int | None = None,
) -> Passages:
    """The passages that best answer a question in plain language, best first.

    Args:
        limit: How many passages to return.
        path: Only this file or folder. `prefix` is the same, as `search` spells it.
        form: Only filings of this form, such as "10-K".
        year: Only filings for this fiscal year. A year in the question favours them instead.
    """
    from kit.analysis.retrieval import retriever

    prefix = filings.path_or_prefix(path, prefix)
    store = self.client.store
    choice = (store, self.inventory, prefix, form, year)
    absent: dict[str, str] = {}
    # An open index needs neither the server nor a thread: either hop would take as long as the search.
    if (index := _chosen.get(choice)) is None:
        files = await self.stored(prefix=prefix, form=form, year=year)
        index, absent = await asyncio.to_thread(retriever.prepare, store, files)
        if index.lasting and not absent:
            _chosen[choice] = index
    passages = await store.run(retriever.answer, store, self.inventory, index, question, limit, absent)
    passages.remarks += self.remarks
    return passages
