"""The changes between two filings, as a result."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from typing import Any, Self

from markupsafe import Markup

from kit.analysis.diff import showing
from kit.analysis.diff.kinds import KINDS, subject_terms
from kit.analysis.diff.passage import ChangedPassage
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.outline.releases import topic_named
from kit.analysis.partial import PartialRows
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Item
from kit.display import count, dtypes, shortened
from kit.errors import InputError
from kit.wire.evidence import Skipped

HEADINGS_NAMED, HEADING_SHOWN = 2, 80
_UNLIKE_FORMS = {
    ("annual", "quarterly"): (
        "A quarterly report only updates the annual one. What shows as removed or dropped was not repeated, "
        "and may still stand."
    ),
    ("quarterly", "annual"): (
        "A quarterly report only updates the annual one. What shows as added or new may be in the annual "
        "report before it."
    ),
}
_REWORDINGS = {
    showing.Tier.FIGURES: "with changed figures",
    showing.Tier.WORDS: "with other words",
    showing.Tier.SMALL: "small or only in dates",
}
Choices = str | Sequence[str] | None


class Diff(PartialRows[ChangedPassage]):
    """The passages that differ between the documents `old` and `new`, with what matters most first."""

    _skipped_as = "Not compared"
    columns = dtypes("change old_text new_text old_locator new_locator kind heading section")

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
        if (forms := (kind_of_file(old.file), kind_of_file(new.file))) in _UNLIKE_FORMS:
            self.remarks.append(_UNLIKE_FORMS[forms])
        self.old, self.new, self.section = old, new, section
        self._followed = all(item.target for _, item in pointers)
        self._filters: list[str] = []

    @property
    def complete(self) -> bool:
        """Whether nothing that was asked for is missing, such as what an Item only points to."""
        return self._followed and super().complete

    def where(
        self,
        test: str | Callable[[ChangedPassage], object] | None = None,
        /,
        *,
        kind: Any = None,
        about: Any = None,
        **values: object,
    ) -> Self:
        """Only the changes that fit everything given. For several kinds or subjects, give a list.

        Args:
            test: Words that the passage or its heading contains, or a function of a passage.
            kind: "added", "removed", "figures", "wording" or "dates". "reworded" is the last three.
            about: A topic such as "guidance", or words that the passage and its heading have in any form.
            values: For an attribute of a passage, the value to keep.
        """
        kinds, subjects = kinds_named(kind), _listed(about)
        fewer = self._only(
            row
            for row in self
            if (not kinds or row.kind in kinds or row.change in kinds)
            and (not subjects or any(map(row._is_about, subjects)))
        )
        fewer._filters = [
            *self._filters,
            *([f"only {' and '.join(kinds)}"] if kinds else []),
            *([f"about {' or '.join(subjects)}"] if subjects else []),
        ]
        fewer.remarks = [*self.remarks, *filter(None, map(_all_words_note, subjects))]
        return PartialRows.where(fewer, test, **values) if test is not None or values else fewer

    def _words(self, row: ChangedPassage) -> str:
        return row._all_words

    def main(self, limit: int = 5) -> Self:
        """The few changes to read first: additions, removals and figures in turn, and no small rewording.

        Each has a `line()`, which says it in one line with its citation.
        """
        told: Counter[object] = Counter()
        turns: dict[str, list[ChangedPassage]] = {"added": [], "removed": [], "figures": []}
        rest: list[ChangedPassage] = []
        for row in (row for row in self if not row.is_small):
            told[row.kind, row._heading] += 1
            # One passage speaks for its heading, but each figure is news of its own.
            is_repeat = row.kind != "figures" and told[row.kind, row._heading] > 1
            (rest if is_repeat or row.kind not in turns else turns[row.kind]).append(row)
        in_turn = filter(None, chain.from_iterable(zip_longest(*turns.values())))
        chosen = set([*in_turn, *rest][: max(0, limit)])
        return self._part(row for row in self if row in chosen)

    @property
    def summary(self) -> str:
        """Which headings are new or dropped, and what kind the rewordings are."""
        sentences = []
        for change, label in (("added", "new"), ("removed", "dropped")):
            if headings := dict.fromkeys(
                row.heading or "" for row in self.where(kind=change) if row.is_heading
            ):
                named = [
                    f"“{shortened(text.rstrip('.'), HEADING_SHOWN)}”"
                    for text in list(headings)[:HEADINGS_NAMED]
                ]
                joint = ", such as" if len(headings) > len(named) else ":"
                sentences.append(f"{count(len(headings), f'{label} heading')}{joint} {' and '.join(named)}.")
        tiers = Counter(map(showing.tier_of, self.reworded))
        if tiers:
            sentences.append(
                f"Reworded: {', '.join(f'{tiers[n]:,} {_REWORDINGS[n]}' for n in sorted(tiers))}."
            )
        return " ".join(sentences)

    @property
    def added(self) -> Self:
        """The passages that only the new file has."""
        return self.where(kind="added")

    @property
    def removed(self) -> Self:
        """The passages that only the old file has."""
        return self.where(kind="removed")

    @property
    def reworded(self) -> Self:
        """The passages whose words changed."""
        return self.where(kind="reworded")

    def to_json(self) -> Any:
        return {
            "old": {"version": self.old.version, "path": self.old.path},
            "new": {"version": self.new.version, "path": self.new.path},
            "section": self.section,
            "summary": f"{self._shown_title()}. {self.summary}".strip(),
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
        return self._marked(f"{', '.join([compared, *self._filters])}: {summary or 'no changes'}")

    def _text_body(self, limit: int | None) -> str:
        return "\n".join(filter(None, [self.summary, showing.as_text(self._rows[:limit], self._rows)]))

    def _html_body(self, limit: int) -> Markup:
        summary = Markup("<p>{}</p>").format(self.summary) if self.summary else Markup()
        return summary + showing.as_html(self._rows[:limit], self._rows)


def kinds_named(kind: Choices) -> list[str]:
    """The kinds that were asked for, if they all exist."""
    named = [name.lower() for name in _listed(kind)]
    if unknown := [name for name in named if name not in (*KINDS, "reworded")]:
        raise InputError(f"{unknown[0]!r} is no kind of change. Give {', '.join(KINDS)} or reworded.")
    return named


def _listed(choices: Choices) -> list[str]:
    listed = choices.split(",") if isinstance(choices, str) else choices or ()
    return [choice.strip() for choice in listed if choice.strip()]


def _all_words_note(subject: str) -> str | None:
    words = [word for word in subject.split() if subject_terms(word)]
    if len(words) < 2 or topic_named(subject, whole=True):
        return None
    return f"These have every word of “{subject}”. For any one of them, give “{', '.join(words)}”."


def _pointer_note(document: PinnedText, item: Item) -> str:
    opening = f"{item.name} of {document.path} only points elsewhere."
    if item.target:
        return f"{opening} What it points to was compared too: {item.target.title}."
    return f"{opening} Not compared: what it points to, which may have changed."
