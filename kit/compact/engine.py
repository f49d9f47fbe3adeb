"""`compact`: choose a reducer, fit its excerpt to the limit, save the original and add the footer."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from kit.compact import ledger, saved
from kit.compact.failures import failing_lines
from kit.compact.reducers import REDUCERS, recognise
from kit.compact.sheet import Shortened
from kit.compact.tokens import estimate_tokens
from kit.errors import InputError, KitError, UnreadableError

KINDS = ("shell-output", "json", "filing", *REDUCERS)
FEWEST_TOKENS = 25
# Counts are estimates, so a limit is filled only this far.
HEADROOM = 0.8
_PROSE_DENSITY = 4.5  # Characters in a token.
_SMALL_TOKENS = 150
_WORTHWHILE_SHARE = 0.9
_TERMINAL_CODES = r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)"
_HTML = r"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*|<document>.*?<text>\s*)*+<(?:!doctype html|html)"


class Compacted(NamedTuple):
    text: str
    """What to show: the excerpt with its footer, or the original where that is no longer."""
    reducer: str | None
    tokens_before: int
    tokens_after: int
    handle: str | None = None
    omitted_failures: int = 0
    """How many failures and changed lines max_tokens forced out."""

    def __str__(self) -> str:
        return self.text


class _Draft(Protocol):
    def excerpt(self, room: int, *, strict: bool) -> Shortened: ...


def compact(
    text: str,
    *,
    kind: str | None = None,
    max_tokens: int | None = None,
    home: Path | None = None,
    reader: str = "hypa_read",
) -> Compacted:
    """Shorten `text`, keeping every distinct failure, changed line and locator.

    Args:
        kind: A reducer's name. By default it is recognised from the text.
        max_tokens: A hard limit, footer included. It is the only thing that can force out a failure.
        home: The store in which the original is saved. By default the user's.
        reader: The tool or command that the output names for reading a handle back.
    """
    check_kind(kind)
    if len(text) > saved.MAX_CHARACTERS:
        raise InputError(f"The text has over {saved.MAX_CHARACTERS:,} characters. Compact it in parts.")
    before = estimate_tokens(text)
    limit = None if max_tokens is None else int(max_tokens * HEADROOM)
    forced = limit is not None and before > limit
    if forced:
        check_limit(max_tokens)
    result = Compacted(text, None, before, before)
    if forced or before > _SMALL_TOKENS:
        originals = [text]
        shorter = _reduce(originals, kind, before, limit, reader)
        if forced or (shorter.tokens_after < before * _WORTHWHILE_SHARE and len(shorter.text) < len(text)):
            try:
                for original in originals:
                    saved.save(original, home)
                result = shorter
            except KitError:
                # With no way back to what would be left out, only a hard limit leaves anything out.
                if forced:
                    result = _reduce([text], kind, before, limit, None)
    ledger.record(home, event="output", before=before, after=result.tokens_after)
    return result


def check_kind(kind: str | None) -> None:
    if kind is not None and kind not in KINDS:
        raise InputError(f"{kind!r} is not a kind of output. Use one of: {', '.join(KINDS)}.")


def check_limit(max_tokens: int | None) -> None:
    if max_tokens is not None and max_tokens < FEWEST_TOKENS:
        raise InputError(
            f"max_tokens={max_tokens} leaves no room for a handle. Give {FEWEST_TOKENS} or more."
        )


def _reduce(
    originals: list[str], kind: str | None, before: int, limit: int | None, reader: str | None
) -> Compacted:
    name, draft, tokens = _draft(originals, kind, limited=limit is not None)
    handles = [saved.handle_of(original) for original in originals]
    source = f"full: {reader} {handles[0]}" if reader else "the original could not be saved"
    if reader and len(handles) > 1:
        source += f"; line numbers are those of its text, {handles[1]}"

    def result(body: str, lost: int, *, footer: bool = True) -> Compacted:
        note = f"[{lost} failures or changes omitted; {source}]" if lost else f"[{source}]"
        text = f"{body}\n{note}" if body else note
        after = estimate_tokens(text)
        if footer:
            after += estimate_tokens(_footer(before, after, name))
            text += _footer(before, after, name)
        return Compacted(text, name, before, after, handles[0] if reader else None, lost)

    density = min(len(originals[0]) / before, _PROSE_DENSITY) if len(originals) == 1 else _PROSE_DENSITY
    if limit is None:
        return result(*draft.excerpt(int(tokens * density), strict=False))
    frame = result("", 1).tokens_after
    room = int(limit * density * 1.2)
    while limit > frame and room > 10:
        fitted = result(*draft.excerpt(room, strict=True))
        if fitted.tokens_after <= limit:
            return fitted
        room = int(min(room, len(fitted.text) * 1.5) * min(0.95, limit / fitted.tokens_after))
    lost = draft.excerpt(0, strict=True).lost_failures
    if (fitted := result("", lost)).tokens_after <= limit:
        return fitted
    source = handles[0] if reader else "not saved"
    return result("", lost, footer=False)


def _footer(before: int, after: int, name: str) -> str:
    return f"\n[hypa: {before}→{after} tok, -{100 * max(before - after, 0) // before}%, reducer={name}]"


def _draft(originals: list[str], kind: str | None, *, limited: bool) -> tuple[str, _Draft, int]:
    """A reducer's name, its work and its usual room. A page's visible text is added to `originals`."""
    text = _as_displayed(originals[0])
    if re.match(r'\s*[\[{"]', text):
        from kit.compact.jsontree import Tree

        with suppress(ValueError):
            return "json", Tree(text), Tree.tokens
    if kind != "code" and re.match(_HTML, text[:5000]):
        from kit.documents import extract

        with suppress(UnreadableError):
            originals.append(extract(text.encode("utf-8", "replace"), "page.htm").text)
            return "filing", REDUCERS["prose"].run(originals[1]), REDUCERS["prose"].tokens
    named = None if kind == "generic" else REDUCERS.get("prose" if kind == "filing" else kind or "")
    reducer = named or recognise(text)
    return reducer.name, reducer.run(text, limited=limited), reducer.tokens


def _as_displayed(text: str) -> str:
    """The text without colours and redrawn progress bars. Its lines keep their numbers."""
    text = text.removeprefix("\ufeff") or text
    if "\x1b" in text:
        text = re.sub(_TERMINAL_CODES, "", text) or " "
    # In a diff, a line end may be the whole change.
    if "\r" not in text or "\n@@ -" in text:
        return text
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(_last_drawn(line) if "\r" in line else line for line in lines) or " "


def _last_drawn(line: str) -> str:
    drawn = list(dict.fromkeys(filter(None, line.split("\r"))))
    kept = [drawn[n] for n in failing_lines(drawn[:-1])]
    if len(drawn) > 1 and not kept:
        return f"… {drawn[-1]}"
    return " … ".join([*kept, *drawn[-1:]]).removeprefix(" ")
