"""What a report takes from its snapshot's other files. It is read again only when that changes."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Self

from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.main_documents import possible_main_documents
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store

PAGE_SUFFIXES = (".htm", ".html", ".xhtml")
LINKBASE_SUFFIXES = (".xsd", "_pre.xml", "_lab.xml", "_cal.xml")
MAX_LINKBASE_BYTES = 50_000_000


@dataclass
class Dependence:
    needs_main_document: bool = False
    schema: str | None = None
    """The name that its linkbases would have, if it is an instance."""
    periods: list[tuple[int, int]] = field(default_factory=list)
    """Each year and quarter whose dates it asked the calendar for."""

    def packed(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def unpacked(cls, data: bytes) -> Self:
        return cls(**json.loads(data))

    def digest(self, inventory: Inventory, file: File, calendar: Callable[[], FiscalCalendar]) -> str:
        """Of what the snapshot now gives for each of these."""
        groups = possible_main_documents(inventory, file) if self.needs_main_document else []
        if self.schema is not None:
            linkbases = [
                f for f in beside(inventory, file, LINKBASE_SUFFIXES) if f.size <= MAX_LINKBASE_BYTES
            ]
            groups.append(named_after(self.schema, linkbases) or linkbases)
        files = [[(other.path, other.sha256) for other in group] for group in groups]
        dates = [(period, calendar().bounds(*period)) for period in self.periods]
        return hashlib.sha256(json.dumps([file.path, files, dates], default=str).encode()).hexdigest()[:32]


def dated_documents(inventory: Inventory) -> list[File]:
    """Those that may state a period of the company's calendar."""
    return [file for file in inventory.files if file.path.lower().endswith((*PAGE_SUFFIXES, ".pdf", ".txt"))]


def calendar_of(store: Store, inventory: Inventory) -> FiscalCalendar:
    return FiscalCalendar(store.texts.describe_all(inventory.ticker, dated_documents(inventory)))


def beside(inventory: Inventory, file: File, suffixes: tuple[str, ...]) -> list[File]:
    folder = file.path.rpartition("/")[0]
    files = (other for other in inventory.under(folder) if other.path.rpartition("/")[0] == folder)
    return [other for other in files if other.path.lower().endswith(suffixes)]


def named_after(schema: str, linkbases: Sequence[File]) -> list[File]:
    names = {f"{schema}{suffix}" for suffix in LINKBASE_SUFFIXES}
    return [file for file in linkbases if file.path.rpartition("/")[2] in names]
