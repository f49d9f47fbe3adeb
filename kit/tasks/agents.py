"""Who is calling. Names come from callers, so two processes may well share one."""

from dataclasses import dataclass

from kit.errors import InputError

MAX_NAME_LENGTH = 100
AWAY_SECONDS = 600.0
"""An agent that has made no call for this long is offline."""
_EVERYONE = {"", "*", "all", "any", "both"}


@dataclass(frozen=True, slots=True)
class Actor:
    name: str
    session: str
    """Stands for one connection, as far as the transport can tell connections apart."""
    chosen: bool = False
    """Someone chose the name. A client's own name is the same in every copy of that client."""
    stated: bool = False
    """The name came with this very call, so it outranks whatever the session did before."""

    def is_called(self, name: str | None) -> bool:
        return name is not None and key(name) == key(self.name)


def key(name: str) -> str:
    """Hermes and hermes are one agent."""
    return name.casefold()


def clean_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(
            f"{name[:40]!r} is not an agent's name. Use 1 to {MAX_NAME_LENGTH} characters on one line."
        )
    return name


def addressee(name: str | None) -> str | None:
    """The one agent that a task is for, or None if it is open."""
    return None if name is None or key(name.strip()) in _EVERYONE else clean_name(name)
