"""Which rows of a statement add up to which, found from the numbers alone."""

from decimal import Decimal

from kit.analysis.financials.printed import PrintedStatement


def foot(statement: PrintedStatement) -> None:
    """Set each row's `parent`, `weight` and `foots`."""
    rows = statement.rows
    values = [[Decimal(entry.value if entry else 0) for entry in row.entries] for row in rows]
    open_rows: list[int] = []
    for number in (number for number, row in enumerate(rows) if row.entries):
        for size in range(2, len(open_rows) + 1) if any(values[number]) else ():
            parts = open_rows[-size:]
            fitting = [
                signs
                for added in range(size, 0 if statement.kind == "income" else size - 1, -1)
                for signs in [[1] * added + [-1] * (size - added)]
                if all(
                    sum(sign * values[part][column] for sign, part in zip(signs, parts, strict=True)) == total
                    for column, total in enumerate(values[number])
                )
            ]
            if fitting:
                for part, sign in zip(parts, fitting[0], strict=True):
                    rows[part].parent, rows[part].weight = number, sign
                rows[number].foots = True
                del open_rows[-size:]
                break
        open_rows.append(number)
