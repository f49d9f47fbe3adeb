import asyncio
from pathlib import Path

from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def open(
    locator: str, /, *, context: int = 400, html: Path | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """Show the source that a locator points to, in its table or paragraph.

    Example: `kit open "evidence://ACME/VERSION/PATH?sha256=HASH#bytes=START-END" --html filing.html`

    Args:
        locator: A locator, or a whole Markdown citation.
        context: How many characters of other paragraphs or rows may show on each side.
        html: Also write the whole file to this self-contained page, which opens at the place.
    """
    excerpt = await (await session.client()).open(locator, context_chars=context)
    if html:
        await asyncio.to_thread(excerpt.export, html)
    return excerpt
