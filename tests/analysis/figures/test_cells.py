from decimal import Decimal

import pytest

from kit.errors import NotFoundError

pytestmark = pytest.mark.anyio
STATEMENT = """<p>Results</p><p>(In millions, except per share data)</p><p>Years ended June 30,</p><table>
<tr><td><td>2025<td>2024
<tr><td>Net sales<td>$812<td>$700
<tr><td>Net loss<td>(31)<sup>1</sup><td>n/a
<tr><td>Margin<td>12.5%<td>11.0%
<tr><td>Loss per share:
<tr><td>Diluted<td>$(0.62)<td>$(0.50)
<tr><td>Weighted average shares:
<tr><td>Diluted<td>50.2<td>49.9</table>"""


async def test_a_cell_is_a_figure_with_its_scale_unit_and_period(publish, verifies):
    table = (await (await publish(STATEMENT)).tables())[0]
    figures = [row.cells[1] for row in table if row.cells[1]]
    assert [(figure.value, figure.unit) for figure in figures] == [
        *((812_000_000, "USD"), (-31_000_000, "USD"), (Decimal("0.125"), "pure")),
        *((Decimal("-0.62"), "USD/shares"), (50_200_000, "shares")),
    ]
    assert {(figure.period_start, figure.period_end) for figure in figures} == {("2024-07-01", "2025-06-30")}
    assert (figures[1].footnote, table.row("Net loss")["2025"]) == ("1", -31)
    sales = table.row("Net sales")
    assert (sales.figure("2025") / sales.figure("2024") - 1).value == Decimal("0.16")
    await verifies(figures)
    with pytest.raises(NotFoundError, match="no single number"):
        table.row("Net loss").figure("2024")
