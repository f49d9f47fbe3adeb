"""What a secret is, and keeping it out of displays, errors, logs, prompts and recorded URLs."""

import base64
import html
import json
import logging
import os
import re
import traceback
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from urllib.parse import quote, quote_plus, unquote, urlsplit

from stringzilla import contains

from kit import settings

HIDDEN = "<hidden>"
# Hiding anything shorter would garble ordinary text. A local server's key is often a word, such as "none".
_SHORTEST_SECRET, _SHORTEST_WORD = 6, 8

# Servers' names in lock files and stores are made with these two, so they must not change.
_SECRET_NAME = re.compile(
    r"(?i)(token|secret|pass(word|wd|phrase)?|pwd|key|auth(orization)?|bearer|credentials?|sig(nature)?"
    r"|cookie|jwt)$"
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z\d]{12})[\w.~+=-]{20,}")

_SECRET_WORD = re.compile(
    r"(?i)auth(?!or(?!i[sz]))|cookie|token|secret|passw|passcode|credential|sess(ion|id)|signature|jwt|hmac"
    r"|(api|access)[-_]?key"
)
_HARMLESS_NAME = re.compile(r"(?i)(idempotency-key|bypass|compass)$")
_SIGNATURE = re.compile(r"(?i)(?:^|[-_])(?:sig|signature|hmac)$")
# `code` is a key at one site, and a company's number at the next. JSON may write the & before it as \u0026.
_AMBIGUOUS_NAME = re.compile(r"(?i)(u0026)?(((access|invite|share)[-_]?)?code|pin|otp|sid|ticket)")
_IDENTIFIER_NAME = re.compile(r"(?i)(id|sha\d*|hash|version|accession|doc|document|file|name|path)$")
_PARAMETER = re.compile(r"(?<![\w.-])([\w.-]{1,80})=([^&;#?\s\\]+)")
_PASSWORD = re.compile(
    r"(?:^|(?<=://))[^/\s:@\[]*:(?!//|\d+[/?#])([^\s@]+(?:@[^\s@/]+)*)(?=@)"  # After a user's name.
    r"|(?<=://)([\w-]{20,})(?=@)"  # A token in place of the name.
)
# It starts with a plain literal, which the engine finds many times faster than a scheme.
_URL = re.compile(r"://(?<!evidence://)(?:[^\s\"'<>]|<hidden>)+(?<![).,\]\\])")
_TALKATIVE_LIBRARIES = {
    *("httpx", "httpx2", "httpcore", "httpcore2"),
    *("mcp", "sse_starlette", "typesafe_sdk", "uvicorn"),
}

_kept_values: set[str] = set()
_kept_variables: set[str] = set()


def is_secret_name(name: str) -> bool:
    """Whether a variable, parameter or flag says that it holds a secret, as `DB_PASS` and `--api-key` do."""
    return bool(_SECRET_NAME.search(name))


def may_name_secret(name: str) -> bool:
    """The wider test, for where leaving a value out costs little. It also takes `X-Session-Id`."""
    return (is_secret_name(name) or bool(_SECRET_WORD.search(name))) and not _HARMLESS_NAME.search(name)


def looks_random(text: str) -> bool:
    return bool(_RANDOM.fullmatch(text))


def keep_secret(value: str, *, shortest: int = _SHORTEST_SECRET) -> None:
    """From now on, `redact` hides this text."""
    if len(value) >= shortest:
        _kept_values.add(value)


def keep_variable_secret(variable: str) -> None:
    """From now on, `redact` hides what this variable holds, whatever its name suggests."""
    _kept_variables.add(variable)


