"""The files that hold an XBRL instance's labels, order and sums. They lie in its folder."""

from collections.abc import Sequence

from kit.analysis.main_documents import beside, folder_of
from kit.documents.xbrl.linkbases import Linkbases, read_linkbases, schema_named_in
from kit.errors import UnreadableError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

LINKBASE_SUFFIXES = (".xsd", "_pre.xml", "_lab.xml", "_cal.xml")
MAX_LINKBASE_BYTES = 50_000_000


def may_be_instance(file: File) -> bool:
    return file.path.lower().endswith((".xml", ".xbrl"))


def linkbases_for(inventory: Inventory, files: Sequence[File]) -> list[File]:
    """All that the instances among `files` may be read with."""
    folders = {folder_of(file) for file in files if may_be_instance(file)}
    linkbases = (file for file in inventory.files if file.path.lower().endswith(LINKBASE_SUFFIXES))
    return [file for file in linkbases if folder_of(file) in folders]


def likely_linkbases(inventory: Inventory, instance: File, schema: str) -> list[File]:
    """Those named after its schema. If they were renamed, any may be its own."""
    files = _readable(inventory, instance)
    return _named_after(schema, files) or files


def linkbase_sources(store: Store, inventory: Inventory, instance: File, schema: str) -> list[bytes]:
    """Of those at hand, the ones named after its schema, or else those that refer to it."""
    files = list(filter(store.blobs.has, _readable(inventory, instance)))
    if named := _named_after(schema, files):
        return list(map(store.blobs.read, named))
    return [data for data in map(store.blobs.read, files) if schema and f'"{schema}'.encode() in data]


def label_linkbases(store: Store, inventory: Inventory, instance: File) -> Linkbases:
    """With no networks. Empty where there are none, or they cannot be read."""
    try:
        schema = schema_named_in(store.blobs.read(instance))
        return read_linkbases(linkbase_sources(store, inventory, instance, schema), lambda title: False)
    except UnreadableError:
        return Linkbases()


def _readable(inventory: Inventory, instance: File) -> list[File]:
    files = beside(inventory, instance, LINKBASE_SUFFIXES)
    return [file for file in files if file.size <= MAX_LINKBASE_BYTES]


def _named_after(schema: str, linkbases: Sequence[File]) -> list[File]:
    names = {f"{schema}{suffix}" for suffix in LINKBASE_SUFFIXES}
    return [file for file in linkbases if file.path.rpartition("/")[2] in names]
