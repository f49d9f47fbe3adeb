from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def doctor(ticker: str | None = None, /, *, session: VerbSession = DEFAULTS) -> Result:
    """Check the token, the protocol, the tools, their replies and the store. It changes nothing.

    Example: `kit doctor NVDA --server https://hyperdd.com/mcp`

    Args:
        ticker: A company that the server has, to try the evidence tools on.
    """
    from kit.client.checkup import checkup

    return await checkup(session.options(), ticker)
