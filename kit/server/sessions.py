"""Session ids that carry the client's name.

Before protocol 2026-07-28 a client gives its name only in `initialize`, and the HTTP server remembers nothing
between requests. The client does send its session id back each time, so any replica can read the name there.
"""

import json
import secrets
from contextlib import suppress
from urllib.parse import quote, unquote

HEADER = "mcp-session-id"


def id_for(body: bytes) -> str | None:
    """A new session id, if `body` is an initialize request."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        message = json.loads(body)
        if message["method"] == "initialize":
            return f"{secrets.token_hex(16)}.{quote(message['params']['clientInfo']['name'][:100])}"
    return None


def client_name(session_id: str) -> str | None:
    return unquote(session_id.partition(".")[2]) or None
