"""Which of the files that report one period is believed: one rule for concepts, metrics and statements."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeVar

from kit.analysis.figures.figure import Figure
from kit.analysis.filings.calendar import kind_of_file
from kit.documents.forms import kind_of
from kit.store.file import File

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

IN_PASSING, UNAUDITED, FILED = range(3)
"""A source's standing: a proxy or the like, then a release or an unknown file, then a periodic report."""
MAX_PLACES = 100


class Reported(NamedTuple):
    """What one file says of one period."""

    figure: Figure
    file: File
    order: int
    """The file's place among the company's, oldest first."""
    slack: Decimal
    """How far rounding may have moved it."""

    @property
    def value(self) -> Decimal:
        return self.figure.value or Decimal(0)

    @property
    def standing(self) -> int:
        return standing_of(self.file)

    @property
    def weakness(self) -> tuple[Decimal, bool]:
        """Of files that agree, the more exact is cited, and then the audited one."""
        return self.slack, kind_of_file(self.file) != "annual"

    def differs(self, other: "Reported") -> bool:
        """By more than rounding explains."""
        return abs(self.value - other.value) > max(self.slack, other.slack)


class Settled(NamedTuple):
    chosen: Reported
    latest: Reported
    """The last file to confirm it. That may have only rounded it."""
    before: Reported | None
    """What it restates."""
    notes: list[str]


def standing_of(file: File) -> int:
    if kind_of_file(file) in ("annual", "quarterly"):
        return FILED
    is_other_form = file.form and kind_of(file.form) == "other" and file.kind != "release"
    return IN_PASSING if is_other_form else UNAUDITED


def slack_of(decimals: int | None) -> Decimal:
    """Half of the last place that counts."""
    if decimals is None or decimals >= MAX_PLACES:
        return Decimal(0)
    return Decimal(5).scaleb(-max(decimals, -MAX_PLACES) - 1)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def settle(repeats: Sequence[Reported], when: str) -> Settled:
    """The latest file of the best standing, unless it only rounds an earlier one. `when` is for the notes."""
    if len(repeats) == 1:
        return Settled(repeats[0], repeats[0], None, [])
    standing = max(one.standing for one in repeats)
    in_files = grouped((one for one in repeats if one.standing == standing), lambda one: one.order)
    *earlier, latest = (min(in_files[order], key=lambda one: one.slack) for order in sorted(in_files))
    chosen = latest
    for one in reversed(earlier):
        if one.differs(chosen):
            break
        if one.weakness < chosen.weakness:
            chosen = one
    notes = []
    if before := next((one for one in earlier if one.differs(chosen)), None):
        notes.append(f"{when} was restated: {before.file.path} had {before.value:,f}.")
    if rival := next((one for one in in_files[latest.order] if one.differs(latest)), None):
        notes.append(f"{latest.file.path} also tags {rival.figure._when()} as {rival.value:,f}. Check it.")
    later = (one for one in repeats if one.order > latest.order or one.standing < min(standing, UNAUDITED))
    if outranked := next((one for one in later if one.differs(chosen)), None):
        other = f"{outranked.file.path} gives {outranked.value:,f} for {when}"
        notes.append(f"{other}, but {chosen.file.path} outranks it.")
    return Settled(chosen, latest, before, notes)
