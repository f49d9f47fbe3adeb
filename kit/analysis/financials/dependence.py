"""What a report takes from its snapshot's other files. It is read again only when that changes."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Self

from kit.analysis.filings.calendar import FiscalCalendar
from kit.analysis.financials.linkbase_files import likely_linkbases
from kit.analysis.main_documents import PAGE_SUFFIXES, possible_main_documents
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store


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
            groups.append(likely_linkbases(inventory, file, self.schema))
        files = [[(other.path, other.sha256) for other in group] for group in groups]
        dates = [(period, calendar().bounds(*period)) for period in self.periods]
        return hashlib.sha256(json.dumps([file.path, files, dates], default=str).encode()).hexdigest()[:32]


def dated_documents(inventory: Inventory) -> list[File]:
    """Those that may state a period of the company's calendar."""
    return [file for file in inventory.files if file.path.lower().endswith((*PAGE_SUFFIXES, ".pdf", ".txt"))]


def calendar_of(store: Store, inventory: Inventory) -> FiscalCalendar:
    return FiscalCalendar(store.texts.describe_all(inventory.ticker, dated_documents(inventory)))
