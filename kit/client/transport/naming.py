"""A server's name, for displays, lock files and the store: one spelling, and no secret."""

import hashlib
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from kit.errors import InputError
from kit.net.secrets import HIDDEN, is_secret_name, keep_secret, looks_random

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SETTING = re.compile(r"([\w.-]+)(=|: ?)(.+)", re.DOTALL)


def split_url(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _DEFAULT_PORTS and parts.hostname and parts.port != 0:
            return parts
    # The text is left out, since it may be a token that was pasted in the wrong place.
    raise InputError(
        'That is not a server. Give "demo", "local", a URL such as http://127.0.0.1:8377/mcp, '
        "or a command as a list of words."
    )


def origin(url: str) -> str:
    parts = split_url(url)
    host = f"[{parts.hostname}]" if ":" in str(parts.hostname) else parts.hostname
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def holds_credentials(url: str) -> bool:
    parts = split_url(url)
    return "@" in parts.netloc or any(is_secret_name(name) for name, _ in parse_qsl(parts.query))


def url_name(url: str) -> str:
    parts = split_url(url)
    _hidden(parts.password or parts.username or "")
    kept = []
    for pair in filter(None, parts.query.split("&")):
        name, equals, value = pair.partition("=")
        if is_secret_name(name):
            _hidden(value)
        else:
            kept.append(f"{_unless_random(name)}{equals}{_unless_random(value)}")
    path = "/".join(map(_unless_random, parts.path.rstrip("/").split("/")))
    return origin(url) + path + ("?" + "&".join(sorted(kept)) if kept else "")


def command_name(words: Sequence[str]) -> str:
    return shlex.join([words[0], *_arguments(words[1:])])


def _arguments(words: Sequence[str]) -> Iterator[str]:
    for before, word in pairwise(["", *words]):
        is_flag = re.fullmatch(r"(?i)-[\w-]+|bearer", before) and not word.startswith("--")
        yield _hidden(word) if is_flag and is_secret_name(before) else _argument(word)


def _argument(word: str) -> str:
    if re.fullmatch(r"https?://\S+", word):
        with suppress(InputError):
            return url_name(word)
    # A database URL, or any other that holds a password.
    word = re.sub(r"(?<=://)[^/\s@:]*:([^\s@]*)@", lambda found: f"{_hidden(found[1])}@", word)
    setting = _SETTING.fullmatch(word)
    if setting and is_secret_name(setting[1]) and (setting[2] != "=" or " " not in word):
        return setting[1] + setting[2] + _hidden(setting[3])
    if " " in word and not (setting and setting[1].startswith("-")):
        # Several words in one, as after `sh -c`.
        return " ".join(_arguments(word.split(" ")))
    return setting[1] + setting[2] + _argument(setting[3]) if setting else _unless_random(word)


def _hidden(secret: str) -> str:
    """Left out whole, so that a server keeps its name when its token changes."""
    for spelling in (secret, unquote(secret), secret.rpartition(" ")[2]):
        keep_secret(spelling)
    return HIDDEN


def _unless_random(text: str) -> str:
    """Random text may be a token or may tell two servers apart. A short hash is safe for both."""
    if not looks_random(unquote(text)):
        return text
    keep_secret(text)
    return "~" + hashlib.sha256(text.encode()).hexdigest()[:8]
