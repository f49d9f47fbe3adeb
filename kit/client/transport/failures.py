"""What went wrong with a request, in the user's terms, and whether trying again could help."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

import mcp
import mcp_types as types
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from pydantic import ValidationError

from kit.errors import BY_NAME, InputError, KitError, ServerError, ServerTimeoutError, UnreachableError
from kit.net.retry import RETRIES, Failure
from kit.net.secrets import redact

CONNECTING = "connecting"
MAX_QUOTED = 1000


def timed_out(server: str, seconds: float) -> Failure:
    cause, remedy = f"{server} gave no reply in {seconds:g} s.", "Try again, or ask for less at a time."
    # One retry only, since each try costs the whole window.
    return Failure(ServerTimeoutError, cause, remedy, retries=1, may_have_run=True)


def broken(server: str) -> Failure:
    cause = f"The connection to {server} broke before the reply came."
    return Failure(UnreachableError, cause, "The next call reopens it.", retries=RETRIES, may_have_run=True)


def not_mcp(server: str, sign: str) -> Failure:
    remedy = "Check the address: its path is usually /mcp, or /sse for a legacy server."
    return Failure(ServerError, f"{server} does not answer as an MCP server: {sign}.", remedy)


def explain(error: BaseException, server: str, doing: str, seconds: float) -> Failure:
    """The Failure behind whatever the SDK raised."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    report = "Check it with `kit doctor`, and tell its operator."
    match error:
        case (Failure() as failure) | Exception(__cause__=Failure() as failure):
            # Several callers may be waiting on one session, and each adjusts its own copy.
            return replace(failure)
        case RequestTimeoutError() | TimeoutError():
            return timed_out(server, seconds)
        case ConnectionClosedError() | SessionNotFoundError():
            return broken(server)
        case ValidationError() | mcp.MCPError(code=types.PARSE_ERROR):
            cause = f"{server} sent something other than an MCP reply during {doing}."
            return Failure(ServerError, cause, report, retries=1, may_have_run=True)
        case mcp.MCPError(code=types.INVALID_PARAMS) if doing != CONNECTING:
            said = redact(error.message)[:MAX_QUOTED]
            if doing[:80] in said or said.endswith("."):
                return Failure(InputError, said)
            return Failure(InputError, f"{server} refused {doing}: {said}.", "Check its name and arguments.")
    said = redact(str(error) or type(error).__name__)[:MAX_QUOTED].rstrip(".")
    transient = isinstance(error, mcp.MCPError) and error.code == types.INTERNAL_ERROR
    cause = f"{server} failed during {doing}: {said}."
    return Failure(ServerError, cause, report, retries=RETRIES if transient else 0, may_have_run=transient)


def tool_error(tool: str, text: str) -> KitError:
    """A kit server names the kind of its error, so that callers catch the same class on any transport."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        sent: dict[str, Any] = json.loads(text)
        return BY_NAME.get(sent["kind"], ServerError)(redact(sent["error"]))
    return ServerError(f"{tool} failed: {redact(text)[:MAX_QUOTED] or 'the server gave no reason'}")
