"""The values that pass between a session and an agent: read-only, and free of secrets."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import httpx
from pydantic_core import to_jsonable_python

from kit.display import Result
from kit.errors import InputError, KitError
from kit.net.secrets import redact


class AgentError(KitError):
    """An agent, or something that it declares, is written wrongly."""


class ReadOnlyError(AgentError, TypeError):
    """An agent tried to change its input or its session data."""


def _refuse(*_: object, **__: object) -> NoReturn:
    raise ReadOnlyError("Input and session data are read-only. A tool can save data with context.set().")


class _FrozenDict(dict[str, Any]):
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


class _FrozenList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> Any:
        return list, (list(self),)


def frozen(value: Any) -> Any:
    """A read-only copy of a JSON value."""
    if isinstance(value, _FrozenDict | _FrozenList):
        return value
    if isinstance(value, dict):
        return _FrozenDict({key: frozen(item) for key, item in value.items()})
    return _FrozenList(map(frozen, value)) if isinstance(value, list) else value


def scrubbed(value: Any) -> Any:
    """A JSON value with no secret in it, and no half of a surrogate pair, which servers refuse."""
    if isinstance(value, str):
        return redact(value if value.isascii() else value.encode(errors="replace").decode())
    if isinstance(value, dict):
        return {key: scrubbed(item) for key, item in value.items()}
    return [scrubbed(item) for item in value] if isinstance(value, list) else value


def as_json(value: Any, what: str) -> Any:
    """A user's value as plain JSON values. Its keys are scrubbed here, since only they can be the user's."""
    try:
        plain = to_jsonable_python(value)
    except (ValueError, TypeError) as error:
        raise InputError(f"{what} must be made of JSON values: {redact(str(error))}") from None
    return _with_scrubbed_keys(plain)


def _with_scrubbed_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {scrubbed(key): _with_scrubbed_keys(item) for key, item in value.items()}
    return [_with_scrubbed_keys(item) for item in value] if isinstance(value, list) else value


def as_text(value: Any) -> str:
    """What a tool returned, as a model will read it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, httpx.Response) or hasattr(value, "to_csv"):
        return str(_plain(value))
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_json()
    if isinstance(value, httpx.Response):
        return f"HTTP {value.status_code}\n{value.text}"
    # A DataFrame's str() leaves out rows and columns.
    if hasattr(value, "to_csv"):
        return value.to_csv()
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else to_jsonable_python(value, fallback=str)


@dataclass(frozen=True)
class Input:
    """What started this turn."""

    text: str
    source: str = "user"
    """user, task or subagent."""
    payload: Any = None


@dataclass(frozen=True)
class Question:
    """A tool returns this to ask the user. The user's answer becomes the tool's result."""

    text: str
