"""Replies that keep to a budget, and that say what they leave out."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.short import short_form, with_short_locators
from kit.compact.tokens import estimate_tokens
from kit.display import count, shortened
from kit.documents import Area
from kit.errors import InputError
from kit.research.evidence import Evidence
from kit.research.limits import MOST_CHARACTERS, MOST_TOKENS, Reply
from kit.wire.evidence import Skipped

# The estimate may be this much too low on filings' text and tables.
MARGIN = 1.08
FRAME_TOKENS = 25
NOTES_SHARE = 4
LONGEST_NOTE = 400
PATHS_SHOWN = 4
CUT_SHORT = "… (raise max_tokens for the rest)"

Entry = tuple[str, str]
"""A heading, and what stands under it."""


def cost(text: str) -> float:
    """The tokens of a text as a reply carries it. No text is so cheap that a reply passes hosts' limits."""
    sent = json.dumps(text, ensure_ascii=False)[1:-1]
    return max(estimate_tokens(sent) * MARGIN, len(sent.encode()) * MOST_TOKENS / MOST_CHARACTERS)


def for_agents(text: str) -> str:
    """With short locators, and without the escape of a dollar sign, which only a notebook needs."""
    return with_short_locators(text).replace("\\$", "$")


def label_of(locator: str) -> str:
    """What stands over a passage. Of a PDF's boxes, the first and the last are enough to find it again."""
    short = short_form(Locator.parse(locator))
    if isinstance(area := short.anchor, Area):
        ends = [area.boxes[0], *([] if area.last_boxes else area.boxes[1:][-1:])]
        short = replace(short, anchor=Area(area.start, area.end, ends, area.last_boxes[-1:]))
    return f"<{short}>"


def fitting(text: str, tokens: float) -> str:
    """The start of `text` that costs at most `tokens`, cut between words where it has any."""
    while len(text) > 1 and (needed := cost(text)) > tokens:
        end = max(1, int(len(text) * max(tokens, 0) / needed * 0.95))
        text = text[: space if (space := text.rfind(" ", 0, end)) > end // 2 else end]
    return text


class Budget:
    """What is left of `max_tokens`. Notes are paid for first, since a reply misleads without them."""

    def __init__(self, max_tokens: int, skipped: Sequence[Skipped] = (), notes: Iterable[str] = ()) -> None:
        self.left: float = min(max_tokens, MOST_TOKENS) - FRAME_TOKENS
        self._gaps = {"skipped": self._some(_by_reason(skipped)), "notes": self._some(notes)}

    def _some(self, notes: Iterable[str]) -> list[str]:
        wanted = list(dict.fromkeys(map(for_agents, filter(None, notes))))
        share, kept = self.left / NOTES_SHARE, list[str]()
        for note in wanted:
            if kept and cost(note) > share:
                break
            shorter = fitting(note[:LONGEST_NOTE], share)
            kept.append(shorter if shorter == note else f"{shorter}…")
            share -= cost(kept[-1])
        kept += [f"And {len(wanted) - len(kept):,} more."] if len(kept) < len(wanted) else []
        self.left -= sum(cost(note) + 2 for note in kept)
        return kept

    def take(self, text: str) -> bool:
        """Pay for a line, if that can be done."""
        if (needed := cost(f"{text}\n")) > self.left:
            return False
        self.left -= needed
        return True

    def reply(self, lines: Iterable[str], cursor: str | None = None, *, cut: bool = False) -> Reply:
        reply = {"text": "\n".join(lines), "truncated": cut or bool(cursor)}
        return reply | {name: value for name, value in {"next_cursor": cursor, **self._gaps}.items() if value}


def _by_reason(skipped: Sequence[Skipped]) -> list[str]:
    paths: dict[str, list[str]] = {}
    for entry in skipped:
        paths.setdefault(entry.reason, []).append(entry.path)
    lines = []
    for reason, all_paths in paths.items():
        more = len(all_paths) - PATHS_SHOWN
        named = ", ".join(shortened(path, 80) for path in all_paths[:PATHS_SHOWN])
        others = f" and {count(more, 'other')}" if more > 0 else ""
        lines.append(f"{named}{others}: {reason}")
    return lines


def position_of(cursor: str | None, stamp: str) -> int:
    place, _, stamped = (cursor or f"0.{stamp}").partition(".")
    if not (place.isascii() and place.isdecimal() and len(place) < 12) or stamped != stamp:
        raise InputError("The cursor is from another call, or the evidence has changed. Start again.")
    return int(place)


def listed(
    evidence: Evidence,
    entries: Iterable[Entry],
    max_tokens: int,
    cursor: str | None,
    notes: Iterable[str] = (),
) -> Reply:
    """A page of entries. Each comes with its heading, which is said once for a run of them."""
    first = position_of(cursor, evidence.stamp)
    budget = Budget(max_tokens, evidence.skipped, () if first else notes)
    lines: list[str] = []
    said, cut = "", False
    for number, (heading, entry) in enumerate(islice(entries, first, None), first):
        text = for_agents(f"{heading}\n{entry}".strip("\n") if heading != said else entry)
        if not budget.take(text):
            if lines:
                return budget.reply(lines, f"{number}.{evidence.stamp}")
            text = fitting(text, budget.left - cost(CUT_SHORT)) + CUT_SHORT
            budget.left, cut = 0, True
        lines.append(text)
        said = heading
    return budget.reply(lines, cut=cut)
