"""What `kit.connect` was asked for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

Target = str | Sequence[str] | None


@dataclass(frozen=True)
class Options:
    target: str | tuple[str, ...] | None = None
    token_env: str | None = None
    tasks: str | tuple[str, ...] | None = None
    lock: str | os.PathLike[str] | bool | None = None
    offline: bool = False
    allow_paid: bool = False


def frozen(target: Target) -> str | tuple[str, ...] | None:
    return target if target is None or isinstance(target, str) else tuple(map(os.fspath, target))
