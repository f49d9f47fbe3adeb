"""The text of docs/commands.md, from the verbs' signatures and docstrings."""

import dataclasses
import inspect
from typing import get_args

from cyclopts import Parameter

from kit.commands import application, verb_names
from kit.commands._session import VerbSession
from tests.docs.api import prose

INTRODUCTION = """\
# Command reference

Generated from the verbs by `python -m tests.docs.reference`. Each works as `kit VERB` and as `%kit VERB`,
and most take the [common options](notebooks.md#options-of-every-verb).
`kit VERB --help` adds types and defaults.
"""


def flag(name):
    return "--" + name.replace("_", "-")


def spelled(given):
    """A parameter as it is typed."""
    if dataclasses.is_dataclass(given.default):
        return " ".join(flag(field.name) for field in dataclasses.fields(given.default))
    if given.kind is not given.KEYWORD_ONLY:
        return given.name.upper() + ("..." if given.kind is given.VAR_POSITIONAL else "")
    named = [each.name[0] for each in get_args(given.annotation) if isinstance(each, Parameter) and each.name]
    return named[0] if named else flag(given.name)


def section(words, verb):
    parameters = inspect.signature(verb).parameters
    own = {name: given for name, given in parameters.items() if not isinstance(given.default, VerbSession)}
    usage = [
        spelled(given) if given.default is given.empty else f"[{spelled(given)}]" for given in own.values()
    ]
    described = prose(verb.__doc__, lambda name: spelled(parameters[name]))
    return f"## {words}\n\n`{' '.join([words, *usage])}`\n\n{described}\n"


def commands():
    sections = []
    for name in sorted(verb_names()):
        app = application()[name]
        verbs = {f"kit {name}": app, **{f"kit {name} {word}": app[word] for word in app if word[0] != "-"}}
        sections += [
            section(words, each.default_command) for words, each in verbs.items() if each.default_command
        ]
    return "\n".join([INTRODUCTION, *sections])
