"""From a quote to its citation."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from markupsafe import Markup

from kit.analysis.filings import oldest_first
from kit.analysis.quoting import matching
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.clipping import whole_span
from kit.analysis.quoting.closest import closest, difference
from kit.analysis.quoting.excerpt import Excerpt
from kit.analysis.quoting.matching import Occurrence, Reading
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.quoting.tokens import splits_word
from kit.analysis.source_view import SourceView
from kit.display import count, html_table, text_table
from kit.documents.folding import blank_leaders
from kit.errors import InputError, IntegrityError, NotFoundError, QuoteNotFoundError, UnreadableError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

MAX_QUOTE = 20_000
MAX_OCCURRENCES = 1000
LISTED = 20
NEARBY = 60

Place = tuple[PinnedText, Occurrence]


class Cited(Citation):
    """The citation of one of a quote's occurrences. `occurrence` is its number, from 1."""

    def __init__(
        self, places: Sequence[Place], number: int, notes: Sequence[str], unread: Mapping[str, str]
    ) -> None:
        self.skipped = [Skipped(path=path, reason=reason) for path, reason in unread.items()]
        """The files that were not searched in full, and so may have other occurrences."""
        self.complete = not unread
        self._places = places
        self.occurrence = number
        chosen = _citation(*places[number - 1])
        super().__init__(chosen.quote, chosen.locator, notes, chosen._make_view)

    @property
    def occurrences(self) -> list[Citation]:
        """A citation of each occurrence, newest file first."""
        return [_citation(*place) for place in self._places]

    def _choices(self, limit: int | None) -> list[dict[str, object]]:
        choices: list[dict[str, object]] = []
        for number, (document, found) in enumerate(self._places[: limit or LISTED], 1):
            context = Excerpt(document, found.start, found.end, NEARBY).in_context()
            choices.append({"occurrence": number, "path": document.path, "context": context})
        return choices if len(self._places) > 1 else []

    def to_json(self) -> Any:
        choices = [
            {**choice, "context": str(choice["context"]), "locator": _citation(*place).locator}
            for choice, place in zip(self._choices(None), self._places, strict=False)
        ]
        counts = {"occurrence": self.occurrence, "occurrences": len(self._places)}
        gaps = {"skipped": [entry.model_dump() for entry in self.skipped], "complete": self.complete}
        return {**super().to_json(), **counts, **gaps, "choices": choices, "notes": self.notes}

    def _text_body(self, limit: int | None) -> str:
        return f"{super()._text_body(limit)}\n\n{text_table(self._choices(limit))}".rstrip()

    def _html_body(self, limit: int) -> Markup:
        return super()._html_body(limit) + html_table(self._choices(limit))


def cite(
    store: Store,
    inventory: Inventory,
    files: Sequence[File],
    quote: str,
    occurrence: int | None,
    unjudged: Sequence[Skipped] = (),
) -> Cited:
    """Cite `quote` from `files`, whose bytes are in the store. `occurrence` counts from 1."""
    if len(quote) > MAX_QUOTE:
        raise InputError(f"The quote is over {MAX_QUOTE:,} characters. Cite a shorter passage.")
    if not (readings := matching.readings(quote)):
        raise InputError("The quote has no visible characters. Give the words or figure to cite.")
    corpus = _Corpus(store, inventory, files)
    corpus.unread.update((entry.path, f"{entry.path}: {entry.reason}") for entry in unjudged)
    notes = []
    for widen in (False, True):
        searches = (list(islice(corpus.places(reading, widen), MAX_OCCURRENCES)) for reading in readings)
        if places := next(filter(None, searches), None):
            break
    else:
        raise corpus.absence(quote)
    if widen:
        notes.append("The quote was widened, because it would mislead without the words that were added.")
    times = ("at least " if len(places) == MAX_OCCURRENCES else "") + count(len(places), "time")
    if occurrence is not None and not 1 <= occurrence <= len(places):
        raise InputError(f"The quote occurs {times}, so give an occurrence from 1 to {len(places)}.")
    if len(places) > 1:
        notes.append(
            f"The quote occurs {times}, and this cites occurrence {occurrence or 1}. "
            "Choose another by its occurrence number or its path."
        )
    return Cited(places, occurrence or 1, [*notes, *corpus.gaps()], corpus.unread)


def _citation(document: PinnedText, found: Occurrence) -> Citation:
    text = document.text
    spans = [whole_span(text, found.start, found.end, document.path)] if found.fault else found.spans
    quote = " … ".join(blank_leaders(text[start:end]) for start, end in spans)
    start, end = spans[0][0], spans[-1][1]
    view = partial(SourceView, document, start, end, marks=spans)
    return Citation(quote, document.locate(start, end), view=view)


def _can_be_widened(document: PinnedText, found: Occurrence) -> bool:
    """What a quote left out can be put back. Part of a word or a number is another quote."""
    cuts = (cut for span in found.spans for cut in span)
    return found.fault != matching.CHANGED_FIGURE and not any(
        splits_word(document.text, cut, document.path) for cut in cuts
    )


class _Corpus:
    """The files to search. They are read one at a time, so that the store's memory budget holds."""

    def __init__(self, store: Store, inventory: Inventory, files: Sequence[File]) -> None:
        self._store = store
        self._inventory = inventory
        self._files = oldest_first(files, reverse=True)
        self.unread: dict[str, str] = {}

    def __iter__(self) -> Iterator[PinnedText]:
        for file in self._files:
            try:
                document = PinnedText(self._store, self._inventory, file)
            except (UnreadableError, NotFoundError, IntegrityError) as error:
                self.unread[file.path] = str(error)
                continue
            if document.content.unread_reason:
                self.unread[file.path] = f"{file.path}: {document.content.unread_reason}"
            yield document

    def places(self, reading: Reading, widen: bool) -> Iterator[Place]:
        for document in self:
            for found in matching.occurrences(document, reading, 0, len(document.text)):
                if not found.fault or (widen and _can_be_widened(document, found)):
                    yield document, found

    def gaps(self) -> list[str]:
        if not self.unread:
            return []
        summary = f"{count(len(self.unread), 'file')} could not be searched in full."
        return [summary, *islice(self.unread.values(), 3)]

    def absence(self, quote: str) -> QuoteNotFoundError:
        best, citation, reason = 0.0, None, None
        for document in self:
            if faulty := next(_faulty(document, quote), None):
                citation, reason = citation_at(document, faulty.start, faulty.end), faulty.fault
                break
            if (near := closest(document, quote, 0, len(document.text))) and near.score > best:
                best, citation = near.score, citation_at(document, near.start, near.end)
        opening = "The quote was not found in" if self.unread else "The quote is not in"
        lines = [" ".join(filter(None, [f"{opening} {self._inventory}.", reason, *self.gaps()]))]
        if citation is None:
            lines.append(
                "Nothing there is like it. Check the ticker and the path, or search for fewer words."
            )
        else:
            lines.append(f"The closest passage, in {citation.path}, is: “{citation.quote}”")
            lines.append(f"Difference: {difference(quote, citation.quote)}")
            lines.append(f"To cite that instead: {citation.markdown}")
        return QuoteNotFoundError("\n".join(lines), citation)


def _faulty(document: PinnedText, quote: str) -> Iterator[Occurrence]:
    for reading in matching.readings(quote):
        yield from matching.occurrences(document, reading, 0, len(document.text))
