"""The passages that differ between two filings, each with a citation on both sides."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from kit.analysis.partial import PartialRows
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.closest import marked_edits
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Sections
from kit.display import RichCell, dtypes
from kit.documents.differences import Difference, find_differences, word_edits
from kit.documents.sentences import Sentence, find_sentences


class ChangedPassage:
    """`change` is "added", "removed" or "reworded"."""

    def __init__(self, old: PinnedText, new: PinnedText, difference: Difference) -> None:
        self._documents = old, new
        self._difference = difference
        self.old_text, self.new_text = (" ".join(s.text for s in side) or None for side in difference)
        self.change = "added" if not difference.old else "removed" if not difference.new else "reworded"

    @cached_property
    def old(self) -> Citation | None:
        """The earlier wording, or None for an addition."""
        return _cite(self._documents[0], self._difference.old)

    @cached_property
    def new(self) -> Citation | None:
        """The later wording, or None for a removal."""
        return _cite(self._documents[1], self._difference.new)

    @property
    def text(self) -> str:
        """The new wording, or the old where the passage is gone."""
        return self.new_text or self.old_text or ""

    @property
    def old_locator(self) -> str | None:
        """The locator of `old`."""
        return self.old.locator if self.old else None

    @property
    def new_locator(self) -> str | None:
        """The locator of `new`."""
        return self.new.locator if self.new else None

    def marked(self) -> RichCell:
        """The passage with its removed and added words marked."""
        return marked_edits(word_edits(self.old_text or "", self.new_text or ""))

    def __repr__(self) -> str:
        return f"<{self.change}: {self.marked()}>"


def _cite(document: PinnedText, sentences: Sequence[Sentence]) -> Citation | None:
    return citation_at(document, sentences[0].start, sentences[-1].end) if sentences else None


class Diff(PartialRows[ChangedPassage]):
    """The passages that differ between the documents `old` and `new`."""

    _skipped_as = "Not considered"
    columns = dtypes("change old_text new_text old_locator new_locator")

    def __init__(
        self, old: PinnedText, new: PinnedText, passages: Sequence[ChangedPassage], section: str | None
    ) -> None:
        super().__init__(passages)
        self.old, self.new, self.section = old, new, section

    def _with(self, change: str) -> Self:
        return self._only(row for row in self if row.change == change)

    @property
    def added(self) -> Self:
        """The passages that only the new file has."""
        return self._with("added")

    @property
    def removed(self) -> Self:
        """The passages that only the old file has."""
        return self._with("removed")

    @property
    def reworded(self) -> Self:
        """The passages whose words changed."""
        return self._with("reworded")

    def to_json(self) -> Any:
        return {
            "old": {"version": self.old.version, "path": self.old.path},
            "new": {"version": self.new.version, "path": self.new.path},
            "section": self.section,
            "changes": [self._record(row) for row in self],
            **self._gaps_json(),
        }

    def _title(self) -> str:
        counts = Counter(row.change for row in self)
        summary = ", ".join(
            f"{counts[kind]:,} {kind}" for kind in ("added", "removed", "reworded") if counts[kind]
        )
        old, new = self.old, self.new
        before = old.path if old.version == new.version else f"{old.path} at {old.version}"
        scope = f"{self.section} from" if self.section else "From"
        compared = f"{scope} {before} to {new.path} in {new.ticker} at {new.version}"
        return self._marked(f"{compared}: {summary or 'no changes'}")

    def _cells(self, rows: Sequence[ChangedPassage]) -> list[dict[str, object]]:
        return [{"change": row.change, "passage": row.marked()} for row in rows]

    def _notes(self, limit: int | None) -> list[str]:
        unread = [
            f"Not compared: pages of {document.path} that are images ({', '.join(map(str, pages))})."
            for document in (self.old, self.new)
            if (pages := document.content.unread_pages)
        ]
        return unread + super()._notes(limit)


def compare(old: PinnedText, new: PinnedText, section: str | None = None) -> Diff:
    """Compare two documents, or the same section of each."""
    items = [Sections(document)[section] if section else None for document in (old, new)]
    sentences = [
        find_sentences(document.content, item.start, item.end) if item else find_sentences(document.content)
        for document, item in zip((old, new), items, strict=True)
    ]
    passages = [ChangedPassage(old, new, difference) for difference in find_differences(*sentences)]
    return Diff(old, new, passages, f"Item {items[1].item} ({items[1].title})" if items[1] else None)
