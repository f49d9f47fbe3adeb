"""Replies of the wiki tools."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from kit.wire import Model, Reply, if_unreadable, or_bare, spelled
from kit.wire.evidence import Skipped


class Dependency(Model):
    ticker: str = spelled("ticker", "target")
    """For a company that has none, this repeats `name`."""
    name: str | None = None
    kind: str | None = spelled("kind", "type", default=None)
    confidence: float | None = None
    citation: str | None = None
    note: str | None = None


class WikiReply(Reply):
    warning: Annotated[str | None, if_unreadable(None)] = None
    """Such as that the reply is from an older copy of the wiki."""

    @property
    def remarks(self) -> list[str]:
        return [self.warning] if self.warning else []


class WikiPageReply(WikiReply):
    ticker: str | None = None
    revision: str | None = None
    name: str | None = None
    thesis: str | None = spelled("thesis", "summary", default=None)
    drivers: list[str] = []
    dependencies: list[Annotated[Dependency, or_bare("ticker")]] = []
    body: str | None = None
    markdown: str | None = spelled("markdown", "content", "text", default=None)

    @property
    def prose(self) -> str | None:
        """The body, or all the text of a server that does not set one apart."""
        return self.markdown if self.body is None else self.body

    @model_validator(mode="after")
    def _says_something(self) -> "WikiPageReply":
        if not (
            self.revision or self.thesis or self.drivers or self.dependencies or self.body or self.markdown
        ):
            raise ValueError("it has no thesis, drivers, dependencies or text")
        return self


class Neighbor(Dependency):
    direction: str | None = None
    """depends_on or depended_on_by, seen from the ticker that was asked about"""


class NeighborsReply(WikiReply):
    neighbors: list[Annotated[Neighbor, or_bare("ticker")]] = spelled("neighbors", "edges")
    skipped: list[Skipped] = []
    truncated: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_two_lists(cls, reply: Any) -> Any:
        sides = [
            side for side in ("depends_on", "depended_on_by") if isinstance(reply, dict) and side in reply
        ]
        if not sides:
            return reply
        entries = (
            ({"ticker": e} if isinstance(e, str) else e, side) for side in sides for e in reply[side] or ()
        )
        return {"neighbors": [{**entry, "direction": side} for entry, side in entries], **reply}


class PageHit(Model):
    ticker: str
    name: str | None = None
    score: float | None = None
    snippet: str = spelled("snippet", "text", default="")
    words: list[str] = Field(default_factory=list, repr=False)


class WikiSearchReply(WikiReply):
    results: list[PageHit] = spelled("results", "matches")
    skipped: list[Skipped] = []
    truncated: bool = False


class WikiHistory(Reply):
    revisions: list[str]
    markdown: str | None = None
