"""A bundle's ZIP, read within limits. No name in it is ever used as a path on this machine."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from kit.analysis.export.bundles.manifest import MANIFEST, MAX_FILES, BundleManifest
from kit.display import byte_size, shortened
from kit.documents.office.package import MAX_PACKING
from kit.errors import InputError, IntegrityError
from kit.parameters import first_problem
from kit.store.intake import CHUNK_BYTES, SYSTEM_FILES
from kit.store.names import is_safe_path

MAX_BYTES = 1_000_000_000
MAX_MANIFEST_BYTES = 10_000_000
# Folders, and the Finder's second entry for everything, count too.
MAX_ENTRIES = 10 * MAX_FILES
SMALL_BYTES = 10_000_000
NAME_SHOWN = 80
ASK_AGAIN = "Ask the sender to run `kit bundle` again."
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)


@contextmanager
def opened(path: Path) -> Iterator["Archive"]:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"{path} is over {byte_size(MAX_BYTES)}, the limit for a bundle. {ASK_AGAIN}")
        zipped = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the path.") from None
    except _DAMAGE:
        raise InputError(f"{path} is not a ZIP file, or was cut short. Get the bundle again.") from None
    with zipped:
        yield Archive(zipped, size)


class Archive:
    """It may have been zipped again: inside a folder, with backslashes, or with a system's own files."""

    def __init__(self, zipped: zipfile.ZipFile, size: int) -> None:
        self._zip = zipped
        entries = zipped.infolist()
        unpacked = sum(entry.file_size for entry in entries)
        if len(entries) > MAX_ENTRIES:
            raise InputError(f"The bundle has over {MAX_ENTRIES:,} entries, which is the limit. {ASK_AGAIN}")
        # zipfile never gives more than the size that an entry states.
        if unpacked > min(MAX_BYTES, SMALL_BYTES + MAX_PACKING * size):
            raise InputError(
                f"The bundle unpacks to {byte_size(unpacked)}. The limits are {byte_size(MAX_BYTES)}, and "
                f"{MAX_PACKING} times its own size. {ASK_AGAIN}"
            )
        named = _by_name(entries)
        manifests = [name for name in named if name.rpartition("/")[2] == MANIFEST]
        if not manifests:
            raise InputError(f"The ZIP has no {MANIFEST}, so it is not a bundle. Make one with `kit bundle`.")
        root = min(manifests, key=len).removesuffix(MANIFEST)
        if not all(name.startswith(root) for name in manifests):
            raise InputError("The ZIP holds several bundles. Zip each folder by itself.")
        self._entries = {name.removeprefix(root): e for name, e in named.items() if name.startswith(root)}
        self.names = [*self._entries, *(f"../{name}" for name in named if not name.startswith(root))]

    def manifest(self) -> BundleManifest:
        try:
            return BundleManifest.model_validate_json(self.read(MANIFEST, MAX_MANIFEST_BYTES))
        except ValidationError as error:
            if error.errors()[0]["loc"] == ("format",):
                raise InputError(
                    "The bundle has a format that this release lacks. Upgrade the kit."
                ) from None
            problem = shortened(first_problem(error), 2 * NAME_SHOWN)
            raise InputError(
                f"The bundle's {MANIFEST} is not valid ({problem.lstrip(': ')}). {ASK_AGAIN}"
            ) from None

    def read(self, name: str, limit: int) -> bytes:
        if name in self._entries and self._entries[name].file_size > limit:
            raise InputError(f"The bundle's {name} is over {byte_size(limit)}, its limit. {ASK_AGAIN}")
        return b"".join(self.chunks(name))

    def chunks(self, name: str) -> Iterator[bytes]:
        if name not in self._entries:
            raise IntegrityError(f"The bundle lacks {name}. {ASK_AGAIN}")
        try:
            with self._zip.open(self._entries[name]) as stream:
                while chunk := stream.read(CHUNK_BYTES):
                    yield chunk
        except _DAMAGE:
            raise IntegrityError(f"The bundle's {name} is damaged. Get the bundle again.") from None


def _by_name(entries: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    named, seen = {}, set[str]()
    for entry in entries:
        name = entry.orig_filename.replace("\\", "/").removeprefix("./")
        parts = name.lower().split("/")
        if fault := name and _fault(entry, name, seen):
            raise InputError(f"The bundle is refused: {shortened(name, NAME_SHOWN)!r} {fault}. {ASK_AGAIN}")
        seen.add(name.lower())
        if parts[-1] and not any(part.startswith(".") or part in SYSTEM_FILES for part in parts):
            named[name] = entry
    return named


def _fault(entry: zipfile.ZipInfo, name: str, seen: set[str]) -> str | None:
    if not is_safe_path(name.removesuffix("/")):
        return "is a path that could leave its folder"
    if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "is a link, not a file"
    if name.lower() in seen and not name.endswith("/"):
        return "is in it twice, so a reader might open another than the one that is checked"
    if entry.flag_bits & 1:
        return "has a password"
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed by another method than Deflate"
    return None
