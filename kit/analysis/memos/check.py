"""The outcome of checking one citation."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kit.analysis.memos.support import CheckKind, Support
from kit.analysis.quoting.excerpt import Excerpt
from kit.display import RichCell

Status = Literal["verified", "misquoted", "miscalculated", "contradicted", "unavailable", "malformed"]
Staleness = Literal["restated", "superseded", "dropped"]


class Newer(NamedTuple):
    """What a later filing says in place of a stale citation."""

    note: str
    """One sentence for a reader."""
    markdown: str
    """The newer citation, or the calculation worked again. A dropped passage may have none."""
    locator: str
    """The newer figure, passage or file."""

    def __str__(self) -> str:
        return self.note


class CheckedInput(NamedTuple):
    """One input of a calculation."""

    label: str
    description: str
    locator: str
    passage: Excerpt


@dataclass
class Check:
    """One citation of a memo, and what became of it.

    `where` is its line, cell or spreadsheet cell. `description` gives a figure's own company, label, period
    and value. `found_at` is the locator of the same bytes under another version or path. With `stale`,
    `newer` has a `note`, a `locator` and the newer citation as `markdown`, which is empty for a dropped
    passage that left nothing like it.
    """

    quote: str
    locator: str
    where: str
    """Its line in the memo, and its cell in a notebook."""
    status: Status = "unavailable"
    reason: str | None = None
    gone: bool | None = None
    """Whether a verified quote has left that file in the newest version. None where that is unknown."""
    passage: Excerpt | None = field(default=None, repr=False)
    difference: RichCell | None = field(default=None, repr=False)
    source_url: str | None = field(default=None, repr=False)
    found_at: str | None = field(default=None, repr=False)
    """The locator of the same bytes, where they are here under another version or path."""
    kind: CheckKind = "quote"
    description: str | None = None
    """The cited figure's company, label, period and value, or a calculation's formula and result."""
    stale: Staleness | None = None
    newer: Newer | None = None
    """Set whenever `stale` is."""
    inputs: list[CheckedInput] = field(default_factory=list, repr=False)
    support: Support | None = field(default=None, repr=False)
    """The figures and places that it rests on, once its quote or number has been found right."""
    span: tuple[int, int] | None = field(default=None, repr=False)
    """Its place among the memo's words, with any sign before it and scale after it."""
