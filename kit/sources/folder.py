"""A folder on this machine, with a subfolder for each ticker."""

import asyncio
from functools import partial
from pathlib import Path
from typing import IO, Annotated
from urllib.parse import quote

from pydantic import AfterValidator

from kit import settings
from kit.errors import InputError, NotAllowedError, NotFoundError
from kit.sources.source import NothingThere, OfferedFile, Source, Visit
from kit.store.intake import find_files

BUNDLED_DATA = "{data}"


def _as_typed(path: str) -> str:
    if not path.strip() or min(path) < " ":
        raise ValueError("give a folder, in 'single quotes' if its name has backslashes")
    return path


class FolderSource(Source):
    uses_network = False

    path: Annotated[str, AfterValidator(_as_typed)]
    ticker: str | None = None
    """Set if the folder itself holds one company's files."""

    async def items(self, visit: Visit) -> list[OfferedFile]:
        try:
            return await asyncio.to_thread(self._items, visit)
        except OSError as error:
            raise InputError(
                f"Could not read {error.filename}: {error.strerror}. Check the folder."
            ) from None

    def _items(self, visit: Visit) -> list[OfferedFile]:
        found, skipped = find_files([self._company_folder(visit)], avoid=visit.store.home)
        visit.failures.update(
            (outcome.path, f"It is {outcome.reason}.") for outcome in skipped if outcome.reason != "hidden"
        )
        if not found and not visit.failures:
            raise NothingThere(f"The folder has no files for {visit.ticker}.")
        items = []
        for path, file in found:
            stat = file.stat()
            # The source's name stands for its folder, so a shared snapshot shows nobody's own paths.
            source_url = f"folder://{visit.name}/{quote(path, errors='replace')}"
            stamp = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"
            items.append(OfferedFile(path, source_url, partial(_open, file), stamp=stamp))
        return items

    def _company_folder(self, visit: Visit) -> Path:
        named = Path(self.path.replace(BUNDLED_DATA, str(settings.bundled_data()))).expanduser()
        root = (visit.store.home / named).resolve()
        if self.ticker and self.ticker.strip().upper() != visit.ticker:
            raise NothingThere(f"This folder is for {self.ticker} alone.")
        if not root.is_dir():
            raise NotFoundError(f"There is no folder {self.path}. Create it, or correct sources.toml.")
        if self.ticker:
            return root
        # The ticker is only compared with the names that exist, so it never becomes part of a path.
        matches = [child for child in root.iterdir() if child.name.upper() == visit.ticker and child.is_dir()]
        if not matches:
            raise NothingThere(f"The folder has no subfolder {visit.ticker}.")
        if len(matches) > 1:
            raise InputError(f"{self.path} has folders {matches[0].name} and {matches[1].name}. Merge them.")
        if not matches[0].resolve().is_relative_to(root):
            raise NotAllowedError(
                f"{matches[0].name} in {self.path} is a link that leads out of it. "
                "Add its target to sources.toml as a source of its own."
            )
        return matches[0]


async def _open(file: Path) -> IO[bytes]:
    return file.open("rb")
