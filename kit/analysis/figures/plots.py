"""Plots of figures. matplotlib loads only when one is drawn."""

import textwrap
from collections.abc import Sequence
from datetime import date
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from kit.analysis.figures.figure import Figure
from kit.errors import InputError, NotFoundError

KINDS = ("bar", "line")
BAR_SHARE = 0.6
# Periods further apart than this many of their own lengths have one missing between them.
GAP = 1.5
MAX_TICKS = 12
MAX_NOTES = 4
NOTE_WIDTH = 110
_NOTES = "kit notes"


def plot_over_time(
    figures: Sequence[Figure], name: str, step_days: int, notes: Sequence[str], options: dict[str, Any]
) -> Any:
    """Bars at their dates, or a line where the axes are in use. `figures` include the missing ones."""
    host = _axes(options)
    in_use = host.has_data()
    is_ratio = any(figure._about.is_percentage for figure in figures)
    kind = options.pop("kind", "line" if in_use or is_ratio else "bar")
    if kind not in KINDS:
        raise InputError(f'kind is {kind!r}. Use "bar" or "line", or plot .to_dataframe() yourself.')
    unit = "%" if is_ratio else next((figure.unit for figure in figures if figure.unit), "")
    axes = _axes_for(host, unit) if in_use else host
    drawn = _drawn(host)
    settings = _settings(options)
    wants_legend = options.pop("legend", bool(drawn))
    style = {"label": _literal(name), "color": f"C{len(drawn)}", **options}
    points = sorted((date.fromisoformat(f.period_end), float(f)) for f in figures if f.period_end)
    if kind == "bar":
        present = [(day, value) for day, value in points if value == value]
        style = {"width": step_days * BAR_SHARE, "alpha": 0.6 if in_use else 1, **style}
        artist = axes.bar(*zip(*present, strict=True), **style)
    else:
        (artist,) = axes.plot(*zip(*_broken(points, step_days), strict=True), **{"marker": "o", **style})
    for day in (day for day, value in points if value != value):
        axes.update_datalim([(axes.xaxis.convert_units(day), 0)], updatey=False)
        at_the_foot = {"xycoords": ("data", "axes fraction"), "ha": "center", "fontsize": "small"}
        axes.annotate("n/a", (day, 0.02), color=style["color"], **at_the_foot)
    axes.autoscale_view()
    _mark_dates(host, [day for day, _ in points], in_use=in_use)
    _mark_values(axes.yaxis, unit)
    if wants_legend:
        host.legend(handles=[*drawn, artist])
    if not in_use:
        host.set_title(_literal(name))
    elif len(drawn) == 1 and host.get_title() == drawn[0].get_label():
        # The legend now names both.
        host.set_title("")
    _add_notes(host, [f"{name}. {note}" if in_use else note for note in notes])
    return _finished(host, settings)


def plot_side_by_side(
    figures: Sequence[Figure], labels: Sequence[str], title: str, options: dict[str, Any]
) -> Any:
    """One horizontal bar for each figure, from the top down."""
    if len(found := sorted({figure.unit for figure in figures if figure.value is not None})) > 1:
        raise InputError(f"These are in {' and '.join(found)}, so bars would not compare. Plot a ratio.")
    axes, settings = _axes(options), _settings(options)
    axes.barh(range(len(figures)), list(map(float, figures)), **options)
    axes.set_yticks(range(len(figures)), list(map(_literal, labels)))
    axes.set(title=_literal(title), ylim=(len(figures) - 0.5, -0.5))
    for place in (place for place, figure in enumerate(figures) if figure.value is None):
        axes.annotate(" n/a", (0, place), va="center")
    is_ratio = any(figure._about.is_percentage for figure in figures)
    _mark_values(axes.xaxis, "%" if is_ratio else "".join(found))
    return _finished(axes, settings)


