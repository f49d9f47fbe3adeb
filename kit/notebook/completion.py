"""Tab completion in the magics' lines: verbs, options, tickers, paths and tool names."""

import asyncio
import inspect
from collections.abc import Sequence
from contextlib import suppress

from kit.client.shared import shared
from kit.client.transport.loop import run_sync
from kit.commands import application, verb_names
from kit.errors import KitError

WAIT_SECONDS = 2
_TICKERS = ("ticker", "tickers", "evidence")
_VERSIONS = ("version", "from-version", "from_version")
_PATHS = ("path", "prefix", "old", "new")


def complete(words: Sequence[str], typing: str) -> list[str]:
    """What could finish `typing`, after `words`. It asks only a server that is already connected."""
    with suppress(KitError, TimeoutError):
        # The word may be the last of a list of tickers.
        done, comma, last = typing.rpartition(",")
        return [
            done + comma + choice
            for choice in _choices(words, last)
            if choice.lower().startswith(last.lower())
        ]
    return []


def _choices(words: Sequence[str], typing: str) -> list[str]:
    if not words:
        return verb_names()
    if words[0] not in verb_names():
        return []
    _, apps, rest = application(words[0]).parse_commands(words)
    verb = apps[-1]
    sub_verbs = [name for name in verb if not name.startswith("-")]
    if verb.default_command is None or (sub_verbs and not rest and not typing.startswith("-")):
        return sub_verbs
    arguments = verb.assemble_argument_collection()
    options = {name: argument for argument in arguments for name in argument.names if name.startswith("--")}
    if typing.startswith("-"):
        return [*options, "--out"]

    positional = [
        parameter
        for parameter in inspect.signature(verb.default_command).parameters.values()
        if parameter.kind != parameter.KEYWORD_ONLY
    ]
    given: list[str] = []
    awaited = None
    for word in rest:
        if awaited:
            awaited = None
        elif word == "--out" or (word in options and not options[word].is_flag()):
            awaited = word.removeprefix("--")
        elif not word.startswith("--"):
            given.append(word)
    if awaited is None and positional:
        current = positional[min(len(given), len(positional) - 1)]
        awaited = (
            current.name if len(given) < len(positional) or current.kind == current.VAR_POSITIONAL else None
        )
    return _values(awaited, given[0] if given else None)


def _values(parameter: str | None, ticker: str | None) -> list[str]:
    if parameter in ("server", "target"):
        return ["demo", "local"]
    if parameter not in ("tool", *_TICKERS, *_VERSIONS, *_PATHS):
        return []
    return run_sync(asyncio.wait_for(_from_client(parameter, ticker), WAIT_SECONDS))


async def _from_client(parameter: str, ticker: str | None) -> list[str]:
    client = await shared.if_at_hand()
    if client is None:
        return []
    if parameter == "tool":
        return list(await client.tools())
    if parameter in _TICKERS:
        return await client.store.run(client._mirror.catalog.tickers)
    if ticker is None:
        return []
    if parameter in _PATHS:
        return (await client.store.run(client._mirror.catalog.inventory, ticker)).paths
    return await client.store.run(client._mirror.catalog.versions, ticker)
