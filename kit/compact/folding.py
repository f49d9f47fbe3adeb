"""Steps that fold lines of one pattern into one line and a count."""

import re
from collections import Counter, defaultdict
from itertools import chain, groupby

from kit.compact.clipping import clip, without_base64
from kit.compact.sheet import KEY, LONGEST_LINE, ORDINARY, Sheet

TIMESTAMP = re.compile(r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|(?<![\w:.]))\d\d:\d\d:\d\d(?:[.,]\d+)?")
_FEWEST_FOLDED = 5
_MANY_PATTERNS = 30
_ON_A_LINE = 20


def patterns(lines: list[str]) -> list[bytes]:
    """Each line without the characters of numbers and hexadecimal ids."""
    return "\n".join(lines).encode("utf-8", "replace").translate(None, b"0123456789abcdef").split(b"\n")


def fold_patterns(sheet: Sheet, *, loosely: bool = False) -> None:
    """Show the first line of each frequent pattern, with its count. The output's last line always shows."""
    remaining = sheet.remaining()[:-1]
    groups: dict[bytes, list[int]] = defaultdict(list)
    for i, pattern in zip(remaining, patterns([sheet.lines[i] for i in remaining]), strict=False):
        groups[pattern].append(i)
    merged = _merge_rare_words(groups) if loosely and len(groups) > _MANY_PATTERNS else list(groups.values())
    for n, members in enumerate(sorted(merged, key=len, reverse=True)):
        # Lines such as "}" or "else:" give structure, and say nothing when counted.
        if len(members) >= _FEWEST_FOLDED and (loosely or len(members) * 20 > len(remaining) > 100):
            for i in members:
                sheet.open[i] = False
            first = clip(without_base64(sheet.lines[members[0]]), LONGEST_LINE)
            sheet.keep(
                members[0], KEY if n < _MANY_PATTERNS else ORDINARY, f"{first} [×{len(members)} alike]"
            )


def _merge_rare_words(groups: dict[bytes, list[int]]) -> list[list[int]]:
    """Join the patterns that differ only in a word or two that few others have, such as a user's name."""
    rows = [pattern.split() for pattern in groups]
    common = {word for word, count in Counter(chain(*rows)).items() if count >= max(4, len(rows) // 25)}
    merged: dict[object, list[int]] = defaultdict(list)
    for (pattern, members), row in zip(groups.items(), rows, strict=True):
        shared = [word for word in row if word in common]
        merged[(len(row), *shared) if len(row) - len(shared) <= min(3, len(row) // 3) else pattern] += members
    return [sorted(members) for members in merged.values()]


def join_neighbours(sheet: Sheet, pattern: str) -> None:
    """Write the first group of `pattern` once for the neighbours that share it, then their second groups."""
    found = enumerate(sheet.matching(pattern))
    for (_, shared), run in groupby(found, key=lambda item: (item[1][0] - item[0], item[1][1][1])):
        members = [member for _, member in run]
        if len(members) < 2:
            sheet.keep(members[0][0], ORDINARY)
            continue
        for start in range(0, len(members), _ON_A_LINE):
            batch = members[start : start + _ON_A_LINE]
            text = f"{' '.join(shared.split())} {{{', '.join(match[2] for _, match in batch)}}}".lstrip()
            sheet.drop(batch[0][0], batch[0][0] + len(batch))
            sheet.keep(batch[0][0], ORDINARY + start // _ON_A_LINE, text, span=len(batch))
