from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def open(locator: str, /, *, context: int = 400, session: VerbSession = DEFAULTS) -> Result:
    """Show the source that a locator points to, in context.

    Example: `kit open "evidence://ACME/VERSION/PATH?sha256=HASH#bytes=START-END"`

    Args:
        locator: A locator, or a whole Markdown citation.
        context: How many characters to show on each side.
    """
    return await (await session.client()).open(locator, context_chars=context)
