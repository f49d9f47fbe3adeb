"""The workspace's database, for `workspace.service(database)`."""

from typing import TYPE_CHECKING

from kit import settings
from kit.errors import NotAllowedError
from kit.server.workspace import Workspace

if TYPE_CHECKING:
    from kit.database import Database


def database(workspace: Workspace) -> "Database":
    from kit.database import Database

    home = workspace.store.home
    # The demo must never write to a team's board.
    configured = settings.for_own_store("KIT_DATABASE", home)
    opened = Database(home, workspace.database or configured)
    if workspace.offline and opened.is_postgres:
        raise NotAllowedError(f"Offline, {opened.name} is out of reach. Go online, or unset KIT_DATABASE.")
    return opened
