"""A snapshot's facts, series and tables."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from kit.client.download.fetch import fetch
from kit.client.transport.loop import on_loop

if TYPE_CHECKING:
    from kit.analysis.figures.facts import Facts
    from kit.analysis.figures.names import Dimensions
    from kit.analysis.figures.series import Series
    from kit.analysis.figures.tables import Tables
    from kit.client.evidence.snapshot import Snapshot


@on_loop
async def facts(
    self: Snapshot,
    concept: str | None = None,
    *,
    period: str | None = None,
    unit: str | None = None,
    dimensions: Dimensions | None = None,
    prefix: str | None = None,
    form: str | None = None,
    year: int | None = None,
) -> Facts:
    """The numbers that the filings tag with inline XBRL, each with its citation.

    Args:
        concept: Only this one, such as "us-gaap:Revenues". The prefix may be left out.
        period: "annual", "quarterly", "instant", "6-months", "9-months" or "trailing-year".
        unit: Such as "USD" or "USD/shares".
        dimensions: A member, a list of them, or axes with their members. `{}` means none.
        prefix: Only this file or folder.
        form: Only filings of this form.
        year: Only filings for this fiscal year.
    """
    from kit.analysis.figures.facts import facts_in, may_have_facts

    files = await self.chosen(prefix=prefix, form=form, year=year)
    await fetch(self.client, self.inventory, may_have_facts(files))
    found = await asyncio.to_thread(facts_in, self.client.store, self.inventory, files, concept)
    found.remarks = [*found.remarks, *self.remarks]
    return found.where(concept, period=period, unit=unit, dimensions=dimensions)


async def series(
    self: Snapshot,
    concept: str,
    *,
    period: str | None = None,
    unit: str | None = None,
    dimensions: Dimensions | None = None,
    prefix: str | None = None,
    form: str | None = None,
) -> Series:
    """A concept over time, with each period's figure from the latest filing that reports it.

    By default it is the whole company's annual figure, or else its quarterly or instant one. The options
    are those of `facts`.
    """
    found = await facts(self, concept, prefix=prefix, form=form)
    return found.series(concept, period=period, unit=unit, dimensions=dimensions)


@on_loop
async def tables(
    self: Snapshot,
    words: str | None = None,
    *,
    prefix: str | None = None,
    form: str | None = None,
    year: int | None = None,
    decimal: str | None = None,
) -> Tables:
    """The tables in the snapshot's files, or those that have all of `words`, best first.

    Args:
        prefix: Only this file or folder.
        form: Only filings of this form.
        year: Only filings for this fiscal year.
        decimal: The decimal mark, "." or ",", of CSV files that leave it unclear.
    """
    from kit.analysis.figures.tables import tables_in

    files = await self.stored(prefix=prefix, form=form, year=year)
    found = await asyncio.to_thread(tables_in, self.client.store, self.inventory, files, decimal)
    found.remarks = [*found.remarks, *self.remarks]
    return found.search(words) if words else found
