"""A place in a source, as people name it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SourceName:
    """`str()` gives it in words. What is not known is None, and is left out."""

    company: str
    form: str | None
    fiscal_year: int | None
    fiscal_period: str | None
    section: str | None
    page: int | str | None
    """A PDF's page, counted from 1. In other files, the page's printed number, such as 52 or "F-7"."""
    document: str
    """What the file is called: its form, else its kind, else its file name."""
    dated: str | None = None
    """The day of a current report, of which a quarter has many."""

    @property
    def filing(self) -> str:
        """The file alone, such as "NVIDIA 10-Q, Q2 fiscal 2026"."""
        part = "" if self.fiscal_period in (None, "FY") else f"{self.fiscal_period} "
        period = self.dated or (self.fiscal_year and f"{part}fiscal {self.fiscal_year}")
        return f"{self.company} {self.document}" + (f", {period}" if period else "")

    @property
    def place(self) -> str:
        """The place in the file alone, such as "Item 8, page 52". It may be empty."""
        return ", ".join(filter(None, [self.section, f"page {self.page}" if self.page else None]))

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.filing, self.place]))
