"""The passages that differ between two filings, each with a citation on both sides."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from kit.analysis.partial import PartialRows
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.closest import marked_edits
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Item, Sections
from kit.display import RichCell, dtypes
from kit.documents.differences import Difference, find_differences, word_edits
from kit.documents.sentences import Sentence, find_sentences
from kit.wire.evidence import Skipped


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

    _skipped_as = "Not compared"
    columns = dtypes("change old_text new_text old_locator new_locator")

    def __init__(
        self,
        old: PinnedText,
        new: PinnedText,
        passages: Sequence[ChangedPassage],
        section: str | None,
        pointers: Sequence[tuple[PinnedText, Item]] = (),
    ) -> None:
        unread = {(side.path, side.content.unread_reason): None for side in (old, new)}
        super().__init__(
            passages,
            skipped=[Skipped(path=path, reason=reason) for path, reason in unread if reason],
            remarks=dict.fromkeys(_pointer_note(*pointer) for pointer in pointers),
        )
        self.old, self.new, self.section = old, new, section
        self._followed = all(item.target for _, item in pointers)

    @property
    def complete(self) -> bool:
        """Whether nothing that was asked for is missing, such as what an Item only points to."""
        return self._followed and super().complete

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


def compare(old: PinnedText, new: PinnedText, section: str | None = None) -> Diff:
    """Compare two documents, or the same section of each."""
    sides = [(document, Sections(document).all_named(section) if section else []) for document in (old, new)]
    differences = find_differences(*(_sentences(*side) for side in sides))
    passages = [ChangedPassage(old, new, difference) for difference in differences]
    names = [f"Item {item.item} ({item.title})" if item.item else item.title for item in sides[1][1]]
    pointers = [(document, item) for document, items in sides for item in items if item.is_pointer]
    return Diff(old, new, passages, " and ".join(names) or None, pointers)


def _sentences(document: PinnedText, items: Sequence[Item]) -> list[Sentence]:
    """Those of `items` and of what they point to, or with no items those of the whole document."""
    if not items:
        return find_sentences(document.content)
    spans = sorted({(part.start, part.end) for item in items for part in (item, item.target) if part})
    sentences: list[Sentence] = []
    for span in spans:
        first = sentences[-1].paragraph + 2 if sentences else 0
        sentences += [
            s._replace(paragraph=first + s.paragraph) for s in find_sentences(document.content, *span)
        ]
    return sentences


def _pointer_note(document: PinnedText, item: Item) -> str:
    opening = f"{item.name} of {document.path} only points elsewhere."
    if item.target:
        return f"{opening} What it points to was compared too: {item.target.title}."
    return f"{opening} Not compared: what it points to, which may have changed."
