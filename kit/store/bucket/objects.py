"""The requests to a bucket. Every failure but a missing object is a BucketError."""

import random
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import obstore
from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import S3Store

from kit.errors import BucketError, InputError
from kit.net import retry
from kit.net.secrets import redact
from kit.net.transport import bucket_options
from kit.store.bucket.address import Address
from kit.store.storage import StoredObject

if TYPE_CHECKING:
    from obstore import PutMode

CONNECT_SECONDS = 5
READ_SECONDS = 15
WRITE_SECONDS = 120
# After a call has hung, others fail at once for a while, or every thread would soon be hanging.
REST_SECONDS = 2
PART_BYTES = 8 << 20
MAX_PARTS = 9000
# R2 takes one write a second to a key, and answers 429 to any more.
KEY_REST_SECONDS = 1.1
BUSY_KEY_TRIES = 6
_PROBE = "conditional-writes"
# A filing is untrusted HTML, so a browser that follows a signed link must save it and not run it.
_ATTRIBUTES = {"Content-Type": "application/octet-stream", "Content-Disposition": "attachment"}
_CHECK_THE_KEYS = "Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and what the key may do."


class Objects:
    def __init__(self, address: Address) -> None:
        self._address = address
        try:
            self._reader = _client(address, READ_SECONDS)
            # No byte comes back while a part goes up, so a write needs longer.
            self._writer = _client(address, WRITE_SECONDS)
        except BaseError as error:
            cause = redact(str(error)).partition("\n")[0]
            raise InputError(f"An AWS_ variable cannot be used ({cause}). Correct it, or unset it.") from None
        self._hung = (0.0, "")
        self._honours_conditions = False

    def read(self, key: str) -> tuple[bytes, str | None] | None:
        """The object, and the tag that `replace` takes."""
        with suppress(FileNotFoundError), self._request(may_be_missing=True):
            reply = self._reader.get(key)
            tag = reply.meta["e_tag"]
            return bytes(reply.bytes()), tag
        return None

    def read_range(self, key: str, start: int, end: int) -> bytes:
        with self._request():
            return bytes(self._reader.get_range(key, start=start, end=end))

    def stream(self, key: str) -> tuple[int, Iterator[memoryview]] | None:
        """The object's size, and its bytes as they are asked for."""
        with suppress(FileNotFoundError), self._request(may_be_missing=True):
            reply = self._reader.get(key)
            return reply.meta["size"], self._chunks(reply)
        return None

    def _chunks(self, reply: "obstore.GetResult") -> Iterator[memoryview]:
        chunks = iter(reply.stream(1 << 20))
        while True:
            with self._request():
                chunk = next(chunks, None)
            if chunk is None:
                return
            yield memoryview(chunk)

    def size(self, key: str) -> int | None:
        with suppress(FileNotFoundError), self._request(may_be_missing=True):
            return self._reader.head(key)["size"]
        # The reply to a HEAD has no body, so only a GET tells a missing object from a missing bucket.
        found = self.stream(key)
        return found[0] if found else None

    def write(self, key: str, content: bytes | Path, size: int) -> None:
        part = max(PART_BYTES, size // MAX_PARTS)
        with self._request():
            self._put(key, content, chunk_size=part, max_concurrency=4)

    def replace(self, key: str, tag: str | None, data: bytes) -> bool:
        """Write only if the object still has `tag`, or, with None, if there is none."""
        if not self._honours_conditions:
            self._check_conditions()
        return self._write_if(key, {"e_tag": tag} if tag else "create", data)

    def _check_conditions(self) -> None:
        """Creating an object that exists must fail. Only a store's first writer has to make one first."""
        if self._write_if(_PROBE, "create", b"1"):
            time.sleep(KEY_REST_SECONDS)
            if self._write_if(_PROBE, "create", b"1"):
                raise BucketError(
                    f"{self._address} ignores conditional writes, so writers would lose each other's work. "
                    "Nothing was published. Use a service that honours If-None-Match on PUT."
                )
        self._honours_conditions = True

    def _put(self, key: str, content: bytes | Path, **options: Any) -> None:
        """obstore's own retries come too soon for a key that another writer has just written."""
        for tries in range(1, BUSY_KEY_TRIES + 1):
            try:
                self._writer.put(key, content, attributes=_ATTRIBUTES, **options)
                return
            except BaseError as error:
                if tries == BUSY_KEY_TRIES or "status code: 429" not in str(error):
                    raise
            time.sleep(KEY_REST_SECONDS * random.uniform(1, 2**tries))

    def _write_if(self, key: str, mode: "PutMode", data: bytes) -> bool:
        with self._request(), suppress(AlreadyExistsError, PreconditionError):
            self._put(key, data, mode=mode)
            return True
        return False

    def children(self, folder: str) -> dict[str, str | None]:
        """The names directly under `folder`: an object's with its tag, and a folder's with None."""
        with self._request():
            listed = self._reader.list_with_delimiter(folder)
        found: dict[str, str | None] = dict.fromkeys(listed["common_prefixes"])
        found.update(
            (meta["path"], meta["e_tag"] or str(meta["last_modified"])) for meta in listed["objects"]
        )
        # A web console marks a folder with an empty object of the folder's own name.
        return {key.rpartition("/")[2]: tag for key, tag in found.items() if key != folder}

    def entries(self, folder: str) -> list[StoredObject]:
        with self._request():
            return [
                StoredObject(meta["path"], meta["size"], meta["last_modified"].timestamp())
                for page in self._reader.list(folder or None, chunk_size=1000)
                for meta in page
            ]

    def sign(self, keys: Sequence[str], seconds: int) -> Sequence[str]:
        """With keys in the environment, this needs no request."""
        with self._request():
            return obstore.sign(self._reader, "GET", keys, timedelta(seconds=seconds))

    @contextmanager
    def _request(self, *, may_be_missing: bool = False) -> Iterator[None]:
        started = time.monotonic()
        until, message = self._hung
        if started < until:
            raise BucketError(message)
        try:
            yield
        except (BaseError, OSError) as error:
            if may_be_missing and isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error):
                raise
            message = f"Could not use the bucket {self._address}: {_explain(error, self._address.endpoint)}"
            if (now := time.monotonic()) - started >= CONNECT_SECONDS:
                self._hung = (now + REST_SECONDS, message)
            raise BucketError(message) from None


