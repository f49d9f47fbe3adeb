"""The words by which a table of figures says where each came from."""

from collections.abc import Sequence
from contextlib import suppress

from kit.analysis.figures.figure import Figure, SourceFigure
from kit.analysis.source_name import SourceName
from kit.errors import KitError


def citation_of(figure: Figure) -> str:
    """A file that has since left the store must not keep the whole table from showing."""
    try:
        is_share_of_itself = figure._formula and figure._formula.is_ratio_to_itself
        return (figure.sources[0] if is_share_of_itself else figure).markdown
    except KitError as error:
        return str(error)


def name_of(source: SourceFigure) -> SourceName | None:
    # An instance file has no pages or sections, and its text is slow to read.
    with suppress(KitError):
        return None if source.path.lower().endswith((".xml", ".xbrl")) else source._source_name
    return None


def place_of(source: SourceFigure) -> str:
    return f"In {name} ({source.path})" if (name := name_of(source)) else f"In {paths_of([source])}"


def paths_of(sources: Sequence[SourceFigure]) -> str:
    paths = ", ".join(sorted({source.path for source in sources}))
    return f"{sources[0].ticker} {paths}" if sources else ""


def origin_of(figure: Figure) -> str:
    """The files, and the formula with just what differs between its inputs, so that rows can share it."""
    sources = figure.sources
    if len(sources) < 2 or figure._formula is None:
        return paths_of(sources)
    labels, periods = len({s.label for s in sources}) > 1, len({s._when() for s in sources}) > 1

    def name(source: SourceFigure) -> str:
        parts = [source.label if labels or not periods else "", source._when() if periods else ""]
        return f"[{', '.join(filter(None, parts))}]"

    return f"{figure._formula.written(name, spaced=True)} in {paths_of(sources)}"
