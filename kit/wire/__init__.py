"""Tool replies as models, one module per tool family.

The hosted service publishes few of its field names. So a model keeps fields that it does not know, takes
the obvious other spellings of those that it needs, and otherwise the error lists what came.
"""

import json
from typing import Any, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from kit.errors import NotFoundError, ServerError

SERVER_NAME = "evidence-kit"


class Model(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True, coerce_numbers_to_str=True)


class Reply(Model):
    available: bool = True


R = TypeVar("R", bound=Reply)


def spelled(*names: str, **options: Any) -> Any:
    """A field that may arrive under any of `names`."""
    return Field(validation_alias=AliasChoices(*names), **options)


class Page(Reply):
    """One part of a longer list."""

    next_cursor: str | None = spelled("next_cursor", "nextCursor", default=None)
    truncated: bool = False


def parse(model: type[R], tool: str, text: str) -> R:
    """Read a tool's reply. Raises NotFoundError where the server says that the thing is not available."""
    problem = ""
    try:
        reply = model.model_validate_json(text)
        if reply.available:
            return reply
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = f"{'.'.join(map(str, first['loc'])) or 'the reply'}: {first['msg']}"
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ServerError(f"The reply to {tool} is not a JSON object. Check the server with `kit doctor`.")
    if not problem or fields.get("available") is False:
        reason = fields.get("reason") or fields.get("message") or fields.get("error")
        raise NotFoundError(str(reason or f"{tool}: the server says that this is not available."))
    raise ServerError(
        f"The reply to {tool} has a shape that the kit does not know ({problem}). "
        f"Fields received: {', '.join(_field_names(fields)) or 'none'}. Check the server with `kit doctor`."
    )


def _field_names(fields: dict[str, Any]) -> list[str]:
    """Names alone, since a value may be a signed URL."""
    return [
        f"{name}[{', '.join(value[0])}]"
        if isinstance(value, list) and value and isinstance(value[0], dict)
        else name
        for name, value in fields.items()
    ]
