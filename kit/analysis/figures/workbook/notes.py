"""What a cell's note says. A note moves with its cell in every spreadsheet program, so it names the cell."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from kit.analysis.figures.amounts import TABLE_SCALES

ROW, COLUMN, UNIT, KIND, CITATION, VALUE = "Row", "Column", "Unit", "Kind", "Citation", "Value"
"""A note's fields, and the headings of the sheet of sources. Saved workbooks have them, so they stay."""
INPUT, FORMULA = "input", "formula"

_FIELD = re.compile(rf"^[ \t]*({ROW}|{COLUMN}|{UNIT}|{KIND}):(.*)", re.MULTILINE)
_LINK = re.compile(r"\[(?:\\.|[^\[\]\\\n]){1,2000}+\]\((?:<calc:[^<>\n]*+>|evidence:[^\s()]*+)\)")
_REMNANT = re.compile(r"evidence://\S*")


class CellNote(NamedTuple):
    citation: str
    """A link, as a memo has it."""
    row: str = ""
    column: str = ""
    """The labels by which the cell stood when it was exported."""
    unit: str | None = None
    """Such as "USD millions". None where someone pasted only a citation into a note."""
    kind: str = ""
    """What it was exported as: an input or a formula."""

    @classmethod
    def read(cls, text: str) -> Self | None:
        """None for a note that cites nothing. Programs and people add words before and after."""
        cited = _LINK.findall(text) or _REMNANT.findall(text)
        return cls.of({**dict(_FIELD.findall(text)), CITATION: cited[-1]}) if cited else None

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> Self:
        plain = {name: " ".join(text.split()) for name, text in fields.items()}
        return cls(
            plain[CITATION], plain.get(ROW, ""), plain.get(COLUMN, ""), plain.get(UNIT), plain.get(KIND, "")
        )

    @property
    def powers(self) -> list[int]:
        """The scales that the cell may be in."""
        if self.unit is None:
            return list(TABLE_SCALES)
        return [next((power for power, name in TABLE_SCALES.items() if name and name in self.unit), 0)]

    def __str__(self) -> str:
        fields = {
            ROW: self.row,
            COLUMN: self.column,
            UNIT: self.unit,
            KIND: self.kind,
            CITATION: self.citation,
        }
        return "\n".join(f"{name}: {text}" for name, text in fields.items() if text)
