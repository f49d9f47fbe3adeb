"""Which two filings a diff compares, and fetching them."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from kit.analysis import filings
from kit.analysis.diff.comparing import compare
from kit.analysis.diff.result import Choices, Diff, kinds_named
from kit.analysis.filings.choosing import FileFilter
from kit.analysis.filings.supplier import FileSupplier
from kit.analysis.outline.releases import topic_named
from kit.analysis.quoting.pinned import PinnedText
from kit.errors import InputError, NotFoundError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from kit.wire.evidence import Skipped

_UNDATED = "Its date is not known, so it may be the latest. Name the two files to compare."


class DiffChoice(NamedTuple):
    """The options of `Snapshot.diff`."""

    old: str | None
    new: str | None
    section: str | None
    form: str | None
    kind: Choices
    about: Choices


async def diff_of(
    supplier: FileSupplier,
    inventory: Inventory,
    earlier: Inventory | None,
    choice: DiffChoice,
    read: Callable[[Store, Inventory, File], PinnedText] = PinnedText,
) -> Diff:
    """`earlier` is another version that holds the old file."""
    old, new, section, form, kind, about = choice
    kinds_named(kind)
    unjudged: list[Skipped] = []
    if old is None:
        form = form or await _form_for(supplier, inventory, section, about)
        old, new, unjudged = await _latest_pair(supplier, inventory, earlier, form, new)
    elif new is None and earlier is None:
        raise InputError(f"Name a second file to compare with {old}, or an earlier version (from_version).")

    async def side(listed: Inventory, path: str) -> PinnedText:
        file = listed.file(path)
        await supplier.fetch(listed, [file])
        return await asyncio.to_thread(read, supplier.store, listed, file)

    documents = await side(earlier or inventory, old), await side(inventory, new or old)
    diff = await asyncio.to_thread(compare, *documents, section)
    diff.skipped += unjudged
    return diff.where(kind=kind, about=about)


async def _form_for(supplier: FileSupplier, inventory: Inventory, section: str | None, about: object) -> str:
    """Guidance is in releases, where the ticker has them."""
    subject = section or about
    if not isinstance(subject, str) or topic_named(subject, whole=True) != "guidance":
        return "10-K"
    if not section:
        try:
            await _latest_pair(supplier, inventory, None, "release", None)
        except (InputError, NotFoundError):
            return "10-K"
    return "release"


async def _latest_pair(
    supplier: FileSupplier, inventory: Inventory, earlier: Inventory | None, form: str, new: str | None
) -> tuple[str, str, list[Skipped]]:
    """The older path, the newer, and files that may belong among them. `earlier` is another version."""
    wanted, unjudged = FileFilter(form), dict[str, Skipped]()

    async def reports_in(listed: Inventory) -> list[str]:
        files, skipped = await supplier.chosen(listed, None, wanted)
        reports = filings.whole_reports(files, wanted.kind)
        skipped += [
            Skipped(path=file.path, reason=_UNDATED) for file in reports if not filings.is_dated(file)
        ]
        unjudged.update((entry.path, entry) for entry in skipped)
        return [file.path for file in reports]

    new = new or (await reports_in(inventory))[-1]
    paths = await reports_in(inventory if earlier is None else earlier)
    if earlier is None and new in paths:
        paths = paths[: paths.index(new)]
    if not paths:
        raise InputError(f"{inventory.ticker} has no {form} before {new}. Name the two files to compare.")
    return paths[-1], new, list(unjudged.values())
