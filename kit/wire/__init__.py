"""Tool replies as models, one module per tool family.

The hosted service publishes few of its field names. So a model keeps fields that it does not know, takes
the obvious other spellings of those that it needs, and otherwise the error lists what came.
"""

import json
from typing import Annotated, Any, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
)
from pydantic_core import core_schema

from kit.errors import NotFoundError, ServerError
from kit.net.secrets import redact
from kit.parameters import first_problem

SERVER_NAME = "evidence-kit"


class Model(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True, coerce_numbers_to_str=True)


class Reply(Model):
    available: bool = True


R = TypeVar("R", bound=Reply)


def spelled(*names: str, **options: Any) -> Any:
    """A field that may arrive under any of `names`."""
    return Field(validation_alias=AliasChoices(*names), **options)


def if_unreadable(default: object) -> GetPydanticSchema:
    """Marks a field that the kit can do without, so that an unexpected type does not spoil the reply."""
    return GetPydanticSchema(
        lambda kind, build: core_schema.with_default_schema(build(kind), default=default, on_error="default")
    )


def or_bare(field: str) -> BeforeValidator:
    """Marks a record that may arrive as the text of one field."""
    return BeforeValidator(lambda value: {field: value} if isinstance(value, str) else value)


def or_by_name(key: str, field: str) -> BeforeValidator:
    """Marks a list that may arrive as an object, from each record's `key` to the rest or to its `field`."""

    def listed(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return [{key: name, **(v if isinstance(v, dict) else {field: v})} for name, v in value.items()]

    return BeforeValidator(listed)


class PagedReply(Reply):
    """One part of a longer list."""

    next_cursor: str | None = spelled("next_cursor", "nextCursor", default=None)
    truncated: Annotated[bool, BeforeValidator(lambda flag: flag or False)] = spelled(
        "truncated", "has_more", default=False
    )


PageT = TypeVar("PageT", bound=PagedReply)


def parse(model: type[R], tool: str, text: str) -> R:
    """Read a tool's reply. Raises NotFoundError where the server says that the thing is not available."""
    problem = ""
    try:
        reply = model.model_validate_json(text)
        if reply.available and not _says_unavailable(reply.model_extra or {}):
            return reply
    except ValidationError as error:
        problem = first_problem(error, "the reply")
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ServerError(f"The reply to {tool} is not a JSON object. Check the server with `kit doctor`.")
    if not problem or _says_unavailable(fields):
        raise NotFoundError(_reason(fields) or f"{tool} says that this is not available.")
    if fields.get("error"):
        raise ServerError(
            f"{tool} failed: {_reason(fields).rstrip('.')}. Check the server with `kit doctor`."
        )
    raise ServerError(
        f"The reply to {tool} has a shape that the kit does not know ({problem}). "
        f"Fields received: {', '.join(_field_names(fields)) or 'none'}. Check the server with `kit doctor`."
    )


def _says_unavailable(fields: dict[str, Any]) -> bool:
    return (
        any(fields.get(name) is False for name in ("available", "snapshot_available"))
        or fields.get("status") == "unavailable"
    )


def _reason(fields: dict[str, Any]) -> str:
    reason = fields.get("reason") or fields.get("message") or fields.get("error") or ""
    return _reason(reason) if isinstance(reason, dict) else redact(str(reason))


def _field_names(fields: dict[str, Any]) -> list[str]:
    """Names alone, since a value may be a signed URL."""
    return [
        f"{name}[{', '.join(value[0])}]"
        if isinstance(value, list) and value and isinstance(value[0], dict)
        else name
        for name, value in fields.items()
    ]
