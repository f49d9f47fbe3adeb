"""What `kit.connect` was asked for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from kit import settings
from kit.store.names import LOCAL

Target = str | Sequence[str] | None


@dataclass(frozen=True)
class Options:
    target: str | tuple[str, ...] | None = None
    token_env: str | None = None
    tasks: str | tuple[str, ...] | None = None
    lock: str | os.PathLike[str] | bool | None = None
    offline: bool = False
    allow_paid: bool = False

    @property
    def server(self) -> str | tuple[str, ...]:
        """The target, else the one in KIT_URL, else the local server."""
        return self.target if self.target is not None else settings.text("KIT_URL") or LOCAL


def frozen(target: Target) -> str | tuple[str, ...] | None:
    return target if target is None or isinstance(target, str) else tuple(map(os.fspath, target))
