"""A research kit in which every quote and figure leads back to pinned source bytes.

client = await kit.connect("demo")
snapshot = await client.evidence.snapshot("ACME")
await snapshot.search("single supplier")
"""

# Importing `typing` here would slow down `kit shell` and `kit hook`, which run before every command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kit.client.client import Client as Client
    from kit.client.client import connect as connect
    from kit.client.magics_client import current as current
    from kit.errors import KitError as KitError
    from kit.notebook.extension import load_ipython_extension as load_ipython_extension
    from kit.notebook.extension import unload_ipython_extension as unload_ipython_extension
    from kit.results import *  # noqa: F403
    from kit.version import __version__ as __version__

_HOMES = {
    **dict.fromkeys(("Client", "connect"), "client.client"),
    **dict.fromkeys(("load_ipython_extension", "unload_ipython_extension"), "notebook.extension"),
    "current": "client.magics_client",
    "KitError": "errors",
    "__version__": "version",
}


def __getattr__(name: str) -> "Any":
    """Load each name on first use, so that `import kit` costs nothing."""
    from importlib import import_module

    if name in ("agent", "connections", "errors"):
        return import_module(f"kit.{name}")
    if name == "__all__":
        return sorted([*_HOMES, *filter(str.isalpha, vars(import_module("kit.results")))])
    if name in _HOMES or (name[0].isupper() and name in __getattr__("__all__")):
        return getattr(import_module(f"kit.{_HOMES.get(name, 'results')}"), name)
    raise AttributeError(f"module 'kit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "errors"]
