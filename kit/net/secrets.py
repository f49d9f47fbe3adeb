"""Keeping tokens and signed URLs out of displays, errors and other libraries' logs."""

import logging
import re
import traceback

HIDDEN = "<hidden>"
# It starts with a plain literal, which the engine finds many times faster than a case-blind "http".
_SIGNED_URL = re.compile(
    r"(://[^\s\"'?]{1,2000})\?[^\s\"']{0,4000}?(?i:sig|token|credential|key|expires|hmac|jwt|secret)[\w-]{0,40}=[^\s\"']*"
)
_TALKATIVE_LIBRARIES = {
    *("httpx", "httpx2", "httpcore", "httpcore2"),
    *("mcp", "sse_starlette", "typesafe_sdk", "uvicorn"),
}
# Hiding anything shorter would garble ordinary words.
_SHORTEST_SECRET = 6

_secrets: list[str] = []


def keep_secret(secret: str) -> None:
    """From now on, `redact` hides this text."""
    if len(secret) >= _SHORTEST_SECRET:
        # Longest first, so that one secret inside another leaves no part of it showing.
        _secrets[:] = sorted({*_secrets, secret}, key=len, reverse=True)


def redact(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, HIDDEN)
    return _SIGNED_URL.sub(rf"\1?{HIDDEN}", text) if "?" in text else text


def _redact_record(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    if (redacted := redact(message)) != message:
        record.msg, record.args = redacted, None
    if record.exc_info and record.exc_info[1]:
        error = record.exc_info[1]
        # A parser quotes its input cut short, and a piece of a secret cannot be recognised.
        quotes_a_reply = record.name.startswith("mcp.client")
        record.exc_text = (
            type(error).__name__ if quotes_a_reply else redact("".join(traceback.format_exception(error)))
        )
        record.exc_info = None
    return True


def guard_logs() -> None:
    """Redact what the HTTP libraries log. A filter covers one logger, so call this after their import."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _TALKATIVE_LIBRARIES:
            logging.getLogger(name).addFilter(_redact_record)
