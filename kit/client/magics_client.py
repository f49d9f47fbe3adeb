"""`kit.current`."""

from kit.client.client import Client
from kit.client.shared import shared
from kit.client.transport.loop import run_sync


def current() -> Client:
    """The client that the magics use: the last `%kit connect`, else the default server."""
    return run_sync(shared.get(shared.default))
