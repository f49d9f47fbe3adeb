from pathlib import Path

from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def watch(
    *paths: Path,
    gather: bool = False,
    tasks: bool = False,
    html: Path | None = None,
    no_wiki: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Report the filings, stale claims and main changes that are new since the last run.

    Example: `kit watch memos --gather --html news.html`

    It exits with 0 for nothing new, 2 for news, 1 if something failed, and 3 for both.

    Args:
        paths: Memos, notebooks, exported workbooks, and folders of them. The wiki is watched too.
        gather: First gather the tickers that they cite.
        tasks: Put one task on the board for each stale document.
        html: Write the report to this self-contained page.
        no_wiki: Leave the wiki out.
    """
    client = await session.client()
    return await client.watch(*paths, gather=gather, tasks=tasks, html=html, wiki=not no_wiki)
