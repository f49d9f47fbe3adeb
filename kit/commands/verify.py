import asyncio
from pathlib import Path

from kit.commands._session import DEFAULTS, FreeText, VerbSession
from kit.display import Result
from kit.errors import InputError


async def verify(
    memo: Path | None = None,
    /,
    *,
    text: FreeText | None = None,
    strict: bool = False,
    html: Path | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Check every quote and number in a memo or a notebook. Fails unless all are borne out.

    Example: `kit verify memo.md --html memo.html`

    Args:
        memo: A Markdown file or an .ipynb notebook.
        text: The memo's Markdown, in place of a file.
        strict: Also fail if a number has no citation.
        html: Also write the marked-up memo to this self-contained page.
    """
    source = text if memo is None else memo
    if source is None or (memo is not None and text is not None):
        raise InputError("Give one memo: a file, as in `kit verify memo.md`, or --text.")
    verdict = await (await session.client()).verify(source, strict=strict)
    if html:
        await asyncio.to_thread(verdict.export, html)
    return verdict