def spellings_of(value: str) -> set[str]:
    """`value` as a server or a program is likely to echo it."""
    data, in_json = value.encode(errors="replace"), json.dumps(value)[1:-1]
    found = {value, in_json, in_json.replace("/", "\\/"), repr(value)[1:-1], html.escape(value)}
    found |= {quote(data), quote(data, safe=""), quote_plus(data), data.hex()}
    for shift in range(3):
        # Inside longer base64, the characters at each end depend on the neighbouring bytes.
        groups = data[shift : shift + (len(data) - shift) // 3 * 3]
        if len(groups) >= _SHORTEST_SECRET:
            found |= {base64.b64encode(groups).decode(), base64.urlsafe_b64encode(groups).decode()}
    return found


def _secrets_in_variable(name: str, value: str, is_kept: bool) -> Iterator[str]:
    is_named = is_secret_name(name) or (may_name_secret(name) and looks_random(value))
    # PWD and GOOGLE_APPLICATION_CREDENTIALS hold paths.
    is_path = name in ("PWD", "OLDPWD") or (os.sep in value and os.path.exists(value))  # noqa: PTH110
    if value and (is_kept or (is_named and not is_path)):
        yield value if _is_distinctive(value) else f"{name}={value}"
    inside = [text for key, text in _PARAMETER.findall(value) if is_secret_name(key)]
    inside += [password or token for password, token in _PASSWORD.findall(value)]
    for text in inside:
        yield from filter(_is_distinctive, (text, unquote(text)))


def _is_distinctive(value: str) -> bool:
    is_word_or_number = value.isalpha() or value.isdecimal()
    return len(value) >= (_SHORTEST_WORD if is_word_or_number else _SHORTEST_SECRET)


@lru_cache(maxsize=1)
def _known_spellings(
    values: frozenset[str], variables: frozenset[str], environment: tuple[tuple[str, str], ...]
) -> list[str]:
    """Longest first, so that one secret inside another leaves no part of it showing."""
    secrets = set(values)
    for name, value in environment:
        secrets.update(_secrets_in_variable(name, value.strip(), name in variables))
    return sorted(set().union(*map(spellings_of, secrets)), key=len, reverse=True)


def _spellings_now() -> list[str]:
    environment = tuple(settings.environment().items())
    return _known_spellings(frozenset(_kept_values), frozenset(_kept_variables), environment)


def redact(text: str) -> str:
    """`text` without the environment's secrets, those that were kept, or the credentials in any URL."""
    return redactor()(text)


def redactor() -> Callable[[str], str]:
    """`redact` for many texts. It reads the environment once."""
    return partial(_redact, _spellings_now())


def _redact(spellings: list[str], text: str) -> str:
    # Every reply passes through here, and `contains` scans many times faster than `replace` or a pattern.
    data = text.encode(errors="surrogatepass")
    for spelling in spellings:
        if contains(data, spelling.encode(errors="surrogatepass")):
            text = text.replace(spelling, HIDDEN)
    return _URL.sub(_redact_url, text) if contains(data, b"://") else text


def _redact_url(found: re.Match[str]) -> str:
    url = _PASSWORD.sub(HIDDEN, found[0]) if "@" in found[0] else found[0]
    address, _, query = url.partition("?")
    if any(_SIGNATURE.search(name) for name, _ in _PARAMETER.findall(query)):
        return f"{address}?{HIDDEN}"
    return _PARAMETER.sub(_redact_parameter, url)


def _redact_parameter(found: re.Match[str]) -> str:
    name, value = found.groups()
    return f"{name}={HIDDEN}" if _is_credential(name, value) or _AMBIGUOUS_NAME.fullmatch(name) else found[0]


def _is_credential(name: str, value: str) -> bool:
    """A parameter's value may be another URL, with a credential of its own."""
    inner_names = (inner for inner, _ in _PARAMETER.findall(unquote(value)))
    return any(map(may_name_secret, (unquote(name), *inner_names)))


def _is_opaque(name: str, value: str) -> bool:
    """Random text is taken for a token, unless it is a file's name or is called an identifier."""
    text = unquote(value or name).replace("/", "-")
    is_file_name = "." in text and not text.startswith("eyJ")  # How a JSON Web Token starts.
    return looks_random(text) and not is_file_name and not (value and _IDENTIFIER_NAME.search(name))


def identifying_query(url: str) -> str:
    """The parameters that may tell one file from another. Some may be secret, so show only a hash of it."""
    pairs = [pair.partition("=") for pair in urlsplit(url).query.split("&") if pair]
    if any(_SIGNATURE.search(name) for name, _, _ in pairs):
        return ""
    return "&".join(
        name + equals + value
        for name, equals, value in pairs
        if not (_is_credential(name, value) or _is_opaque(name, value))
    )


def public_url(url: str) -> str:
    """`url` without a password, a signature or any parameter that may be a credential."""
    # A password that is a plain word must not change the address of evidence.
    parts, known = urlsplit(url), {spelling for spelling in _spellings_now() if not spelling.isalpha()}
    query = "&".join(
        pair
        for pair in identifying_query(url).split("&")
        if not (_AMBIGUOUS_NAME.fullmatch(pair.partition("=")[0]) or pair.split("=", 1)[-1] in known)
    )
    segments = re.sub(r"(?i);jsessionid=[^/]*", "", parts.path).split("/")
    path = "/".join(quote(HIDDEN) if segment in known else segment for segment in segments)
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, path=path, query=query, fragment="").geturl()


def _redact_record(record: logging.LogRecord) -> bool:
    # A log needs no query, so none is judged.
    record.msg, record.args = redact(re.sub(r"\?[^\s'\"]+", f"?{HIDDEN}", record.getMessage())), None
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
    # httpcore is imported only when the first transport is made.
    for name in ("httpcore.http11", *logging.root.manager.loggerDict):
        if name.partition(".")[0] in _TALKATIVE_LIBRARIES:
            logging.getLogger(name).addFilter(_redact_record)
