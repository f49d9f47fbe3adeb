from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def status(call_id: str | None = None, /, *, session: VerbSession = DEFAULTS) -> Result:
    """Show how the latest gather is going, or how it went.

    Example: `kit status`

    Args:
        call_id: Another recent run.
    """
    return await (await session.client()).status(call_id)
