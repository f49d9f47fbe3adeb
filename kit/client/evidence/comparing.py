"""`snapshot.diff`: choosing and fetching the two sides of a comparison."""

from __future__ import annotations

import asyncio
import re
from typing import TYPE_CHECKING

from kit.client.transport.loop import on_loop
from kit.errors import InputError

if TYPE_CHECKING:
    from kit.analysis.diff import Diff
    from kit.client.evidence.snapshot import Snapshot


@on_loop
async def diff(
    self: Snapshot,
    old: str | None = None,
    new: str | None = None,
    *,
    section: str | None = None,
    from_version: str | None = None,
    form: str = "10-K",
) -> Diff:
    """The passages added, removed or reworded between two files. Moves and page furniture do not count.

    Args:
        old: The earlier file. With no paths, the two latest filings of `form` are compared.
        new: The later file. By default the same path as `old`, which needs `from_version`.
        section: Only this Item, such as "1A" or "Risk Factors".
        from_version: The version that holds the earlier file. By default this one.
    """
    from kit.analysis.diff import compare

    earlier = await self.client.evidence.snapshot(self.ticker, from_version) if from_version else self
    if old is None:
        new = new or (await _filings(self, form))[-1]
        paths = await _filings(earlier, form)
        if not from_version and new in paths:
            paths = paths[: paths.index(new)]
        if not paths:
            raise InputError(f"{self.ticker} has no {form} before {new}. Name the two files to compare.")
        old = paths[-1]
    elif new is None and not from_version:
        raise InputError(f"Name a second file to compare with {old}, or an earlier version (from_version).")
    return await asyncio.to_thread(
        compare, await earlier.document(old), await self.document(new or old), section
    )


async def _filings(snapshot: Snapshot, form: str) -> list[str]:
    """Oldest first. An amendment or a gathered exhibit is only a part, so it is compared only when named."""
    files = await snapshot.chosen(form=form)
    files = [file for file in files if not re.search(r"\d-ex\d[^/]*$", file.path)] or files
    originals = [file for file in files if not (file.form or "").endswith("/A")] or files
    return [file.path for file in sorted(originals, key=lambda f: (f.period_end or f.filed or "", f.path))]
