"""A function's parameters as a JSON Schema, and the check of a caller's arguments against them."""

import inspect
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model

from kit.errors import InputError

PROBLEMS_SHOWN = 5


class TypedParameters:
    def __init__(
        self, tool: str, function: Callable[..., Any], parameters: Sequence[inspect.Parameter]
    ) -> None:
        self._tool, self._names = tool, [p.name for p in parameters]
        hints = {p.name: p.annotation for p in parameters if p.annotation is not p.empty}
        if any(isinstance(hint, str) for hint in hints.values()):
            hints = get_type_hints(function, include_extras=True)
        # Aliases let a parameter have a name that pydantic keeps for itself, such as `schema`.
        fields: dict[str, Any] = {
            f"p{n}": (hints.get(p.name, Any), Field(... if p.default is p.empty else p.default, alias=p.name))
            for n, p in enumerate(parameters)
        }
        self._model = create_model(tool, __config__=ConfigDict(extra="forbid", strict=True), **fields)

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = self._model.model_json_schema()
        for described in (schema, *schema["properties"].values()):
            described.pop("title", None)
        return schema

    def check(self, arguments: dict[str, Any], *, as_json: bool = False) -> dict[str, Any]:
        """The keyword arguments for the function. With `as_json`, text may stand for a date or a path."""
        try:
            checked = (
                self._model.model_validate_json(json.dumps(arguments))
                if as_json
                else self._model.model_validate(arguments)
            )
        except ValidationError as error:
            # Models often send null for an argument that they mean to leave out.
            if nulls := {e["loc"][0] for e in error.errors() if len(e["loc"]) == 1 and e["input"] is None}:
                return self.check(
                    {name: v for name, v in arguments.items() if name not in nulls}, as_json=as_json
                )
            raise bad_arguments(
                self._tool, ((e["loc"], e["msg"]) for e in error.errors()), self._names
            ) from None
        return dict(zip(self._names, vars(checked).values(), strict=True))


def bad_arguments(
    tool: str, problems: Iterable[tuple[Iterable[object], str]], names: Iterable[str]
) -> InputError:
    listed = [f"{'.'.join(map(str, place)) or 'input'}: {what}" for place, what in problems]
    return InputError(
        f"Bad arguments for {tool} ({'; '.join(listed[:PROBLEMS_SHOWN])}). "
        f"It takes: {', '.join(names) or 'none'}."
    )


def first_problem(error: ValidationError, whole: str = "") -> str:
    """Where a value first fails its model, and how. `whole` names the place if that is all of the value."""
    first = error.errors(include_input=False)[0]
    place, problem = ".".join(map(str, first["loc"])) or whole, first["msg"].removeprefix("Value error, ")
    return f"{place}: {problem}" if place else problem
