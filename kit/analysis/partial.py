"""The base of every result that can be incomplete. Missing is never shown as empty."""

from collections.abc import Iterable
from typing import Any, ClassVar

from kit.display import NO_LIMIT, Row, Rows, count
from kit.wire.evidence import Skipped

SKIPPED_SHOWN = 5


class PartialRows(Rows[Row]):
    """`skipped` names what could not be read, and `truncated` says that the list was cut short."""

    _skipped_as: ClassVar[str] = "Not read"
    _skipped_noun: ClassVar[str] = "file"
    _cut_short: ClassVar[str | None] = "The list was cut short, so there may be more."
    """None for a ranking, which is complete without its tail."""

    def __init__(
        self,
        rows: Iterable[Row],
        *,
        skipped: Iterable[Skipped] = (),
        truncated: bool = False,
        remarks: Iterable[str] = (),
    ) -> None:
        super().__init__(rows)
        self.skipped = list(skipped)
        self.truncated = truncated
        self.remarks = list(remarks)

    @property
    def complete(self) -> bool:
        """Whether nothing that was asked for is missing."""
        return not (self.skipped or (self.truncated and self._cut_short))

    def _marked(self, title: str) -> str:
        return title if self.complete else f"{title} (incomplete)"

    def to_json(self) -> Any:
        return {**super().to_json(), **self._gaps_json()}

    def _gaps_json(self) -> dict[str, Any]:
        return {
            # Another server's extra fields could hold a signed URL.
            "skipped": [entry.model_dump(include=set(type(entry).model_fields)) for entry in self.skipped],
            "truncated": self.truncated,
            "complete": self.complete,
            "notes": self.remarks,
        }

    def _notes(self, limit: int | None) -> list[str]:
        notes = [f"{self._skipped_as}: {entry.path}. {entry.reason}" for entry in self.skipped]
        if limit not in (None, NO_LIMIT) and len(notes) > SKIPPED_SHOWN:
            more = count(len(notes) - SKIPPED_SHOWN, f"more {self._skipped_noun}")
            notes[SKIPPED_SHOWN:] = [f"And {more}: see .skipped."]
        if self.truncated and self._cut_short:
            notes.append(self._cut_short)
        return [*notes, *self.remarks, *super()._notes(limit)]
