"""A tool's schema, and the way from a model's arguments to a call of its function."""

import copy
import inspect
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from pydantic import PydanticUserError

from kit.agent.values import AgentError
from kit.errors import InputError
from kit.parameters import TypedParameters, bad_arguments


def parse_arguments(text: str) -> dict[str, Any]:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a number")

    try:
        arguments = json.loads(text.strip() or "{}", parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The arguments are not valid JSON ({error}). Send one JSON object.") from None
    if not isinstance(arguments, dict):
        raise InputError("The arguments must be one JSON object.")
    return arguments


def _is_context(parameter: inspect.Parameter, properties: Mapping[str, Any]) -> bool:
    hint = parameter.annotation
    if hint is parameter.empty:
        return parameter.name == "context" and "context" not in properties
    return (hint if isinstance(hint, str) else getattr(hint, "__name__", "")).split(".")[-1] == "ToolContext"


class Signature:
    def __init__(self, name: str, function: Callable[..., Any], schema: Mapping[str, Any] | None) -> None:
        if not isinstance(schema, Mapping | None):
            raise AgentError(
                f"The input of {name} must be a JSON Schema, as a dict. Or leave it out, and use type hints."
            )
        self._name, self._function, self._given = name, function, schema
        self._properties = dict((schema or {}).get("properties") or {})
        parameters = inspect.signature(function).parameters.values()
        self.context = next((p.name for p in parameters if _is_context(p, self._properties)), None)
        """The parameter that takes the ToolContext."""
        variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
        self._parameters = [p for p in parameters if p.name != self.context and p.kind not in variadic]
        self._takes_any_name = any(p.kind is p.VAR_KEYWORD for p in parameters)

    @cached_property
    def _whole(self) -> str | None:
        """The function's one parameter, if that takes all the arguments as a dict."""
        match self._parameters:
            case [only] if only.name not in self._properties:
                has_no_other_way = self._properties and not self._takes_any_name
                if only.default is only.empty or (has_no_other_way and only.default in (None, {})):
                    return only.name
        return None

    def check(self) -> None:
        """Raise now for a schema that would fail at the first call."""
        if any(p.kind is p.POSITIONAL_ONLY for p in self._parameters):
            raise AgentError(f"{self._name} gets its arguments by name. Give it a function with no `/`.")
        if self._given is None:
            return
        from jsonschema import SchemaError

        try:
            self._validator.check_schema(self.schema)
        except SchemaError as error:
            raise AgentError(f"The input of {self._name} is not a JSON Schema: {error.message}.") from None
        if self.schema["type"] != "object":
            raise AgentError(f'The input of {self._name} must have the type "object".')
        if self._given and not self._given.keys() & self._validator.VALIDATORS.keys():
            raise AgentError(
                f'Write the input of {self._name} as {{"type": "object", "properties": {{...}}}}.'
            )
        self._check_parameters()

    def _check_parameters(self) -> None:
        names = [p.name for p in self._parameters]
        unmet = [p.name for p in self._parameters if p.default is p.empty and p.name not in self._properties]
        untaken = [] if self._takes_any_name else [name for name in self._properties if name not in names]
        if (unmet or untaken) and not self._whole:
            raise AgentError(
                f"The function of {self._name} takes ({', '.join(names)}), but its input names "
                f"({', '.join(self._properties)}). Take each of those by name, or one parameter for the "
                "whole dict. For the ToolContext, add a parameter named context."
            )

    @cached_property
    def schema(self) -> dict[str, Any]:
        if self._given is not None:
            return {"type": "object", "properties": {}, **self._given}
        try:
            return self._typed.schema()
        except (PydanticUserError, NameError) as error:
            raise AgentError(
                f"No schema can be derived from the type hints of {self._name}: "
                f"{str(error).splitlines()[0]} Use JSON types, or pass input=."
            ) from None

    @cached_property
    def _typed(self) -> TypedParameters:
        return TypedParameters(self._name, self._function, self._parameters)

    @cached_property
    def _validator(self) -> Any:
        from jsonschema.validators import validator_for
        from referencing import Registry

        # With a registry of its own, it never fetches a $ref from the network.
        return validator_for(self.schema)(self.schema, registry=Registry())

    def bind(self, text: str) -> dict[str, Any]:
        """The checked keyword arguments for the function."""
        arguments = parse_arguments(text)
        if self._given is None:
            return self._typed.check(arguments, as_json=True)
        if problems := [(e.absolute_path, e.message[:300]) for e in self._validator.iter_errors(arguments)]:
            raise bad_arguments(self._name, problems, self._properties)
        for name, described in self._properties.items():
            if isinstance(described, Mapping) and described.get("default") is not None:
                arguments.setdefault(name, copy.deepcopy(described["default"]))
        if self._whole:
            return {self._whole: arguments}
        # A model may set what the schema names, and no other parameter that the function happens to have.
        private = {self.context, *(p.name for p in self._parameters)} - set(self._properties)
        if named := private & set(arguments):
            raise bad_arguments(self._name, (([name], "not an argument") for name in named), self._properties)
        return arguments