def _axes(options: dict[str, Any]) -> Any:
    if not find_spec("matplotlib"):
        raise NotFoundError("Plotting needs matplotlib. Install it with `pip install matplotlib`.")
    size, axes = options.pop("figsize", None), options.pop("ax", None)
    if axes is not None:
        return axes
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def _settings(options: dict[str, Any]) -> dict[str, Any]:
    """Takes out the options that are the axes', under the names that pandas gives them."""
    names = ("title", "xlabel", "ylabel", "xlim", "ylim", "grid", "rot", "logy")
    return {name: options.pop(name) for name in names if name in options}


def _finished(axes: Any, settings: dict[str, Any]) -> Any:
    if "grid" in settings:
        axes.grid(settings.pop("grid"))
    if "rot" in settings:
        axes.tick_params(axis="x", labelrotation=settings.pop("rot"))
    if settings.pop("logy", False):
        axes.set_yscale("log")
    axes.set(**settings)
    return axes


def _sharing(host: Any) -> list[Any]:
    """It and its twin, which has the second unit."""
    siblings = host.get_shared_x_axes().get_siblings(host)
    place = host.get_subplotspec()
    return [axes for axes in host.figure.axes if axes in siblings and axes.get_subplotspec() == place]


def _drawn(host: Any) -> list[Any]:
    return [artist for axes in _sharing(host) for artist in axes.get_legend_handles_labels()[0]]


def _axes_for(host: Any, unit: str) -> Any:
    """Two units never share a scale."""
    shared = _sharing(host)
    if fitting := [axes for axes in shared if axes.yaxis.get_gid() in (unit, None)]:
        return fitting[0]
    if len(shared) > 1:
        raise InputError(f"This plot already has two units, so it has no room for {unit}. Start another.")
    return host.twinx()


def _broken(points: list[tuple[date, float]], step_days: int) -> list[tuple[date, float]]:
    """A line must not run across periods that no file has."""
    broken = points[:1]
    for (before, _), (day, value) in pairwise(points):
        if (day - before).days > GAP * step_days:
            broken.append((before + (day - before) / 2, float("nan")))
        broken.append((day, value))
    return broken


def _mark_dates(axes: Any, days: list[date], *, in_use: bool) -> None:
    from matplotlib import dates

    if in_use or len(days) > MAX_TICKS:
        locator = dates.AutoDateLocator(minticks=3, maxticks=MAX_TICKS)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
    else:
        axes.set_xticks(days)
    axes.xaxis.set_major_formatter(dates.DateFormatter("%b\n%Y"))  # type: ignore[no-untyped-call]
    axes.set_xlabel("Period end")


def _mark_values(axis: Any, unit: str) -> None:
    from matplotlib.ticker import EngFormatter, PercentFormatter

    engineering = EngFormatter(sep="")

    def short(value: float, _: object) -> str:
        return engineering(value).replace("G", "B") if abs(value) >= 1000 else f"{value:g}"

    axis.set_major_formatter(PercentFormatter(1) if unit == "%" else short)
    axis.set_gid(unit)
    axis.set_label_text("" if unit in ("%", "pure") else _literal(unit))


def _add_notes(axes: Any, notes: Sequence[str]) -> None:
    shown = [*notes[:MAX_NOTES], *(["The table has more notes."] if len(notes) > MAX_NOTES else [])]
    lines = [line for note in shown for line in textwrap.wrap(_literal(note), NOTE_WIDTH)]
    if earlier := next((text for text in axes.texts if text.get_gid() == _NOTES), None):
        earlier.set_text("\n".join([earlier.get_text(), *lines]))
    elif lines:
        below = {"xycoords": ("axes fraction", axes.xaxis.label), "textcoords": "offset points", "va": "top"}
        axes.annotate("\n".join(lines), (0, 0), (0, -6), fontsize="x-small", gid=_NOTES, **below)


def _literal(text: str) -> str:
    """matplotlib reads what stands between two dollar signs as mathematics."""
    return text.replace("$", r"\$")
