"""Results with many rows, and their slices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, ClassVar, ForwardRef, Self, TypeVar, overload

from markupsafe import Markup

from kit.display.formats import count, html_table, text_table
from kit.display.result import Result
from kit.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame as DataFrame
else:
    # pandas is slow to load, so it loads only if someone resolves the annotation.
    DataFrame = ForwardRef("__import__('pandas').DataFrame")

Row = TypeVar("Row")


def typed_frame(records: Sequence[Any], columns: Mapping[str, str]) -> DataFrame:
    """A DataFrame of `records`, which are lists or dicts, in the dtypes that `columns` names."""
    import pandas

    given = pandas.DataFrame(records, columns=list(columns))
    frame = given.astype(dict(columns))
    for name, dtype in columns.items():
        if dtype == "str":
            # pandas 2 turns a missing text into the word "None".
            frame[name] = frame[name].where(given[name].notna())
    return frame


class Rows(Result, Sequence[Row]):
    """A many-row result: a sequence that shows as a table and converts to a typed DataFrame.

    A slice, or what `where` keeps, is a part: a result of the same class that shows under the title and the
    notes of the whole. It compares and adds as a list does.
    """

    columns: ClassVar[Mapping[str, str]]
    """The DataFrame's columns, each an attribute of a row, with its pandas dtype."""
    _json_keys: ClassVar[Sequence[str]]
    """The attributes that `--json` prints, and last the key of the rows."""
    _part_of: Self | None = None

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = list(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Row | Self:
        return self._part(self._rows[index]) if isinstance(index, slice) else self._rows[index]

    def __eq__(self, other: object) -> bool:
        if self._part_of is not None and isinstance(other, list | Rows):
            return self._rows == list(other)
        return NotImplemented

    def __hash__(self) -> int:
        if self._part_of is not None:
            raise TypeError("A slice compares as a list does, so it cannot be a key.")
        return object.__hash__(self)

    def __add__(self, other: list[Row] | Rows[Row]) -> list[Row]:
        return [*self, *other] if isinstance(other, list | Rows) else NotImplemented

    def __radd__(self, other: list[Row]) -> list[Row]:
        return [*other, *self] if isinstance(other, list) else NotImplemented

    def where(self, test: str | Callable[[Row], object] | None = None, /, **values: object) -> Self:
        """Only the rows that fit everything given.

        Args:
            test: Words that the row contains, in any letter case, or a function of a row.
            values: For a column or an attribute of a row, the value to keep, or a list of values.
        """
        choices = {
            name: list(wanted) if isinstance(wanted, list | tuple | set | range) else [wanted]
            for name, wanted in values.items()
        }

        def fits(row: Row) -> object:
            if not all(self._value(row, name) in wanted for name, wanted in choices.items()):
                return False
            if isinstance(test, str):
                return test.casefold() in self._words(row).casefold()
            return test is None or test(row)

        return self._part(self._fitting(fits))

    def _fitting(self, fits: Callable[[Row], object]) -> Iterable[Row]:
        return list(filter(fits, self._rows))

    def _value(self, row: Row, name: str) -> object:
        if hasattr(row, name):
            return getattr(row, name)
        record = self._record(row) if hasattr(self, "columns") else {}
        if name not in record:
            known = f" The columns are {', '.join(record)}." if record else ""
            raise InputError(f"These rows have no {name!r}.{known} Name another, or give a function.")
        return record[name]

    def _words(self, row: Row) -> str:
        return str(row) if isinstance(row, Result) else " ".join(map(str, self._record(row).values()))

    @property
    def _whole(self) -> Self:
        """What a part was taken from, else this result. A verdict, such as `ok`, is always the whole's."""
        return self if self._part_of is None else self._part_of

    def _only(self, rows: Iterable[Row]) -> Self:
        """This result with just `rows`, titled as if it had no others. It still says what is missing."""
        fewer = copy(self)
        fewer._rows = list(rows)
        return fewer

    def _part(self, rows: Iterable[Row]) -> Self:
        part = self._only(rows)
        part._part_of = self._whole
        return part

    def _shown_title(self) -> str:
        if self._part_of is None:
            return self._title()
        return f"{len(self):,} of {count(len(self._whole), 'row')} from: {self._whole._title()}"

    def _all_notes(self, limit: int | None) -> list[str]:
        if self._part_of is None:
            return super()._all_notes(limit)
        # A class that never cuts its display leaves out the note on a cut, and so does its part.
        cut = Rows._notes(self._whole, limit)
        notes = self._whole._all_notes(limit)
        own = Rows._notes(self, limit) if set(cut) & set(notes) else []
        return [*(note for note in notes if note not in cut), *own]

    def to_json(self) -> Any:
        *fields, rows = self._json_keys
        records = [row.to_json() if isinstance(row, Result) else self._record(row) for row in self]
        return {**{name: getattr(self, name) for name in fields}, rows: records}

    def _record(self, row: Row) -> dict[str, Any]:
        return {name: getattr(row, name) for name in self.columns}

    def _cells(self, rows: Sequence[Row]) -> list[dict[str, object]]:
        """The displayed table for `rows`. Override it to show fewer or richer columns."""
        return [self._record(row) for row in rows]

    def to_dataframe(self) -> DataFrame:
        """Every row, in typed columns."""
        return typed_frame([self._record(row) for row in self._rows], self.columns)

    def _text_body(self, limit: int | None) -> str:
        return text_table(self._cells(self._rows[:limit]))

    def _html_body(self, limit: int) -> Markup:
        return html_table(self._cells(self._rows[:limit]))

    def _notes(self, limit: int | None) -> list[str]:
        if limit is None or len(self) <= limit:
            return []
        return [
            f"Showing {limit} of {len(self):,} rows. To see them all, use .all(), or --all with %kit. "
            f"For some, use [{limit}:{2 * limit}] or .where(...)."
        ]
