"""Which file may be the main document of an exhibit's filing, and so define the contexts of its facts."""

from itertools import groupby
from os.path import commonprefix

from kit.documents.dates import date_in_path
from kit.store.file import File
from kit.store.inventory import Inventory

MAX_CANDIDATES = 6
PAGE_SUFFIXES = (".htm", ".html", ".xhtml")


def possible_main_documents(inventory: Inventory, exhibit: File) -> list[list[File]]:
    """The web pages in its folder that no date rules out, in groups of equal likeness, the likeliest first.

    Filings of every year call their contexts c-1, c-2 and so on, so those names prove little.
    """
    pages = beside(inventory, exhibit, PAGE_SUFFIXES)
    files = [file for file in pages if file.path != exhibit.path and not _dates_differ(file, exhibit)]

    def unlikeness(file: File) -> int:
        return -len(commonprefix([file.path, exhibit.path]))  # noqa: RUF071

    groups = [list(group) for _, group in groupby(sorted(files, key=unlikeness), unlikeness)]
    return [group for group in groups[:MAX_CANDIDATES] if len(group) <= MAX_CANDIDATES]


def beside(inventory: Inventory, file: File, suffixes: tuple[str, ...]) -> list[File]:
    """The files in its own folder whose names end in one of `suffixes`."""
    folder = folder_of(file)
    files = (other for other in inventory.under(folder) if folder_of(other) == folder)
    return [other for other in files if other.path.lower().endswith(suffixes)]


def folder_of(file: File) -> str:
    return file.path.rpartition("/")[0]


def _dates_differ(one: File, other: File) -> bool:
    if one.filed and other.filed:
        return one.filed != other.filed
    shorter, longer = sorted((date_in_path(file.path.rpartition("/")[2]) for file in (one, other)), key=len)
    return not longer.startswith(shorter)
