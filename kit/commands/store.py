from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from cyclopts import App

from kit import settings
from kit.client.shared import shared
from kit.client.transport.loop import run_sync
from kit.commands._copying import copy
from kit.commands._removing import Contents, carry_out, of_ticker
from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result, byte_size, count
from kit.errors import IncompleteError, InputError, NotAllowedError
from kit.progress import progress_bar

if TYPE_CHECKING:
    from kit.store.store import Store

store = App(
    help="Show the size of the store, free space in it, copy it or repair it.\n\n"
    "Example: `kit store remove NVDA --old`"
)
store.command(copy)


def _open(session: VerbSession, *, to_remove: bool = True) -> tuple[Store, str | None]:
    """The store, and the server that the user named. No server is contacted."""
    from kit.store.store import Store, team_or_own_store

    options = session.options()
    if settings.text("KIT_STORE") and options.server == "local":
        from kit.store.bucket.storage import NO_REMOVAL

        if to_remove:
            raise NotAllowedError(f"{NO_REMOVAL} To free space on this machine, unset KIT_STORE first.")
        return team_or_own_store(offline=options.offline), None
    if options.target is None:
        return Store(settings.home()), None
    client = run_sync(shared.get(options if options.target == "demo" else replace(options, offline=True)))
    return client.store, client._mirror.catalog.origin


@store.default
def size(*, session: VerbSession = DEFAULTS) -> Result:
    """Show the size of the store, and the versions in it.

    Example: `kit store`
    """
    from kit.store.cleanup import Survey, size_of

    opened, _ = _open(session, to_remove=False)
    with progress_bar("Measuring the store"):
        survey = Survey(opened)
        spare = 0 if opened.storage.remote else survey.waste().size
    files, caches = size_of(survey.blobs), size_of(survey.caches)
    if opened.storage.remote:
        title = (
            f"{byte_size(files)} of files in {opened.storage}, {byte_size(caches)} of caches in {opened.home}"
        )
    else:
        parts = f"{byte_size(files)} of files, {byte_size(caches)} of caches"
        title = f"{byte_size(survey.size)} in {opened.home}: {parts}"
    return Contents(
        title,
        survey.held,
        [f"`kit store clean` would free {byte_size(spare)}."] if spare else [],
        home=str(opened.home),
        size=survey.size,
        files_size=files,
        caches_size=caches,
        reclaimable=spare,
    )


@store.command
def remove(
    ticker: str | None = None,
    /,
    *,
    version: str | None = None,
    old: bool = False,
    yes: bool = False,
    dry_run: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Remove a ticker, or old versions. It shows what would go, and asks first.

    Example: `kit store remove NVDA --old`

    Args:
        ticker: The company. With --old, leave it out for all of them.
        version: Only this version.
        old: Only the versions that are neither current nor pinned by the lock file.
        yes: Do not ask.
        dry_run: Only show what would go.
    """
    from kit.client.evidence.lock import Lock
    from kit.store.cleanup import Survey

    if not ticker and (version or not old):
        raise InputError("Name a ticker to remove, or use --old for the old versions of all of them.")
    opened, server = _open(session)
    with progress_bar("Measuring the store"):
        held = [row for row in Survey(opened).held if server in (None, row.server)]
    chosen = of_ticker(held, ticker, version) if ticker else held
    lock = Lock(session.options().lock, server="")
    pins = lock.all()
    pinned = [row for row in chosen if pins.get((row.ticker, row.server)) == row.version]
    fate = "so it stays" if old else "and runs that use the lock will need it again"
    notes = [f"{lock.path} pins {row.ticker} at {row.version}, {fate}." for row in pinned]
    if old:
        # Where no version is known to be current, none is known to be old.
        followed = {(row.server, row.ticker) for row in held if row.current}
        chosen = [
            row
            for row in chosen
            if (row.server, row.ticker) in followed and not row.current and row not in pinned
        ]
    if any(row.server == "local" for row in chosen):
        notes.append(
            "No server has a copy of local versions. A citation verifies while any version has its file."
        )
    return carry_out(opened, chosen, notes, yes=yes, dry_run=dry_run)


@store.command
def clean(*, yes: bool = False, dry_run: bool = False, session: VerbSession = DEFAULTS) -> Result:
    """Remove files that no version lists, unfinished downloads and stale caches. Every version stays.

    Example: `kit store clean`

    Args:
        yes: Do not ask.
        dry_run: Only show what would go.
    """
    return carry_out(_open(session)[0], [], [], yes=yes, dry_run=dry_run)


@store.command
def repair(*, drop_lost: bool = False, session: VerbSession = DEFAULTS) -> Result:
    """Mend the damaged histories and caches that `kit doctor` finds.

    Example: `kit store repair`

    Args:
        drop_lost: Give up the versions whose lists are damaged, and go back to the newest that is sound.
    """
    from kit.store import repair as repairing

    with progress_bar("Repairing"):
        done, left = repairing.repair(_open(session, to_remove=False)[0], drop_lost=drop_lost)
    title = "Repaired the store" if done else "No history, list or cache needs repair"
    report = Contents("The store is still damaged" if left else title, [], done + left)
    if left:
        raise IncompleteError(
            f"{left[0]} Restore them with `kit store copy BACKUP local`, or give them up with --drop-lost.",
            report,
        )
    return report


@store.command
def upgrade(*, session: VerbSession = DEFAULTS) -> Result:
    """Move to this release's format, which takes less space. Earlier releases then refuse the store.

    Example: `kit store upgrade`
    """
    from kit.store import repair as repairing

    opened, _ = _open(session, to_remove=False)
    with progress_bar("Upgrading"):
        rewritten = repairing.upgrade(opened)
    title = f"{opened.storage} has format {opened.format.number}; {count(rewritten, 'list')} rewritten"
    return Contents(title, [], [], format=opened.format.number, rewritten=rewritten)
