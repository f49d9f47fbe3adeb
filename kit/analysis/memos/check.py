"""The outcome of checking one citation."""

from dataclasses import dataclass, field
from typing import Literal

from kit.analysis.quoting.excerpt import Excerpt
from kit.display import RichCell

Status = Literal["verified", "misquoted", "unavailable", "malformed"]


@dataclass
class Check:
    """One citation of a memo, and what became of it."""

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
