"""What counts as a ticker and as a path inside a snapshot, and how origins and versions name files."""

import hashlib
import re

from kit.errors import InputError

_TICKER = re.compile(r"[A-Z0-9^][A-Z0-9.&=_-]{0,31}(?<!\.)")
_UNSAFE = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]|^[A-Za-z]:")
MAX_PATH_LENGTH = 1024
LOCAL = "local"
"""The origin of the snapshots that were made in this store."""


def clean_ticker(ticker: str) -> str:
    cleaned = ticker.strip().upper() if isinstance(ticker, str) else ""
    if not _TICKER.fullmatch(cleaned):
        raise InputError(f"{ticker!r} is not a ticker. Write it like NVDA, BRK.B or 2330.TW.")
    return cleaned


def is_safe_path(path: str) -> bool:
    return not _UNSAFE.search(path) and {"", ".", ".."}.isdisjoint(path.split("/"))


def folders_above(*paths: str) -> set[str]:
    return {path[:cut] for path in paths for cut, character in enumerate(path) if character == "/"}


def check_path(path: str) -> str:
    """Refuse a path that could leave the folder that it is joined to."""
    if len(path) > MAX_PATH_LENGTH:
        raise InputError(f"The path {path[:60]!r}... is over {MAX_PATH_LENGTH} characters. Shorten it.")
    if not is_safe_path(path):
        raise InputError(
            f"{path!r} is not a safe path. Use a relative one such as 10-K/2025.htm, "
            "with no '..', backslash or control character."
        )
    return path


def safe_name(name: str) -> str:
    """A file name for any text, that stays distinct where letter case is ignored."""
    if name == LOCAL or re.fullmatch(r"[0-9a-f]{1,40}", name):
        return name
    return "x" + hashlib.sha256(name.encode()).hexdigest()[:24]
