"""Naming the mistake in a call that was ported from OpenComputer's TypeScript."""

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from kit.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")


def checks_keywords(function: Callable[P, T]) -> Callable[P, T]:
    """Refuse a call that does not fit, such as one with `pathPrefix=`, and list the options."""
    signature = inspect.signature(function)
    options = ", ".join(signature.parameters)

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            # On its own, `bind` would report the option that is missing, not the one that is misspelt.
            signature.bind_partial(*args, **kwargs)
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise InputError(
                f"{function.__name__}(): {error}. Give its options by keyword: {options}."
            ) from None
        return function(*args, **kwargs)

    return checked
