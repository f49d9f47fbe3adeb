"""The revisions of pages that writes have replaced."""

from kit.errors import NotFoundError, nearest
from kit.store.storage import Storage
from kit.wiki.page import revision_of


class Revisions:
    """Each is kept as _TICKER/NUMBER-REVISION.md, under `prefix`."""

    def __init__(self, storage: Storage, prefix: str = "") -> None:
        self._storage, self._prefix = storage, prefix

    def of(self, ticker: str) -> list[str]:
        """Oldest first."""
        return [name.partition("-")[2].removesuffix(".md") for name in self._names(ticker)]

    def find(self, ticker: str, revision: str) -> bytes | None:
        names = (name for name in self._names(ticker) if name.endswith(f"-{revision}.md"))
        return next(
            filter(None, (self._storage.read(f"{self._folder(ticker)}/{name}") for name in names)), None
        )

    def read(self, ticker: str, revision: str) -> bytes:
        if data := self.find(ticker, revision):
            return data
        raise NotFoundError(
            f"{ticker} has no earlier revision {revision}. {nearest(revision, self.of(ticker))}"
        )

    def keep(self, ticker: str, data: bytes) -> None:
        kept, revision = self.of(ticker), revision_of(data)
        if kept[-1:] != [revision]:
            self._storage.write(f"{self._folder(ticker)}/{len(kept) + 1:06}-{revision}.md", data)

    def _folder(self, ticker: str) -> str:
        return f"{self._prefix}_{ticker}"

    def _names(self, ticker: str) -> list[str]:
        return self._storage.names(self._folder(ticker))
