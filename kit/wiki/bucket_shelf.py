"""Pages in a bucket, laid out as they are in a folder."""

from collections.abc import Hashable

from kit.store.bucket.storage import Bucket
from kit.store.storage import Storage
from kit.wiki.shelf import is_page

FOLDER = "wiki"


class BucketShelf:
    remote = True
    history_prefix = f"{FOLDER}/.history/"

    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self.history: Storage = bucket

    def stamps(self) -> dict[str, Hashable]:
        return {
            name: tag for name, tag in self._bucket.objects.children(FOLDER).items() if tag and is_page(name)
        }

    def read(self, name: str) -> bytes | None:
        return self._bucket.read(f"{FOLDER}/{name}")

    def replace(self, name: str, expected: bytes | None, data: bytes) -> bool:
        key = f"{FOLDER}/{name}"
        current, tag = self._bucket.objects.read(key) or (None, None)
        return current == expected and self._bucket.objects.replace(key, tag, data)

    def describe(self, name: str) -> str:
        return f"{self._bucket}/{FOLDER}/{name}"
