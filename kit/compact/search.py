"""Searching a project's files or the saved originals.

A caller's regular expression can run for ever, and Python cannot interrupt it. So it runs in a process of
its own, this module as a program, which is killed when its time is up.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from kit import settings
from kit.compact import saved
from kit.compact.failures import line_numbers
from kit.compact.project import Project
from kit.compact.sources import CODE, DOCS, NamedText, load
from kit.errors import InputError, KitError, ServerError

Scope = Literal["project", "session", "code", "docs"]
Kind = Literal["text", "regex", "symbol"]
SEARCH_SECONDS = 4.0
_GRACE_SECONDS = 1.5
_SHOWN = 240
_MOST_SKIPPED = 20


def _library_first() -> str:
    """For a child Python, so that a user's own select.py on PYTHONPATH does not stand in for Python's."""
    folders = [
        sysconfig.get_path("stdlib"),
        sysconfig.get_config_var("DESTSHARED"),
        settings.text("PYTHONPATH"),
    ]
    return os.pathsep.join(filter(None, folders))


def search(
    query: str, scope: Scope, kind: Kind, limit: int, *, root: Path, home: Path | None
) -> dict[str, Any]:
    if not query or limit < 1:
        raise InputError("A search needs something to find, and a max of 1 or more. Give both.")
    arguments = [query, scope, kind, limit, str(root), home and str(home), SEARCH_SECONDS]
    if kind != "regex":
        return _search(*arguments)  # type: ignore[arg-type]
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps(arguments).encode(),
            capture_output=True,
            env={**settings.environment(), "PYTHONPATH": _library_first()},
            timeout=SEARCH_SECONDS + _GRACE_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"The regular expression ran for over {SEARCH_SECONDS:g} s and was stopped. "
            "Simplify it: nested repeats, as in (a+)+, are the usual cause."
        ) from None
    except (OSError, subprocess.CalledProcessError):
        raise ServerError("The search's process failed. Try a simpler expression, or kind=text.") from None
    reply: dict[str, Any] = json.loads(finished.stdout)
    if "error" in reply:
        raise InputError(reply["error"])
    return reply


def _search(
    query: str, scope: str, kind: str, limit: int, root: str, home: str | None, seconds: float
) -> dict[str, Any]:
    pattern = re.compile(query, re.MULTILINE) if kind == "regex" else re.compile(re.escape(query.lower()))
    deadline = time.monotonic() + seconds
    matches: list[dict[str, Any]] = []
    skipped = []
    reason = None
    for name, path in _files(scope, Path(root), Path(home) if home else None):
        # Symbols are ranked, so all of them are gathered first.
        if len(matches) > limit and kind != "symbol":
            break
        if time.monotonic() > deadline:
            reason = f"Stopped after {seconds:g} s, at {name}. Narrow the scope to search the rest."
            break
        try:
            if scope == "session":
                source = NamedText(name, path.read_bytes().decode("utf-8", "replace"))
            else:
                source = load(path, name)
            if kind == "symbol":
                matches += _symbols(source, query)
            else:
                matches += _lines(source, pattern, kind == "text", limit + 1)
        except (KitError, OSError) as error:
            skipped.append({"path": name, "reason": str(error)})
    if kind == "symbol":
        matches.sort(key=lambda match: (match["symbol"].lower() != query.lower(), len(match["symbol"])))
    return {
        "matches": matches[:limit],
        "truncated": len(matches) > limit or reason is not None,
        **({"reason": reason} if reason else {}),
        "skipped": skipped[:_MOST_SKIPPED],
        "total_skipped": len(skipped),
    }


def _files(scope: str, root: Path, home: Path | None) -> Iterator[tuple[str, Path]]:
    if scope == "session":
        for handle in saved.handles(home):
            yield handle, saved.file_of(handle, home)
        return
    project = Project(root)
    suffixes = {"code": CODE, "docs": DOCS}.get(scope)
    for path in project.files():
        if suffixes is None or path.suffix.lower() in suffixes:
            yield path.relative_to(project.root).as_posix(), path


def _lines(
    source: NamedText, pattern: re.Pattern[str], fold_case: bool, limit: int
) -> Iterator[dict[str, Any]]:
    text = source.text
    # "İ" is the one letter that gets longer in lower case.
    searched = text.replace("İ", "i").lower() if fold_case else text
    places: list[int] = []
    position = 0
    while len(places) < limit and position < len(text) and (found := pattern.search(searched, position)):
        places.append(found.start())
        position = min(text.find("\n", found.start()) + 1 or len(text), found.start() + _SHOWN * 4)
    for place, number in zip(places, line_numbers(text, places), strict=True):
        start = text.rfind("\n", 0, place) + 1
        stop = _next(text, "\n", place)
        left, right = start, stop
        if stop - start > _SHOWN:
            left = max(start, text.rfind(" ", start, max(place - _SHOWN // 3, 0)) + 1, place - _SHOWN * 2)
            right = min(stop, _next(text, " ", place + _SHOWN * 2 // 3), place + _SHOWN * 2)
        shown = ("…" if left > start else "") + text[left:right].strip() + ("…" if right < stop else "")
        yield {"path": source.name, "line": number + 1, "text": shown}


def _next(text: str, mark: str, start: int) -> int:
    """Where `mark` comes next, or else the end of the text."""
    place = text.find(mark, start)
    return len(text) if place < 0 else place


def _symbols(source: NamedText, query: str) -> Iterator[dict[str, Any]]:
    wanted = query.lower()
    if source.document or wanted in source.text.lower():
        for symbol in source.symbols:
            if wanted in symbol.name.lower():
                yield {
                    "path": source.name,
                    "line": symbol.line,
                    "symbol": symbol.name,
                    "text": symbol.signature,
                }


if __name__ == "__main__":
    try:
        print(json.dumps(_search(*json.load(sys.stdin))))
    except (re.error, OverflowError, RecursionError) as problem:
        message = f"That is not a regular expression: {problem}. Fix it, or use kind=text."
        print(json.dumps({"error": message}))
