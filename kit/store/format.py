"""The number in store.json, by which a release refuses a store that it would misread."""

import json

from kit.errors import NotFoundError, StoreError
from kit.store.storage import Storage

FORMAT = 2
KEY = "store.json"
_STATEMENT = json.dumps({"format": FORMAT})


class Format:
    """Format 2 only adds to format 1, so opening and reading a store never changes it."""

    def __init__(self, storage: Storage, *, create: bool) -> None:
        self._storage = storage
        self.number = self.stated(create=create)

    def stated(self, *, create: bool = False) -> int:
        storage = self._storage
        while (stated := storage.read(KEY)) is None:
            if not create:
                raise NotFoundError(f"There is no store at {storage}. Check its name.")
            storage.create(KEY, _STATEMENT.encode())
        try:
            number = int(json.loads(stated)["format"])
        except (ValueError, KeyError, TypeError):
            raise StoreError(
                f"{KEY} in {storage} states no format. Write {_STATEMENT} in it, or use another store."
            ) from None
        if number > FORMAT:
            raise StoreError(
                f"The store at {storage} has format {number}, and this release reads up to {FORMAT}. "
                "Upgrade evidence-kit."
            )
        return number

    def upgrade(self) -> None:
        if self.number < FORMAT and self.stated() < FORMAT:
            self._storage.write(KEY, _STATEMENT.encode())
        self.number = FORMAT

    def upgrade_unless_shared(self) -> bool:
        """Whether the store now has this release's format.

        A bucket waits for `kit store upgrade`, or one colleague's write would shut all the others out.
        """
        if not self._storage.remote:
            self.upgrade()
        return self.number == FORMAT
