"""Pages in a bucket, laid out as they are in a folder."""

from collections.abc import Hashable

from kit.store.bucket.storage import Bucket
from kit.wiki.shelf import is_page

FOLDER = "wiki"


class BucketShelf:
    remote = True

    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self.history = _History(bucket)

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


class _History:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket

    def read(self, key: str) -> bytes | None:
        return self._bucket.read(f"{FOLDER}/.history/{key}")

    def write(self, key: str, data: bytes) -> None:
        self._bucket.write(f"{FOLDER}/.history/{key}", data)

    def names(self, folder: str) -> list[str]:
        return self._bucket.names(f"{FOLDER}/.history/{folder}")
