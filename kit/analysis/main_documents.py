"""Which file may be the main document of an exhibit's filing, and so define the contexts of its facts."""

import re
from itertools import groupby
from os.path import commonprefix

from kit.store.file import File
from kit.store.inventory import Inventory

MAX_CANDIDATES = 6
_DATE_OR_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?:-?\d\d-?\d\d)?(?!\d)")


def possible_main_documents(inventory: Inventory, exhibit: File) -> list[list[File]]:
    """The web pages in its folder that no date rules out, in groups of equal likeness, the likeliest first.

    Filings of every year call their contexts c-1, c-2 and so on, so those names prove little.
    """
    folder = exhibit.path.rpartition("/")[0]
    files = [
        file
        for file in inventory.under(folder)
        if file.path.rpartition("/")[0] == folder
        and file.path != exhibit.path
        and file.path.lower().endswith((".htm", ".html", ".xhtml"))
        and not _dates_differ(file, exhibit)
    ]

    def unlikeness(file: File) -> int:
        return -len(commonprefix([file.path, exhibit.path]))  # noqa: RUF071

    groups = [list(group) for _, group in groupby(sorted(files, key=unlikeness), unlikeness)]
    return [group for group in groups[:MAX_CANDIDATES] if len(group) <= MAX_CANDIDATES]


def _dates_differ(one: File, other: File) -> bool:
    if one.filed and other.filed:
        return one.filed != other.filed
    ours, theirs = (_DATE_OR_YEAR.search(file.path.rpartition("/")[2]) for file in (one, other))
    if not (ours and theirs):
        return False
    shorter, longer = sorted((found[0].replace("-", "") for found in (ours, theirs)), key=len)
    return not longer.startswith(shorter)
