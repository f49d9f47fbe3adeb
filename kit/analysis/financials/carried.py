"""A comparison's row as plain data, so that a server can work it out and a client needs none of its files."""

from collections.abc import Mapping
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from kit.analysis.figures.about import About
from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.figures.formula import Formula
from kit.analysis.financials.comparison import ComparedCompany
from kit.analysis.quoting.citation import Citation
from kit.analysis.quoting.locator import Locator
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.source_name import SourceName
from kit.errors import NotFoundError
from kit.wire.evidence import Skipped

Packed = Mapping[str, Any]


class _NamedCitation(Citation):
    def __init__(self, quote: str, locator: str, name: SourceName) -> None:
        super().__init__(quote, locator)
        self._name = name

    def _title(self) -> str:
        return str(self._name)


class CarriedFigure(SourceFigure):
    """A figure in a file that only the server has read."""

    def __init__(self, packed: Packed) -> None:
        self._packed, self._about, self._value = packed, _about(packed), _decimal(packed["value"])
        self._source_name = SourceName(**packed["name"])

    @property
    def citation(self) -> Citation:
        """The number as printed, and its place."""
        return _NamedCitation(self._packed["quote"], self._packed["locator"], self._source_name)

    @property
    def path(self) -> str:
        """The file that has it."""
        return Locator.parse(self.locator).path

    @property
    def span(self) -> tuple[int, int]:
        """Its place in the document's text."""
        start, end = self._packed["span"]
        return start, end

    @property
    def printed(self) -> Decimal | None:
        """The number as printed: unscaled, and with the printed sign."""
        return _decimal(self._packed["printed"])

    @property
    def scale_known(self) -> bool:
        """False where the source does not say whether it is in units, thousands or millions."""
        return bool(self._packed["scale_known"])

    @property
    def _source_url(self) -> str | None:
        return str(url) if (url := self._packed["url"]) else None

    @property
    def _pinned(self) -> PinnedText:
        raise NotFoundError(f"{self.path} was read on the server. To see it, open {self.locator}")


def pack(row: ComparedCompany) -> Packed:
    """A formula names its inputs by their numbers among the row's sources."""
    sources = list(dict.fromkeys(source for figure in row for source in figure.sources))
    numbers = {source: number for number, source in enumerate(sources)}

    def derived(figure: Figure) -> Packed:
        formula = figure._formula
        parts = formula and [part if isinstance(part, str) else numbers[part] for part in formula.parts]
        return {**_plain(figure), "reason": figure.reason, "formula": formula and [parts, formula.binding]}

    return {
        "ticker": row.ticker,
        "version": row.version,
        "skipped": [entry.model_dump() for entry in row.skipped],
        "sources": list(map(_source, sources)),
        "figures": {name: derived(figure) for name, figure in row.figures.items()},
    }


def unpack(packed: Packed) -> ComparedCompany:
    sources: list[SourceFigure] = list(map(CarriedFigure, packed["sources"]))

    def derived(figure: Packed) -> Figure:
        formula = None
        if figure["formula"]:
            parts, binding = figure["formula"]
            formula = Formula(tuple(p if isinstance(p, str) else sources[p] for p in parts), binding)
        return Figure(_decimal(figure["value"]), _about(figure), formula, figure["reason"])

    figures = {name: derived(figure) for name, figure in packed["figures"].items()}
    skipped = list(map(Skipped.model_validate, packed["skipped"]))
    return ComparedCompany(packed["ticker"], packed["version"], figures, skipped)


def _source(source: SourceFigure) -> Packed:
    return {
        **_plain(source),
        "quote": source.citation.quote,
        "locator": source.locator,
        "span": source.span,
        "printed": None if source.printed is None else str(source.printed),
        "scale_known": source.scale_known,
        "name": asdict(source._source_name),
        "url": source._source_url,
    }


def _plain(figure: Figure) -> Packed:
    return {"value": None if figure.value is None else str(figure.value), "about": figure._about._asdict()}


def _about(packed: Packed) -> About:
    return About(**{**packed["about"], "notes": tuple(packed["about"]["notes"])})


def _decimal(text: str | None) -> Decimal | None:
    return None if text is None else Decimal(text)
