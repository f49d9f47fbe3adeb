"""A research kit in which every quote and figure leads back to pinned source bytes.

client = await kit.connect("demo")
snapshot = await client.evidence.snapshot("ACME")
await snapshot.search("single supplier")
"""

# Importing `typing` here would slow down `kit shell` and `kit hook`, which run before every command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kit.client.client import Client, connect
    from kit.client.evidence.snapshot import Snapshot
    from kit.client.shared import current
    from kit.errors import KitError
    from kit.notebook.extension import load_ipython_extension, unload_ipython_extension

__version__ = "0.1.0"
__all__ = [
    "Client",
    "KitError",
    "Snapshot",
    "connect",
    "current",
    "load_ipython_extension",
    "unload_ipython_extension",
]

_HOMES = {
    "Client": "kit.client.client",
    "connect": "kit.client.client",
    "current": "kit.client.shared",
    "Snapshot": "kit.client.evidence.snapshot",
    "KitError": "kit.errors",
    "load_ipython_extension": "kit.notebook.extension",
    "unload_ipython_extension": "kit.notebook.extension",
}


def __getattr__(name: str) -> "Any":
    """Load each name on first use, so that `import kit` costs nothing."""
    from importlib import import_module

    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in ("agent", "connections", "errors"):
        return import_module(f"kit.{name}")
    raise AttributeError(f"module 'kit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "errors"]
