"""Which token, if any, goes to which server."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from kit import settings
from kit.client.transport.naming import holds_credentials, origin, split_url
from kit.errors import AuthenticationError, InputError, NotAllowedError
from kit.net.secrets import looks_random
from kit.net.transport import is_loopback
from kit.server.http.access import checked_token

HYPERDD = "https://hyperdd.com"
ENVIRONMENT = settings.environment()


@dataclass(frozen=True)
class Token:
    variable: str
    value: str = field(repr=False)


def variable_for(
    server: str, named: str | None, owners: Mapping[str, str], environment: Mapping[str, str], remedy: str
) -> str | None:
    """The variable that `server` may get. One in `owners` goes to its origin unasked, and to no other."""
    if named is None:
        theirs = (variable for variable, owner in owners.items() if owner == server)
        return next((variable for variable in theirs if environment.get(variable, "").strip()), None)
    # Windows ignores the letter case of a variable's name.
    if (owner := owners.get(named.upper(), server)) != server:
        raise NotAllowedError(f"{named} goes only to {owner}, so it was not sent to {server}. {remedy}")
    return named


def token_for(url: str, token_env: str | None, environment: Mapping[str, str] = ENVIRONMENT) -> Token | None:
    server = origin(url)
    owners = {"HYPERDD_TOKEN": HYPERDD}
    with suppress(InputError):
        owners["KIT_TOKEN"] = origin(environment.get("KIT_URL", ""))

    remedy = "Put this server's token in a variable of its own, and name that with token_env or --token-env."
    token_env = variable_for(server, token_env, owners, environment, remedy)
    if token_env is None and server == HYPERDD:
        raise AuthenticationError(
            "HYPERDD_TOKEN is not set. Export it before starting Jupyter or `kit`, "
            "or use the local server, which needs no token."
        )

    parts = split_url(url)
    if (token_env or holds_credentials(url)) and parts.scheme == "http" and not is_loopback(parts.hostname):
        raise NotAllowedError(
            f"A token would cross the network unencrypted to {server}, so nothing was sent. "
            "Use https://, or an SSH tunnel to 127.0.0.1."
        )
    return None if token_env is None else named_token(token_env, environment)


def named_token(variable: str, environment: Mapping[str, str] = ENVIRONMENT) -> Token:
    if value := environment.get(variable, "").strip():
        return Token(variable, checked_token(value, variable))
    if not variable.isidentifier() or looks_random(variable) or variable in environment.values():
        raise InputError(
            "token_env takes the name of an environment variable, such as TEAM_TOKEN, not the token itself."
        )
    raise AuthenticationError(f"{variable} is not set. Export it before starting Jupyter or `kit`.")
