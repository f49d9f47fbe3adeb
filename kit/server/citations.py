"""What writes to the board and the wiki need of the evidence, as jobs for `Workspace.on_evidence`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kit.server.workspace import Workspace

if TYPE_CHECKING:
    from kit.analysis.memos.sources import Sources

Pins = Mapping[str, str] | None


def _sources(workspace: Workspace, pins: Pins = None) -> "Sources":
    from kit.analysis.memos.sources import Sources

    return Sources(workspace.store, workspace.store.catalog(workspace.origin), pins)


async def expanded(workspace: Workspace, text: str, pins: Pins = None) -> str:
    """With full locators for short ones. Only a text that has a short one waits for the evidence."""
    from kit.analysis.quoting.short import SHORT_LOCATOR

    return await workspace.on_evidence(_expand, text, pins) if SHORT_LOCATOR.search(text) else text


async def _expand(workspace: Workspace, text: str, pins: Pins) -> str:
    from kit.analysis.memos.expanding import expand_or_refuse

    return await expand_or_refuse(text, _sources(workspace, pins))


async def failures(workspace: Workspace, saved: str, pins: Pins) -> dict[str, Any]:
    from kit.research.verifying import failures_in

    return await failures_in(saved, _sources(workspace, pins))


async def of_page(workspace: Workspace, *parts: Any) -> dict[str, Any]:
    """`parts` are `check_page`'s."""
    from kit.wiki.citations import check_page

    thesis, drivers, body, edges = parts
    return (await check_page(thesis, drivers, body, edges, lambda: _sources(workspace))).to_json()
