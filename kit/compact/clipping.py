"""Shortening one long line or string, between words, so that no number or locator is cut."""

import re

from kit.compact.failures import failing_lines

LOCATOR = "evidence://"
LONGEST_FAILURE = 4000
_BREAK = r"(?:\s|[;>}]|,(?!\d))"
_BASE64 = re.compile(r"(?<![\w+/%-])(?=[\w+/-]{0,80}[A-Z])[A-Za-z0-9+/_-]{200,}={0,2}")


def without_base64(text: str) -> str:
    if len(text) < 200 or max(map(len, text.split()), default=0) < 200:
        return text
    return _BASE64.sub(lambda found: found[0] if _is_worded(found[0]) else base64_mark(found[0]), text)


def _is_worded(run: str) -> bool:
    """A long path or name is made of the same characters as base64, but has far fewer capitals."""
    return len(re.findall("[A-Z]", run[:400])) < 40


def base64_mark(data: str) -> str:
    return f"[… {len(data)} chars of base64]"


def clip(text: str, length: int) -> str:
    """About `length` characters from the start, and a mark that counts the rest."""
    if len(text) <= length + 40 or LOCATOR in text:
        return text
    head = text[:length]
    sentences = re.match(r".*[a-z)%][.!?](?= [A-Z])", head, re.DOTALL)
    words = sentences or re.match(f".*{_BREAK}", text[: length + 1], re.DOTALL)
    kept = words[0].rstrip() if words else ""
    if kept.endswith(",") and text[len(kept)].isdigit():
        return clip(text, len(kept) - 2)
    return f"{kept} [… {len(text) - len(kept)} chars]".lstrip()


def clip_around_failures(text: str) -> str:
    """A failure's text is whole. Only a line of many pages is cut down to the stretches that fail."""
    text = without_base64(text)
    if len(text) <= LONGEST_FAILURE or LOCATOR in text:
        return text
    parts = re.findall(rf".{{1,200}}.*?(?:{_BREAK}|\Z)", text, re.DOTALL)
    pairs = [
        f"{part}{after[:40]}".replace("\n", " ") for part, after in zip(parts, [*parts[1:], ""], strict=True)
    ]
    wanted = {0, len(parts) - 1, *(i + near for i in failing_lines(pairs) for near in (-1, 0, 1))}
    return "".join(
        part if i in wanted else " [… cut] " if i - 1 in wanted else "" for i, part in enumerate(parts)
    )
