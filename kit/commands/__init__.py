"""The verbs, which serve `kit` and `%kit` alike.

Each public module here is one verb, defined under the module's own name: a function, or a cyclopts App of
sub-verbs. A verb returns its result and prints nothing. An async verb runs on the client's loop, and a plain
one in the caller's thread. Verbs import heavy modules when they run, so that help stays quick.
"""

import inspect
import pkgutil
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import takewhile
from typing import Any

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from kit.client.transport.loop import run_sync
from kit.display import Result
from kit.errors import InputError
from kit.progress import progress_bar
from kit.version import __version__

_HELP_SECTIONS = {
    "Get evidence": "demo add gather status coverage download pin",
    "Read it": "ls search screen retrieve read sections tables facts diff changes",
    "Work with figures": "figure statement breakdown compare",
    "Cite it": "cite open verify watch bundle wiki evaluate",
    "Work with agents": "tasks agent skills shell rewrite hook hypa",
}


@cache
def verb_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


@cache
def application(only: str | None = None) -> App:
    """All the verbs, or `only` one, so that running a verb imports no other."""
    app = App(
        name="kit",
        help="Pin, search and cite company evidence. Start with `kit demo`.",
        version=__version__,
        # `kit ls ACME --version V` must reach the verb, so the release number has a flag of its own.
        version_flags=["-V"],
        default_parameter=Parameter(negative=()),
    )
    groups = [Group(title, sort_key=order) for order, title in enumerate(_HELP_SECTIONS)]
    sections = {name: group for group in groups for name in _HELP_SECTIONS[group.name].split()}
    for name in [only] if only else verb_names():
        app.command(getattr(import_module(f"{__name__}.{name}"), name), name=name)
        app[name].group = sections.get(name, ())
    return app


@dataclass
class Invocation:
    verb: Callable[..., Any]
    arguments: inspect.BoundArguments

    @property
    def wants_json(self) -> bool:
        return bool(getattr(self.arguments.kwargs.get("session"), "json", False))

    def run(self) -> Any:
        result = self.verb(*self.arguments.args, **self.arguments.kwargs)
        if inspect.iscoroutine(result):
            # A verb's steps name themselves, but each may be too short to show.
            with progress_bar(""):
                result = run_sync(result)
        wants_all = getattr(self.arguments.kwargs.get("session"), "all", False)
        return result.all() if wants_all and isinstance(result, Result) else result


def _application_for(words: Sequence[str]) -> App:
    return application(words[0] if words and words[0] in verb_names() else None)


def _verb_first(words: Sequence[str]) -> Sequence[str]:
    """The common options may also come before the verb, as in `kit --server demo ls`."""
    at = 0
    while at < len(words) and words[at].startswith("--") and words[at] not in ("--", "--help"):
        at += 2 if words[at] in ("--server", "--token-env", "--lock") else 1
    if not 0 < at < len(words):
        return words
    depth = len(_application_for(words[at:]).parse_commands(words[at:])[0]) or 1
    return [*words[at : at + depth], *words[:at], *words[at + depth :]]


def parse(words: Sequence[str]) -> Invocation:
    words = ["-V"] if list(words) == ["--version"] else _verb_first(words)
    app = _application_for(words)
    try:
        verb, arguments, _ = app.parse_args(words, exit_on_error=False, print_error=False)
        # Free text may start with a hyphen, as "-12%" does, but a mistyped option must not pass for text.
        for word in takewhile(lambda word: word != "--", words):
            if re.fullmatch(r"--[a-z][\w-]*(=.*)?", word) and word in arguments.args:
                raise CycloptsError(msg=f"Unknown option: {word}.")
    except CycloptsError as error:
        usage = " ".join(["kit", *app.parse_commands(words)[0], "--help"])
        if isinstance(error, UnusedCliTokensError):
            extra = " ".join(error.unused_tokens or ())
            raise InputError(f"Too many words: {extra}. Put text in quotes, or see `{usage}`.") from None
        raise InputError(f"{error} See `{usage}`.") from None
    return Invocation(verb, arguments)
