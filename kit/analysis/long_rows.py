"""Results that may have millions of rows. A row is made when it is read, and is not kept."""

import json
from abc import abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from functools import lru_cache
from itertools import accumulate, compress
from typing import Any, Self, TypeVar, overload

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.display import DataFrame, Row, html_table, json_text, text_table
from kit.progress import progress_bar
from kit.terminal import printable, printable_json

BATCHES_KEPT = 2
ROWS_AT_ONCE = 2000

Made = TypeVar("Made")


class RowsOnDemand(Sequence[Made]):
    """Rows in batches of known sizes. `open_batch` gives a function from a row's number in it to the row."""

    def __init__(self, sizes: Iterable[int], open_batch: Callable[[int], Callable[[int], Made]]) -> None:
        self._firsts = list(accumulate(sizes, initial=0))
        self._numbers: Sequence[int] = range(self._firsts[-1])
        self._open = lru_cache(BATCHES_KEPT)(open_batch)

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Made]:
        return map(self._row, self._numbers)

    @overload
    def __getitem__(self, index: int) -> Made: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Made | Self:
        if not isinstance(index, slice):
            return self._row(self._numbers[index])
        part = copy(self)
        part._numbers = self._numbers[index]
        return part

    def picked(self, verdicts: Iterable[object]) -> Self:
        """The rows whose verdict is true. Only their numbers are kept."""
        part = copy(self)
        part._numbers = array("q", compress(self._numbers, verdicts))
        return part

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | RowsOnDemand) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the rows themselves."""
        return list, (list(self),)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def _row(self, number: int) -> Made:
        batch = bisect_right(self._firsts, number) - 1
        return self._open(batch)(number - self._firsts[batch])


class LongRows(PartialRows[Row]):
    """Its table numbers the rows, and the command prints it a piece at a time. JSON has them as `matches`."""

    def __init__(self, rows: Iterable[Row], **gaps: Any) -> None:
        super().__init__((), **gaps)
        self._hold(rows)

    def _hold(self, rows: Iterable[Row]) -> None:
        self._rows = rows if isinstance(rows, RowsOnDemand) else list(rows)  # type: ignore[assignment]

    def _only(self, rows: Iterable[Row]) -> Self:
        fewer = copy(self)
        fewer._hold(rows)
        return fewer

    def _fitting(self, fits: Callable[[Row], object]) -> Iterable[Row]:
        rows: Sequence[Row] = self._rows
        if not isinstance(rows, RowsOnDemand):
            return super()._fitting(fits)
        with closing(self._parts()) as parts:
            return rows.picked(fits(row) for part in parts for row in part)

    @abstractmethod
    def _json_without_rows(self) -> dict[str, Any]: ...

    @abstractmethod
    def _json_row(self, row: Row) -> dict[str, Any]: ...

    def to_json(self) -> Any:
        with closing(self._parts()) as parts:
            records = [self._json_row(row) for part in parts for row in part]
        return {**self._json_without_rows(), "matches": records}

    def to_dataframe(self) -> DataFrame:
        """Every row, in typed columns."""
        import pandas

        with closing(self._parts()) as parts:
            return pandas.concat([PartialRows.to_dataframe(part) for part in parts], ignore_index=True)

    def _parts(self) -> Generator[Self, None, None]:
        """At least one, with a progress bar if making their rows takes long.

        Close it, since an interrupt's traceback would keep it, and so its bar, open.
        """
        if len(self) <= ROWS_AT_ONCE:
            yield self
            return
        with progress_bar("Reading matches", total=len(self), unit="row") as bar:
            for first in range(0, len(self), ROWS_AT_ONCE):
                yield (part := self[first : first + ROWS_AT_ONCE])
                bar.update(len(part))

    def _numbered(self, first: int, stop: int | None) -> list[dict[str, object]]:
        rows = self._cells(list(self._rows[first:stop]))
        # As text, since a number with commas would not serve as an index.
        return [{"#": str(number), **cells} for number, cells in enumerate(rows, first)]

    def _text_body(self, limit: int | None) -> str:
        return text_table(self._numbered(0, limit))

    def _html_body(self, limit: int) -> Markup:
        return html_table(self._numbered(0, limit))

    def in_pieces(self, *, as_json: bool) -> Iterator[str]:
        """What the command prints, in pieces that each end a line."""
        step = ROWS_AT_ONCE
        if len(self) <= step:
            yield json_text(self.to_json()) if as_json else str(self)
        elif as_json:
            encode = json.JSONEncoder(ensure_ascii=False).encode
            yield json_text(self._json_without_rows()).removesuffix("\n}") + ',\n  "matches": ['
            for first in range(0, len(self), step):
                # A row on each line, since indenting takes several times as long.
                records = map(encode, map(self._json_row, self._rows[first : first + step]))
                yield ",\n".join(map(printable_json, records)) + ("," if first + step < len(self) else "\n]}")
        else:
            yield printable(self._shown_title())
            for first in range(0, len(self), step):
                yield printable(text_table(self._numbered(first, first + step)))
            yield from map(printable, self._all_notes(None))
