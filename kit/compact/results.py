"""Compacted text as a result that a notebook or the command can show."""

from typing import Any

from kit.compact.engine import Compacted
from kit.compact.process import as_shell_status
from kit.display import Result
from kit.terminal import printable


class Output(Result):
    def __init__(self, compacted: Compacted, status: int | None = None) -> None:
        self.compacted = compacted
        self.text = compacted.text
        self.handle = compacted.handle
        self.status = status

    def to_json(self) -> Any:
        return self.compacted._asdict() | ({} if self.status is None else {"status": self.status})

    @property
    def exit_status(self) -> int:
        return as_shell_status(self.status or 0)

    def _title(self) -> str:
        return ""

    def _text_body(self, limit: int | None) -> str:
        return printable(self.text).rstrip("\n")

    def _notes(self, limit: int | None) -> list[str]:
        return [f"The command exited with status {self.exit_status}."] if self.status else []


class ToolReport(Result, dict[str, Any]):
    """A tool's reply, shown as `text` and then `notes`."""

    def __init__(self, reply: dict[str, Any], text: str, *notes: str | None) -> None:
        super().__init__(reply)
        self._text = text
        self._remarks = [note for note in notes if note]

    def to_json(self) -> Any:
        return dict(self)

    def _title(self) -> str:
        return ""

    def _text_body(self, limit: int | None) -> str:
        return self._text.removesuffix("\n")

    def _notes(self, limit: int | None) -> list[str]:
        return self._remarks
