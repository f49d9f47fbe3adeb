"""One file of one snapshot, read."""

from functools import cached_property
from typing import Any

from kit.analysis.figures.facts import Facts, facts_in
from kit.analysis.figures.tables import Tables, tables_of
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Sections
from kit.display import LongText, count


class Document(PinnedText, LongText):
    """A file's text, Items, facts and tables. `file` has its hash, form and dates."""

    @cached_property
    def sections(self) -> Sections:
        """The Items of a 10-K, 10-Q, 8-K or 20-F, or the sections of an earnings release."""
        return Sections(self)

    @cached_property
    def facts(self) -> Facts:
        """Every number that the file tags with XBRL, inline or as an instance."""
        return facts_in(self._store, self._inventory, [self.file])

    @cached_property
    def tables(self) -> Tables:
        """The tables of an HTML, PDF, plain text, CSV, XLSX or DOCX file."""
        return self.read_tables()

    def read_tables(self, *, decimal: str | None = None) -> Tables:
        """`tables`, given the decimal mark ("." or ",") of a file that leaves it unclear."""
        return tables_of(self._store, self._inventory, self, decimal)

    def to_json(self) -> Any:
        return {"version": self.version, **self.file.to_json(), "locator": self.locator, "text": self.text}

    def _title(self) -> str:
        file = self.file
        facts = [file.form, file.period_end and f"period ending {file.period_end}"]
        facts.append(count(len(self.content.page_starts), "page") if self.content.page_starts else None)
        return ", ".join([f"{self.path} in {self.ticker} at {self.version}", *filter(None, facts)])

    def _notes(self, limit: int | None) -> list[str]:
        notes = super()._notes(limit)
        if self.content.unread_reason:
            notes.append(self.content.unread_reason)
        return notes
