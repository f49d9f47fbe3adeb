"""Which two filings a diff compares, where only their form is named."""

from kit.analysis import filings
from kit.analysis.filings.choosing import FileFilter
from kit.client.evidence import describing
from kit.client.evidence.mirror import Mirror
from kit.errors import InputError, NotFoundError
from kit.store.inventory import Inventory
from kit.wire.evidence import Skipped

_UNDATED = "Its date is not known, so it may be the latest. Name the two files to compare."


async def form_for(mirror: Mirror, inventory: Inventory, section: str | None, about: object) -> str:
    """Guidance is in releases, where the ticker has them."""
    from kit.analysis.release_sections import topic_named

    subject = section or about
    if not isinstance(subject, str) or topic_named(subject, whole=True) != "guidance":
        return "10-K"
    if not section:
        try:
            await latest_pair(mirror, inventory, None, "release", None)
        except (InputError, NotFoundError):
            return "10-K"
    return "release"


async def latest_pair(
    mirror: Mirror, inventory: Inventory, earlier: Inventory | None, form: str, new: str | None
) -> tuple[str, str, list[Skipped]]:
    """The older path, the newer, and files that may belong among them. `earlier` is another version."""
    wanted, unjudged = FileFilter(form), dict[str, Skipped]()

    async def reports_in(listed: Inventory) -> list[str]:
        files, skipped = await describing.choose(mirror, listed, None, wanted)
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
