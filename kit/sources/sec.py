"""Access to SEC's servers on their terms: a declared identity, and under ten requests a second."""

import re
import unicodedata
from contextlib import suppress

from kit import settings
from kit.connections import Stream, define_connection
from kit.errors import AuthenticationError, KitError, NotAllowedError
from kit.sources.fetcher import MAX_FILE_BYTES, Absent, Fetcher
from kit.sources.pace import Pace
from kit.sources.source import Visit

SITE = "https://www.sec.gov"
DATA_SITE = "https://data.sec.gov"
# SEC counts arrivals, and requests that leave a tenth of a second apart can arrive closer than that.
SECONDS_BETWEEN_REQUESTS = 0.12
_EMAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
# SEC's storage answers 403 with this for some files that it lacks. A ban is a web page.
_NO_SUCH_FILE = re.compile(rb"<Code>\s*(?:AccessDenied|NoSuchKey)\s*</Code>|\A\s*AccessDenied\s*\Z")
_REFUSAL_BYTES = 4096
_HOW_TO_DECLARE = 'Set KIT_EDGAR_IDENTITY="Your Name you@example.com", or `identity` in sources.toml.'


def stand_in(in_manifest: str | None = None) -> str | None:
    """The base URL that replaces both of SEC's hosts, if there is one."""
    return (settings.text("KIT_EDGAR_URL") or in_manifest or "").rstrip("/") or None


def _user_agent(in_manifest: str | None) -> str:
    declared = settings.text("KIT_EDGAR_IDENTITY") or in_manifest or ""
    identity = " ".join(unicodedata.normalize("NFKD", declared).encode("ascii", "ignore").decode().split())
    if not (_EMAIL.search(identity) and re.search("[A-Za-z]", _EMAIL.sub("", identity))):
        raise NotAllowedError(
            "SEC asks every program to send its user's name, in Latin letters, and e-mail address, "
            f"so nothing was requested. {_HOW_TO_DECLARE}"
        )
    return identity


class SecFetcher(Fetcher):
    from_edgar = True

    def __init__(self, visit: Visit, origin: str, identity: str | None) -> None:
        headers = {"User-Agent": _user_agent(identity)}
        connection = define_connection(
            id=visit.name, origin=origin, headers=headers, max_bytes=MAX_FILE_BYTES
        )
        super().__init__(visit, connection, Pace(visit.store.home / "edgar.pace", SECONDS_BETWEEN_REQUESTS))

    async def refusal(self, reply: Stream) -> KitError:
        if reply.status_code != 403:
            return await super().refusal(reply)
        body = b""
        with suppress(KitError):
            async for chunk in reply.chunks():
                if len(body := body + chunk) > _REFUSAL_BYTES:
                    break
        if _NO_SUCH_FILE.search(body):
            return Absent(f"SEC has no file at {reply.url} (403 AccessDenied). Check it, then gather again.")
        return self._blocked()

    def error_page(self, reply: Stream, what: str) -> KitError:
        blocked = re.search("undeclared automated|rate threshold", what, re.IGNORECASE)
        return self._blocked() if blocked else super().error_page(reply, what)

    def _blocked(self) -> KitError:
        # Each further request would lengthen the block.
        return self.halt(
            AuthenticationError(
                "SEC refused the request with its 403 page. It does that when it takes the caller for an "
                "undeclared automated tool, or when one network sends over 10 requests a second. Check that "
                "KIT_EDGAR_IDENTITY has your real name and e-mail address, wait ten minutes, and try again."
            )
        )
