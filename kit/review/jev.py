"""The one request to TypeSafe, through its own SDK."""

from __future__ import annotations

import asyncio
import json
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from kit import settings
from kit.errors import KitError
from kit.net.secrets import guard_logs, keep_secret, redact

if TYPE_CHECKING:
    from typesafe_sdk import AsyncTypeSafeClient, SystemOneResponse, TypeSafeAPIError

KEY_VARIABLE = "TYPESAFE_API_KEY"
URL_VARIABLE = "TYPESAFE_BASE_URL"
SECONDS = 60
SHOWN = 300
MAYBE_CHARGED = "It was sent once and may have been charged. See `kit evaluate usage` before you try again."


class NoVerdict(KitError):
    """Why an evaluation ends without findings. `status` is the word that a program tests."""

    def __init__(self, status: str, reason: str, request_id: str | None = None) -> None:
        super().__init__(reason)
        self.status = status
        self.request_id = request_id


def safe(text: str) -> str:
    """The provider's words, which may echo the key. They are cut only after it is hidden."""
    return redact(text)[:SHOWN]


def checked_url(address: str) -> str:
    """Where the key may go: over HTTPS, or over plain HTTP to this machine."""
    from kit.connections.rules import clean_origin

    url = urlsplit(address)
    return clean_origin(f"{url.scheme}://{url.netloc}") + url.path


class Jev:
    """Good for one request. Making it is slow and blocks, since it imports the SDK."""

    def __init__(self) -> None:
        key = settings.text(KEY_VARIABLE)
        if not key:
            raise NoVerdict("no_key", f"{KEY_VARIABLE} is not set. Export it where the server starts.")
        keep_secret(key)
        try:
            import typesafe_sdk as sdk
        except ImportError:
            raise NoVerdict(
                "not_configured", 'Jev needs its SDK. In your clone, run `pip install ".[jev]"`.'
            ) from None
        import httpx2

        from kit.net.transport import build_transport

        guard_logs()
        variable = "KIT_JEV_TIMEOUT"
        try:
            self._seconds = settings.whole_number(variable, SECONDS)
            variable = URL_VARIABLE
            base_url = checked_url(settings.text(variable) or sdk.constants.DEFAULT_BASE_URL)
            variable = f"{KEY_VARIABLE} and any proxy setting"
            self._client: AsyncTypeSafeClient = sdk.AsyncTypeSafeClient(
                api_key=key,
                base_url=base_url,
                retry=sdk.RetryPolicy(max_retries=0),
                timeout=self._seconds,
                transport=build_transport(httpx2.AsyncHTTPTransport, httpx2.Proxy, base_url),
            )
        except (KitError, ValueError, ImportError, httpx2.InvalidURL, sdk.TypeSafeError) as error:
            raise NoVerdict("not_configured", f"Check {variable}. {safe(str(error))}") from None

    async def ask(self, state: dict[str, Any], questions: dict[str, Any]) -> SystemOneResponse:
        import typesafe_sdk as sdk

        try:
            # The SDK's own limit is for each read, which a reply that trickles in would never reach.
            async with self._client, asyncio.timeout(self._seconds):
                return await self._client.system_one(state, questions)
        except TimeoutError:
            raise NoVerdict("timeout", f"Jev did not answer in {self._seconds} s. {MAYBE_CHARGED}") from None
        except sdk.TypeSafeAPIResponseValidationError as error:
            reason = (
                f"Jev's reply cannot be read, at {safe(error.field_path) or 'its start'}. {MAYBE_CHARGED}"
            )
            raise NoVerdict("bad_reply", reason, error.request_id) from None
        except sdk.TypeSafeAPIError as error:
            raise NoVerdict("provider_error", _refusal(error), error.request_id) from None
        except sdk.TypeSafeError as error:
            reason = f"The request to Jev failed: {safe(str(error)).rstrip('.')}. {MAYBE_CHARGED}"
            raise NoVerdict("provider_error", reason) from None


def _refusal(error: TypeSafeAPIError) -> str:
    # A provider tends to echo part of a key that it refuses, and a part cannot be recognised.
    if error.status in (401, 403):
        return f"TypeSafe refused the key (HTTP {error.status}). Check {KEY_VARIABLE}."
    if error.status == 429:
        return "TypeSafe is limiting requests (HTTP 429). Wait, check the account's quota, and try again."
    if error.status < 400:
        return f"TypeSafe redirected (HTTP {error.status}), which is not followed. Check {URL_VARIABLE}."
    said = f": {safe(json.dumps(error.body, ensure_ascii=False))}" if error.body else ""
    remedy = MAYBE_CHARGED if error.status >= 500 else "Correct the request, or send a shorter one."
    return f"TypeSafe answered HTTP {error.status}{said}. {remedy}"
