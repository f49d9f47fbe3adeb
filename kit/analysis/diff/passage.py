"""One change between two filings."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

from markupsafe import Markup

from kit.analysis.diff.kinds import SMALL_REWORDING, looks_ahead
from kit.analysis.diff.sides import Heading
from kit.analysis.outline.releases import NOTICE, topic_named
from kit.analysis.quoting.citation import Citation, citation_at
from kit.analysis.quoting.closest import marked_edits
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.stems import STOP_WORDS, terms
from kit.display import shortened
from kit.documents.differences import Difference, word_edits
from kit.documents.sentences import Sentence

HEADING_IN_A_LINE = 90
_BOILERPLATE = (NOTICE, "about", "contacts", "conference call")


class MarkedText(str):
    """Text with `[-removed-]` and `{+added+}` words, which a notebook shows struck out and underlined."""

    html: Markup

    @classmethod
    def of(cls, old: str, new: str) -> Self:
        cell = marked_edits(word_edits(old, new))
        marked = cls(cell.text)
        marked.html = cell.html
        return marked

    def __html__(self) -> Markup:
        return self.html

    def _repr_html_(self) -> str:
        return str(Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>').format(self.html))


class ChangedPassage:
    """`change` is "added", "removed" or "reworded". A rewording's `kind` is "figures", "wording" or "dates".

    `heading` is the one that it stands under, and `section` names its Item or its part of a release.
    """

    def __init__(self, old: PinnedText, new: PinnedText, difference: Difference, heading: Heading) -> None:
        self._documents, self._difference, self._heading = (old, new), difference, heading
        self.old_text, self.new_text = (" ".join(s.text for s in side) or None for side in difference)
        self.change = "added" if not difference.old else "removed" if not difference.new else "reworded"
        self.kind = self.change
        self.heading, self.section = heading.text or None, heading.section
        self.is_heading = False
        """Whether the passage is the heading itself, as when a whole risk factor is new."""
        self._weight = 0.0
        self._position = 0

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

    @property
    def markdown(self) -> str:
        """A citation of `text`, ready for a memo."""
        cited = self.new or self.old
        return cited.markdown if cited else ""

    @property
    def is_small(self) -> bool:
        """Whether only dates rolled over, or a few words changed that do not turn the sense."""
        return self.kind == "dates" or (self.kind == "wording" and self._weight < SMALL_REWORDING)

    def marked(self) -> MarkedText:
        """The passage with its removed and added words marked."""
        return MarkedText.of(self.old_text or "", self.new_text or "")

    def line(self, characters: int = 200) -> str:
        """The change in one line of Markdown. An addition or a removal is cited up to about `characters`."""
        under = "" if self.is_heading or not self.heading else shortened(self.heading, HEADING_IN_A_LINE)
        label = "Changed" if self.change == "reworded" else self.change.capitalize()
        label += " heading" if self.is_heading else f" under “{under}”" if under else ""
        if self.old and self.new:
            return f"{label}: {self.new.markdown} Before: {self.old.markdown}"
        side = 1 if self.new_text else 0
        document, sentences = self._documents[side], self._difference[side]
        start, end = sentences[0].start, sentences[-1].end
        if end - start <= characters:
            return f"{label}: {self.markdown}"
        ends = [
            sentence.end for sentence in sentences if characters / 2 <= sentence.end - start <= characters
        ]
        end = ends[-1] if ends else max(start + 1, document.text.rfind(" ", start, start + characters))
        return f"{label}: {citation_at(document, start, end).markdown} …"

    @property
    def _all_words(self) -> str:
        return " ".join(filter(None, [self.heading, self.old_text, self.new_text]))

    def _is_about(self, subject: str) -> bool:
        topic, own = topic_named(subject, whole=True), self._heading.topic
        if topic == "guidance":
            under = own or topic_named(self.heading or "", whole=True)
            texts = (self.old_text or "", self.new_text or "")
            return under == topic or (under not in _BOILERPLATE and any(map(looks_ahead, texts)))
        if topic and topic == own:
            return True
        wanted = set(terms(subject))
        return (wanted - STOP_WORDS or wanted) <= set(terms(self._all_words))

    def __repr__(self) -> str:
        return f"<{self.change}: {self.marked()}>"


def _cite(document: PinnedText, sentences: Sequence[Sentence]) -> Citation | None:
    return citation_at(document, sentences[0].start, sentences[-1].end) if sentences else None
