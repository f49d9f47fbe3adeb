"""Bringing a server's files into the store, and from there into a folder. It loads when first used."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kit.client.transport.loop import on_loop

if TYPE_CHECKING:
    from kit.client.download.report import DownloadReport
    from kit.client.evidence.snapshot import Snapshot


@on_loop
async def download(
    self: Snapshot,
    to: str | os.PathLike[str] | None = None,
    *,
    prefix: str | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
) -> DownloadReport:
    """Fetch the files into the store, and with `to` copy them to `to/TICKER/path`.

    If any file fails, the others are kept, and an IncompleteError carries the `report`.

    Args:
        prefix: Only this file or folder.
        overwrite: Replace files in `to` that you have changed.
        dry_run: Report what would happen, and write nothing.
    """
    from kit.client.download.job import Download

    job = Download(self.client, to, prefix=prefix, overwrite=overwrite, dry_run=dry_run)
    return await job.run({self.ticker: self})
