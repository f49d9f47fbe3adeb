"""Matching XBRL names as an analyst types them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from kit.errors import NotFoundError

Dimensions = Mapping[str, str] | Sequence[str] | str
"""Axes with their members, or members alone. A string may be AXIS=MEMBER."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+")


@lru_cache(1 << 16)
def _key(name: str) -> tuple[str, str]:
    prefix, _, local = name.strip().lower().rpartition(":")
    return prefix, re.sub(r"[\W_]", "", local.replace("&", "and"))


def is_named(name: str, typed: str, endings: Sequence[str] = ()) -> bool:
    """The prefix, the letter case, spaces and any of `endings` may be left out."""
    (prefix, local), (typed_prefix, typed_local) = _key(name), _key(typed)
    fits = local.startswith(typed_local) and local.removeprefix(typed_local) in ("", *endings)
    return fits and typed_prefix in ("", prefix)


def concepts_named(typed: str, concepts: Iterable[str]) -> set[str]:
    known = set(concepts)
    if found := {concept for concept in known if is_named(concept, typed)}:
        return found
    raise NotFoundError(f"No fact has the concept {typed!r}. Nearest: {', '.join(_nearest(typed, known))}.")


def _nearest(typed: str, concepts: set[str], limit: int = 6) -> list[str]:
    from rapidfuzz.fuzz import ratio

    words = [word.lower().rstrip("s") for word in _WORD.findall(typed.rpartition(":")[2])]

    def closeness(concept: str) -> tuple[float, str]:
        local = _key(concept)[1]
        shared = sum(word in local for word in words) / max(len(words), 1)
        same_start = bool(words) and local.startswith(words[0])
        return -(shared + same_start / 2 + ratio(_key(typed)[1], local) / 100), concept

    return sorted(concepts, key=closeness)[:limit]


def wanted_members(dimensions: Dimensions) -> list[tuple[str, str]]:
    """Pairs of an axis, which may be blank, and a member."""
    if isinstance(dimensions, Mapping):
        return [(axis, str(member)) for axis, member in dimensions.items()]
    typed = [dimensions] if isinstance(dimensions, str) else dimensions
    return [(axis, member) for axis, _, member in (one.rpartition("=") for one in typed)]


def has_members(dimensions: Mapping[str, str], wanted: Sequence[tuple[str, str]]) -> bool:
    return all(
        any(
            is_named(member, typed_member, ("member", "segmentmember"))
            and (not typed_axis or is_named(axis, typed_axis, ("axis",)))
            for axis, member in dimensions.items()
        )
        for typed_axis, typed_member in wanted
    )
