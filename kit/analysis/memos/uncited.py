"""The numbers of a memo that stand in no link, and what became of each."""

from dataclasses import dataclass, field
from typing import Any, Literal

from kit.analysis.figures.written import Written
from kit.analysis.memos.claims import Claim
from kit.analysis.quoting.locator import one_line

MAX_SENTENCE = 1500

Standing = Literal["sourced", "unsupported", "uncited"]
"""In the source's cited sentence or row; not there, though its sentence has a citation; or with none."""


@dataclass
class Uncited:
    """A number with no link of its own."""

    claim: Claim = field(repr=False)
    number: Written
    """Its offsets are those of `claim.text`. A constant of a formula has its link's."""
    standing: Standing = "uncited"
    reason: str | None = None
    suggestion: str | None = None
    """A link that would source it, ready to paste."""
    in_formula: bool = False
    description: str | None = None
    """The figure or the calculation that `suggestion` cites."""

    @property
    def figure(self) -> str:
        """The number as written."""
        return self.number.text

    @property
    def sentence(self) -> str:
        """Its sentence or table row."""
        first = max(0, self.number.start - MAX_SENTENCE // 2) if len(self.claim.text) > MAX_SENTENCE else 0
        return one_line(self.claim.text[first : first + MAX_SENTENCE])

    @property
    def where(self) -> str:
        """Its line in the memo, and its cell in a notebook."""
        return self.claim.where

    def to_json(self) -> dict[str, Any]:
        names = ("figure", "sentence", "where", "reason", "suggestion", "description")
        return {name: getattr(self, name) for name in names}
