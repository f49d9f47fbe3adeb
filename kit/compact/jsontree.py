"""The JSON reducer. What it writes is still JSON, with numbers spelled as they came."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any, NamedTuple

from kit.compact.clipping import (
    LOCATOR,
    LONGEST_FAILURE,
    base64_mark,
    clip,
    clip_around_failures,
    without_base64,
)
from kit.compact.failures import failing_lines
from kit.compact.reducers import recognise
from kit.compact.sheet import Shortened

MAX_DEPTH = 100
_ALL = 1 << 40
_LONGEST_MESSAGE = 1000
_FEWEST_LINES = 10
_RECORD_KEYS = 40
_QUOTED = frozenset(("text", "quote", "markdown"))
_FIELDS = re.compile(
    r"(?P<filled>(?:.*[_-])?(?:err|errors?|exceptions?|failures?|failed|traceback|stack_?trace|skipped))"
    r"|(?P<false>ok|success|passed|valid|available)|(?P<status>(?:http_?)?(?:status|code|status_?code))"
    r"|(?P<exit>exit_?(?:code|status)|return_?code)|(?P<error>is_?error)"
)
_LITERALS = {None: "null", True: "true", False: "false"}
# An object is a tuple of pairs, which keeps repeated keys, and a number is the bytes that spelled it.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode
)


class Limits(NamedTuple):
    items: int
    characters: int
    depth: int = MAX_DEPTH
    protected: int = _ALL
    """How many items of one list may stay because they hold a failure or a locator."""


_LIMITS_TO_TRY = [
    Limits(_ALL, _ALL),
    *(Limits(items, items * 200) for items in (100, 40, 16)),
    *(Limits(items, items * 100) for items in (8, 4, 2)),
    *(Limits(1, 120, depth) for depth in (MAX_DEPTH, 3, 1)),
]


class _NoRoomError(Exception):
    pass


@lru_cache(4096)
def _field_kind(key: str) -> str | None:
    found = _FIELDS.fullmatch(key.lower())
    return found.lastgroup if found else None


def _reports_failure(kind: str, value: Any) -> bool:
    if kind == "false":
        return value is False
    if kind == "status":
        return type(value) is bytes and len(value) == 3 and value[0] in b"45"
    return bool(value) and value != b"0"


class Tree:
    """Raises ValueError if the text is not one JSON value of a depth that can be walked."""

    tokens = 1500

    def __init__(self, text: str) -> None:
        try:
            self.root = [_DECODER.decode(text)]
        except RecursionError:
            raise ValueError("nested too deeply") from None
        self._failing_texts: set[str] = set()
        self._failing: set[int] = set()
        self._cited: set[int] = set()
        self._protected: set[int] = set()
        self._reduced: dict[str, str] = {}
        self._survey()

    def _survey(self) -> None:
        """Find what holds a failure or a locator, and protect the way down to it."""
        nodes: list[tuple[Any, Any, int]] = [(self.root, None, 0)]
        texts: list[str] = []
        owners, marked = [], []
        for entry in nodes:
            node, _, depth = entry
            if depth > MAX_DEPTH:
                raise ValueError("nested too deeply")
            for child in node:
                if type(node) is tuple:
                    key, child = child
                    if (kind := _field_kind(key)) and _reports_failure(kind, child):
                        self._failing.add(id(node))
                        marked.append(entry)
                        self._protect_within(child)
                if type(child) is str:
                    texts.append(child)
                    owners.append(entry)
                    if LOCATOR in child:
                        self._cited.add(id(node))
                        marked.append(entry)
                elif type(child) in (tuple, list):
                    nodes.append((child, entry, depth + 1))
        distinct = list(dict.fromkeys(texts))
        of_line = [text for text in distinct for _ in range(text.count("\n") + 1)]
        lines = "\n".join(distinct).split("\n")
        self._failing_texts.update(of_line[n] for n in failing_lines(lines, longest=_LONGEST_MESSAGE))
        self._failing_texts.update(text for text in distinct if "\n@@ -" in text)
        if self._failing_texts:
            for text, owner in zip(texts, owners, strict=True):
                if text in self._failing_texts:
                    marked.append(owner)
                    if type(owner[0]) is tuple:
                        self._failing.add(id(owner[0]))
        for above in marked:
            while above and id(above[0]) not in self._protected:
                self._protected.add(id(above[0]))
                above = above[1]

    def _protect_within(self, value: Any) -> None:
        """Whatever a field such as "errors" holds is a failure, however it is worded."""
        for item in value if type(value) is list else [value]:
            for part in [part for _, part in item] if type(item) is tuple else [item]:
                if type(part) is str:
                    self._failing_texts.add(part)

    def _is_protected(self, value: Any) -> bool:
        if type(value) is str:
            return value in self._failing_texts or LOCATOR in value
        return id(value) in self._protected

    def _failures_in(self, value: Any) -> int:
        if type(value) is str:
            return value in self._failing_texts
        if id(value) not in self._protected:
            return 0
        if type(value) is list:
            return sum(map(self._failures_in, value))
        within = sum(self._failures_in(child) for _, child in value if type(child) is not str)
        return max(within, id(value) in self._failing)

    def excerpt(self, room: int, *, strict: bool) -> Shortened:
        """The fullest rendering in `room` characters. Unless `strict`, what is protected comes on top."""
        for limits in self._limits_to_try(room, strict):
            self._limits, self._room, self._strict, self._lost = limits, room, strict, 0
            try:
                return Shortened(self._write(self.root[0], 0), self._lost)
            except _NoRoomError:
                continue
        return Shortened('"[… all]"', self._failures_in(self.root))

    def _limits_to_try(self, room: int, strict: bool) -> Iterator[Limits]:
        yield from _LIMITS_TO_TRY
        protected = room // 30 if strict else 0
        while protected:
            yield Limits(1, 120, 1, protected)
            protected = protected * 3 // 4
        yield Limits(0, 0, 0, 0 if strict else _ALL)

    def _write(self, value: Any, depth: int, key: str = "", owner: int = 0) -> str:
        kind = type(value)
        if kind is tuple or kind is list:
            return self._write_container(value, depth)
        if kind is str:
            text = encode_basestring(self._shorten(value, key, owner) if len(value) > 24 else value)
        else:
            text = value.decode() if kind is bytes else _LITERALS[value]
        if self._strict or not (owner in self._protected or self._is_protected(value)):
            self._room -= len(text) + len(key) + 4
        elif not self._is_essential(value, key, owner):
            self._room -= max(len(text) - 200, 0)
        if self._room < 0 and (self._strict or self._limits.depth):
            raise _NoRoomError
        return text

    def _is_essential(self, value: Any, key: str, owner: int) -> bool:
        return self._is_protected(value) or (key in _QUOTED and owner in self._cited)

    def _shorten(self, text: str, key: str, owner: int) -> str:
        if key == "base64":
            return base64_mark(text)
        if "cursor" in key.lower() or (key in _QUOTED and owner in self._cited) or LOCATOR in text:
            return text
        if text in self._failing_texts:
            return self._reduce(text)
        if text.startswith(("http://", "https://")) and " " not in text:
            return text
        return clip(without_base64(text), max(self._limits.characters, 120))

    def _reduce(self, text: str) -> str:
        """A long string of many lines is some program's output, with tracebacks or changes of its own."""
        if len(text) <= LONGEST_FAILURE or text.count("\n") < _FEWEST_LINES:
            return clip_around_failures(text)
        if text not in self._reduced:
            self._reduced[text] = recognise(text).run(text).excerpt(_LONGEST_MESSAGE, strict=False).text
        return self._reduced[text]

    def _write_container(self, node: Any, depth: int) -> str:
        limits, owner, is_object = self._limits, id(node), type(node) is tuple
        if depth >= limits.depth and node and owner not in self._protected:
            self._room -= 20
            return f'"[… {len(node)} {"keys" if is_object else "items"}]"'
        ordinary = _ALL if is_object and len(node) <= _RECORD_KEYS else limits.items
        spare = _ALL if ordinary == _ALL else limits.protected
        guarded = owner in self._protected
        parts, skipped = [], 0
        for n, item in enumerate(node):
            key, child = item if is_object else ("", item)
            if guarded and self._is_protected(child):
                wanted = (spare := spare - 1) >= 0
                self._lost += 0 if wanted else self._failures_in(child)
            else:
                wanted = n < ordinary or (n == len(node) - 1 and ordinary > 1)
            if not wanted:
                skipped += 1
                continue
            if skipped:
                parts.append(self._mark(skipped, n, is_object))
                skipped = 0
            text = self._write(child, depth + 1, key, owner if is_object else 0)
            parts.append(f"{encode_basestring(key)}:{text}" if is_object else text)
        if skipped:
            parts.append(self._mark(skipped, len(node), is_object))
        self._room -= 2 if self._strict or not guarded else 0
        return f"{{{','.join(parts)}}}" if is_object else f"[{','.join(parts)}]"

    def _mark(self, count: int, end: int, is_object: bool) -> str:
        self._room -= 16 if self._strict else 0
        return f'"[… keys {end - count + 1}-{end}]":null' if is_object else f'"[… {count} items]"'
