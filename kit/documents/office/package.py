"""The ZIP of XML parts that Office files are, read within limits."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from kit.errors import UnreadableError

MAX_UNPACKED_BYTES = 250 * 1024 * 1024
# Real parts pack to a tenth or a fiftieth of their size. A bomb packs to a thousandth.
MAX_PACKING = 200
MAX_DEPTH = 200
MAX_CHARACTERS = 100_000_000
# What reading a damaged file may raise.
DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, RuntimeError)
_SMALL_PART = 4 * 1024 * 1024
_CHUNK = 1 << 16


@lru_cache(1024)
def _local(name: str) -> str:
    return name.rpartition("}")[2]


class _Builder:
    """Builds elements without namespaces, which differ between strict and usual files."""

    def __init__(self, wanted: tuple[str, ...]) -> None:
        self.found: list[Element] = []
        self.root = ""
        self._wanted = wanted
        self._tree: TreeBuilder | None = None
        self._depth = self._top = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = _local(tag)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise UnreadableError(
                f"The file nests its parts over {MAX_DEPTH} deep. Save it again from Office."
            )
        if self._tree is None:
            self.root = self.root or tag
            if tag not in self._wanted:
                return
            self._tree, self._top = TreeBuilder(), self._depth
        self._tree.start(tag, {_local(name): value for name, value in attributes.items()})

    def data(self, text: str) -> None:
        if self._tree:
            self._tree.data(text)

    def end(self, tag: str) -> None:
        if self._tree:
            element = self._tree.end(_local(tag))
            if self._depth == self._top:
                self.found.append(element)
                self._tree = None
        self._depth -= 1

    def doctype(self, *_: object) -> None:
        raise UnreadableError(
            "The file declares XML entities, which Office never does. Save it again from Office."
        )


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {entry.filename.lower().replace("\\", "/"): entry for entry in self._zip.infolist()}
        self._unpacked = 0

    def elements(self, part: str, *names: str) -> Iterator[Element]:
        """The outermost elements with these names, one at a time, so that memory stays small."""
        builder = _Builder(names)
        for _ in self._parse(part, builder):
            yield from builder.found
            builder.found.clear()

    def root_name(self, part: str) -> str:
        builder = _Builder(())
        return next((builder.root for _ in self._parse(part, builder, counted=False) if builder.root), "")

    def relations(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that `part` refers to."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing.lower() not in self._parts:
            return {}
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self.elements(listing, "Relationship")
        }

    def related(self, part: str, kind: str) -> str | None:
        names = (name for its_kind, name in self.relations(part).values() if its_kind == kind)
        return next((name for name in names if name.lower() in self._parts), None)

    def _parse(self, part: str, builder: _Builder, counted: bool = True) -> Iterator[None]:
        entry = self._parts[part.lower()]
        if entry.flag_bits & 1:
            raise UnreadableError("The file is encrypted. Save a copy without its password, and add that.")
        # zipfile never gives more than the size that an entry states.
        self._unpacked += entry.file_size if counted else 0
        if (
            self._unpacked > MAX_UNPACKED_BYTES
            or entry.file_size > _SMALL_PART + MAX_PACKING * entry.compress_size
        ):
            raise UnreadableError(
                f"The file unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB, or over {MAX_PACKING} times its "
                "size. Split it, or save the part that you need as CSV or PDF."
            )
        parser = XMLParser(target=builder)
        with self._zip.open(entry) as stream:
            while chunk := stream.read(_CHUNK):
                parser.feed(chunk)
                yield
        parser.close()
        yield


class Lines:
    """The visible text, as it is written."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.length = 0

    def write(self, text: str, end: str) -> tuple[int, int]:
        start = self.length
        self._pieces += (text, end)
        self.length += len(text) + len(end)
        if self.length > MAX_CHARACTERS:
            raise UnreadableError(f"The file has over {MAX_CHARACTERS:,} characters. Split it into parts.")
        return start, start + len(text)

    def end_line(self) -> None:
        if self._pieces:
            self._pieces[-1] = "\n"

    def text(self) -> str:
        return "".join(self._pieces)
