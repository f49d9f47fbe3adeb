"""A magic's line as words, with Python variables filled in outside quotes."""

import re
from collections.abc import Mapping
from string import Formatter
from typing import Any

from kit.commands._words import split_words
from kit.errors import InputError

_VARIABLE = re.compile(r"\{([^\W\d]\w*(?:\.\w+|\[\d+\])*)\}|^\$([^\W\d]\w*)$")


def expand(line: str, variables: Mapping[str, Any]) -> list[str]:
    """`{name}`, `{name.attribute}` and `$name` each stay one word, and a list becomes NVDA,AMD."""

    def value(found: re.Match[str]) -> str:
        if found[2] and found[2] not in variables:
            return found[0]
        try:
            held, _ = Formatter().get_field(found[1] or found[2], (), variables)
        except (LookupError, AttributeError, TypeError):
            raise InputError(f"{found[0]} is not defined. Define it, or put it in quotes as text.") from None
        if line.split()[0] == "open":
            from kit.analysis.quoting.locator import locator_of

            held = locator_of(held)
        return ",".join(map(str, held)) if isinstance(held, list | tuple) else str(held)

    return [word.text if word.quoted else _VARIABLE.sub(value, word.text) for word in split_words(line)]


def take_out(words: list[str]) -> tuple[list[str], str | None]:
    """The words without `--out NAME`, and that name."""
    for index, word in enumerate(words):
        if word == "--":
            break
        if word == "--out" or word.startswith("--out="):
            end = index + (2 if word == "--out" else 1)
            name = "=".join(words[index:end]).partition("=")[2]
            if not name.isidentifier():
                raise InputError(f"--out needs a Python variable name, not {name!r}.")
            return words[:index] + words[end:], name
    return words, None