def _explain(error: Exception, endpoint: str) -> str:
    """Only the status and the code are quoted. The rest of a refusal can hold a signature or a token."""
    status = re.search(r"status code: (\d{3})", str(error))
    code = re.search(r"<Code>(\w{1,60})</Code>", str(error))
    retries = re.search(r"after (\d+) retries", str(error))
    tried = retry.times_tried(int(retries[1]) + 1 if retries else 1)
    later = "That says nothing about the evidence. Check that it is running, then try again."
    if not status:
        if "InvalidCertificate" in str(error):
            return (
                f"the certificate of {endpoint} is not trusted. Check its name and dates. "
                "For a private authority, set SSL_CERT_FILE to that authority's certificate."
            )
        if "redirect" in str(error).lower():
            return "it is in another region. Set AWS_REGION to the bucket's own."
        return f"no whole reply came from {endpoint}.{tried} {later}"
    said = f"it answered {status[1]}" + (f" {code[1]}" if code else "")
    if status[1] in ("400", "401", "403"):
        return f"{said}. {_CHECK_THE_KEYS}"
    if status[1] == "404":
        return f"{said}. Check the bucket's name and AWS_ENDPOINT_URL. The kit does not create buckets."
    return f"{said}.{tried} {later}"


def _client(address: Address, quiet_seconds: float) -> S3Store:
    # obstore reads the environment too, where the second name outranks the first.
    endpoints = dict.fromkeys(("endpoint", "aws_endpoint_url_s3"), address.endpoint)
    config: Any = {**endpoints, "region": address.region, **address.credentials}
    options: Any = {
        **bucket_options(address.endpoint),
        "allow_http": address.endpoint.startswith("http:"),
        "connect_timeout": timedelta(seconds=CONNECT_SECONDS),
        "read_timeout": timedelta(seconds=quiet_seconds),
        # A huge file may take as long as it needs, provided that it keeps coming.
        "timeout": timedelta(days=1),
    }
    # Only obstore can resend one part of an upload, so it does the retrying, by the kit's numbers.
    retries: Any = {
        "max_retries": retry.RETRIES,
        "retry_timeout": timedelta(seconds=CONNECT_SECONDS),
        "backoff": {
            "init_backoff": timedelta(seconds=retry.FIRST_PAUSE_SECONDS),
            "max_backoff": timedelta(seconds=1),
            "base": 2,
        },
    }
    prefix = address.prefix or None
    return S3Store(address.bucket, prefix=prefix, config=config, client_options=options, retry_config=retries)
