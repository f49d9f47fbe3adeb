"""The workspace's database, for `workspace.service(database)`."""

import os
from typing import TYPE_CHECKING

from kit.server.workspace import Workspace

if TYPE_CHECKING:
    from kit.database import Database


def database(workspace: Workspace) -> "Database":
    from kit import settings
    from kit.database import Database

    home = workspace.store.home
    # KIT_DATABASE belongs to the user's own store. The demo must never write to a team's board.
    configured = os.environ.get("KIT_DATABASE") if home == settings.home() else None
    return Database(home, workspace.database or configured)
