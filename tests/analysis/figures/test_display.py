"""The table of figures, and plots."""

import math
import re
from datetime import date
from decimal import Decimal

import pytest
from matplotlib import pyplot

from kit.analysis.figures.about import About
from kit.analysis.figures.amounts import Scale
from kit.analysis.figures.display import FigureTable
from kit.analysis.figures.figure import Figure, missing
from kit.analysis.figures.grid import FigureColumn, LabelledFigures
from kit.analysis.figures.series import Series

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def _close_plots():
    yield
    pyplot.close("all")


def figure(value, unit="USD", **about):
    return Figure(Decimal(value), About(unit, **about), None)


@pytest.mark.parametrize(
    ("values", "caption", "written"),
    [
        (["130497e6", "-247e6"], "USD in millions", ["130,497", "(247)"]),
        (["1234.5e6", "3e6"], "USD in millions", ["1,234.5", "3.0"]),
        (["512345e3", "7e3"], "USD in thousands", ["512,345", "7"]),
        (["391035e6", "12e3"], "USD in millions", ["391,035.0", "0.01"]),
        (["950", "0"], "USD", ["950", "0"]),
    ],
)
def test_one_scale(values, caption, written):
    figures = list(map(figure, values))
    scale = Scale(figures)
    assert (scale.caption, list(map(scale.written, figures))) == (caption, written)


def test_per_share_figures_and_percentages_are_not_scaled():
    figures = [figure("4e9"), figure("-2.5", "USD/shares"), figure("0.591", "pure", is_percentage=True)]
    scale = Scale(figures)
    assert list(map(scale.written, figures)) == ["4,000", "(2.50)", "59.1%"]
    assert scale.caption == "USD in millions, except per share and percentages"


async def test_a_statement_is_whole_and_each_number_leads_to_its_source(demo, monkeypatch):
    monkeypatch.setenv("KIT_DISPLAY_ROWS", "3")
    statement = await (await demo.evidence.snapshot("ACME")).statement("cash_flow")
    text, html = repr(statement), statement._repr_html_()
    assert "end of period" in text
    assert "Showing" not in text + html
    assert "] ACME 10-K/2026-02-19.htm" in text
    assert html.count("evidence://") == sum(f.value is not None for row in statement for f in row)
    assert re.search(r"From Acme [^<]*10-K, fiscal 2025\.<", html) and "fiscal 2025, Item 8, page" in html
    income, paid = (next(x for x in text.splitlines() if name in x) for name in ("Net income", "Dividends"))
    assert len(paid) == len(income) + len(")")


def test_labels_and_reasons_stay_text():
    lines = [LabelledFigures("<img src=x>", [missing('"><script>', About())])]
    html = FigureTable([FigureColumn("<b>")], lines).html()
    assert not re.search("<img|<script|<b>", html)


def series(ticker, points, unit="USD"):
    figures = [figure(value, unit, period_end=end) for end, value in points.items()]
    made = Series(figures, ticker, "v", [])
    made.label, made.period = "Revenue", "annual"
    return made


def test_an_overlay_keeps_each_date_and_shows_gaps():
    first = series("A", {"2023-12-31": 5, "2024-12-31": 6})
    second = series("B", {"2021-06-30": 1, "2022-06-30": 2, "2024-06-30": 3})
    second.remarks = ["Adjusted for the 10-for-1 split."]
    axes = second.plot(ax=first.plot())
    assert [bar.get_center()[0] for bar in axes.patches] == pytest.approx(
        [axes.xaxis.convert_units(date(year, 12, 31)) for year in (2023, 2024)]
    )
    (line,) = axes.lines
    assert line.get_xdata()[-1] == date(2024, 6, 30)
    assert [math.isnan(value) for value in line.get_ydata()] == [False, False, True, False]
    assert [text.get_text()[:2] for text in axes.get_legend().get_texts()] == ["A:", "B:"]
    assert "10-for-1 split" in axes.texts[-1].get_text()


def test_another_unit_gets_its_own_scale():
    axes = series("B", {"2024-12-31": 3}, "EUR").plot(ax=series("A", {"2024-12-31": 6}).plot(title="Sales"))
    assert [one.get_ylabel() for one in axes.figure.axes] == ["USD", "EUR"]
    assert axes.get_title() == "Sales"
