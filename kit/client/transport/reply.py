"""Any tool's reply as plain Python values, which show no signed URL."""

import json
from collections.abc import Callable
from typing import Any

import mcp_types as types

from kit.display import Result, json_text
from kit.net.secrets import redact, redactor

LINES_PER_ROW = 3


class _SecretText(str):
    """Works as the text that it is, but a notebook that shows it does not save the secret."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(redact(str(self)))


def _guarded(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _guarded(item, hide) for key, item in value.items()}
    if isinstance(value, list):
        return [_guarded(item, hide) for item in value]
    if isinstance(value, str) and hide(value) != value:
        return _SecretText(value)
    return value


class ToolReply(Result, dict[str, Any]):
    def to_json(self) -> Any:
        return dict(self)

    def _title(self) -> str:
        return ""

    def _lines(self) -> list[str]:
        return redact(json_text(self)).split("\n")

    def _text_body(self, limit: int | None) -> str:
        return "\n".join(self._lines()[: limit and limit * LINES_PER_ROW])

    def _notes(self, limit: int | None) -> list[str]:
        if limit is None or (total := len(self._lines())) <= limit * LINES_PER_ROW:
            return []
        return [
            f"Showing {limit * LINES_PER_ROW} of {total:,} lines. The reply is a dict that holds them all."
        ]


def reply_value(result: types.CallToolResult) -> Any:
    """One block gives its JSON value, or its text. Several give a list."""
    values = [_block_value(block) for block in result.content] or [result.structured_content]
    value = _guarded(values[0] if len(values) == 1 else values, redactor())
    return ToolReply(value) if isinstance(value, dict) else value


def _block_value(block: types.ContentBlock) -> Any:
    if not isinstance(block, types.TextContent):
        return block.model_dump(mode="json", by_alias=True, exclude_none=True)
    try:
        return json.loads(block.text)
    except (ValueError, RecursionError):
        return block.text
