"""What a model's server says when it refuses, and what the user can do about it."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from kit.agent.models import OUTPUT_VARIABLE, NoCreditError
from kit.agent.values import scrubbed
from kit.client.transport.tokens import Token
from kit.errors import AuthenticationError, NotFoundError, ServerError
from kit.net.retry import RETRIES, Failure, rate_limited

LONGEST_REASON = 600
_MODERATION_WORDS = re.compile("(?i)moderation|flagged|guardrail")
_MODERATION_FIELDS = ("reasons", "flagged_input", "patterns")


class ProviderReport(NamedTuple):
    said: str
    status: int | None
    """The HTTP status that the error gives as its code."""
    is_moderation: bool


def reported(body: Any) -> ProviderReport:
    error = _error_object(body)
    said, code, metadata = _message(error), str(error.get("code")), error.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else {}
    is_moderation = bool(_MODERATION_WORDS.search(said)) or any(map(metadata.get, _MODERATION_FIELDS))
    # OpenRouter's own message is often only "Provider returned error".
    if cause := metadata.get("raw") or metadata.get("reasons") or metadata.get("patterns"):
        said += f" ({metadata.get('provider_name') or 'cause'}: {_cause(cause)})"
    said = " ".join(scrubbed(said).split())[:LONGEST_REASON].rstrip(".")
    return ProviderReport(said, int(code) if re.fullmatch("[45][0-9][0-9]", code) else None, is_moderation)


def _error_object(body: Any) -> dict[str, Any]:
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return {"message": body}
    return _error_object(body["error"]) if isinstance(body.get("error"), dict) else body


def _message(error: dict[str, Any]) -> str:
    return str(error.get("message", error) or "no reason given")


def _cause(given: Any) -> str:
    """A list of reasons, or the provider's own error as text, as an object or as JSON."""
    with suppress(ValueError, TypeError, RecursionError):
        given = json.loads(given)
    if isinstance(given, list) and all(isinstance(reason, str) for reason in given):
        return ", ".join(given)
    return _message(_error_object(given))


def refusal(
    status: int, cause: str, *, is_moderation: bool, wait: float | None, key: Token | None
) -> Failure:
    if status == 403 and is_moderation:
        return Failure(ServerError, cause, "The input was refused. Reword it, or choose another model.")
    if status in (401, 403):
        remedy = f"Check the key in {key.variable}." if key else "Name its key's variable with api_key_env."
        return Failure(AuthenticationError, cause, remedy)
    if status == 402:
        # With Retry-After, the credit is only held by other requests that are still running.
        remedy = f"Add credit, or reserve less for each reply with {OUTPUT_VARIABLE}."
        return Failure(NoCreditError, cause, remedy, retries=RETRIES if wait else 0, retry_after=wait)
    if status == 429:
        return rate_limited(cause, wait)
    if status >= 500 or status == 408:
        return Failure(ServerError, cause, "Try again later.", retries=RETRIES, retry_after=wait)
    if status == 404:
        return Failure(NotFoundError, cause, "Check the model's name, and that the base URL ends in /v1.")
    return Failure(ServerError, cause, "Check that the model takes tools and a prompt this long.")
