from kit.commands._session import ALL_FILES, DEFAULTS, FileChoice, FreeText, VerbSession, tell
from kit.display import Result
from kit.errors import InputError
from kit.terminal import printable


class CsvBytes(bytes):
    """The command writes these as they are, and a notebook shows them as text."""

    def __repr__(self) -> str:
        return printable(self.decode())


async def tables(
    ticker: str,
    /,
    *words: FreeText,
    number: int | None = None,
    csv: bool = False,
    files: FileChoice = ALL_FILES,
    decimal: str | None = None,
    session: VerbSession = DEFAULTS,
) -> Result | bytes:
    """List the tables in filings and spreadsheets, or show one.

    Example: `kit tables ACME "gross profit" --number 0 --server demo`

    Args:
        ticker: The company.
        words: Only tables that have all these words, best first.
        number: Show the table that has this number in the list.
        csv: Print that table as CSV.
        decimal: The decimal mark, "." or ",", of CSV files that leave it unclear.
    """
    snapshot = await session.snapshot(ticker, files.version)
    found = await snapshot.tables(" ".join(words), **files.filters, decimal=decimal)
    if number is None and not csv:
        return found
    if number is None and len(found) > 1:
        raise InputError(f"{len(found)} tables fit. Choose one with --number.")
    if not 0 <= (number or 0) < len(found):
        raise InputError(f"There is no table {number or 0} among the {len(found)} found. The first is 0.")
    table = found[number or 0]._chosen_without(found.skipped)
    if not csv:
        return table
    for entry in found.skipped:
        tell(f"Not read: {entry.path}. {entry.reason}")
    return CsvBytes(table.to_csv().encode())
