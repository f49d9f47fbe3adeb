import decimal
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from kit.analysis.figures.formula import Arithmetic, split_target
from kit.errors import InputError, NotFoundError

pytestmark = pytest.mark.anyio


@pytest.fixture
async def revenue(demo):
    return list(await (await demo.evidence.snapshot("ACME")).series("Revenues"))


async def test_arithmetic_keeps_its_formula_and_sources(revenue):
    *_, old, new = revenue
    growth = new / old - 1
    assert growth.value == pytest.approx(new.value / old.value - 1)
    assert (growth.unit, growth.ticker, growth.period_end) == ("pure", "ACME", new.period_end)
    assert growth.sources == [new, old] and growth.formula.endswith("] - 1")
    assert growth.markdown.startswith(f"[{growth.value:.1%}](<calc:a/b-1;a=evidence://")
    assert new.formula is None and new.sources == [new]


async def test_a_link_holds_the_arithmetic_that_gave_the_value(revenue):
    a, b = revenue[-2:]
    for figure in (
        a - (b - a),
        a / (b / a),
        -(a + b) * -2,
        (b / a) ** (1 / 3),
        2 ** (a / b),
        abs(a - b),
        sum(revenue),
        1 - a / b,
    ):
        text, locators = split_target(figure.markdown.partition("(<")[2].removesuffix(">)"))
        values = {fact.locator: fact.value for fact in revenue}
        assert Arithmetic(text).value({label: values[at] for label, at in locators.items()}) == figure.value


async def test_units_and_periods(demo, revenue):
    facts = await (await demo.evidence.snapshot("ACME")).facts()
    per_share, (old, new) = facts.where(unit="USD/shares")[0], revenue[-2:]
    assert (new / per_share).unit == "shares"
    assert ((old + new).period_start, (old + new).period_end) == (old.period_start, new.period_end)
    assert (old + new - old).period_start == new.period_start
    with pytest.raises(InputError, match="different units"):
        new + new / per_share
    with pytest.raises(InputError, match="different units"):
        new + new._with(unit="EUR")


async def test_a_citation_is_never_a_wrong_number(revenue):
    latest = revenue[-1]
    assert latest.cite("$4.1 billion") == f"[\\$4.1 billion]({latest.locator})"
    for wrong, advice in (
        ("$4.2 billion", r"Write \$4.1 billion"),
        ("€4.1 billion", "in USD"),
        ("lots", "not a number"),
    ):
        with pytest.raises(InputError, match=advice):
            latest.cite(wrong)


async def test_what_has_no_value_is_missing_and_never_zero(revenue):
    nothing = revenue[0] / (revenue[1] - revenue[1]) + 1
    assert nothing.value is None and "no value" in nothing.reason and "missing" in str(nothing)
    with pytest.raises(NotFoundError, match="cannot be cited"):
        nothing.cite()


async def test_the_callers_decimal_context_changes_nothing(revenue):
    with decimal.localcontext(prec=2):
        total = sum(revenue) + Decimal(1)
    assert total.value == sum(fact.value for fact in revenue) + 1


async def test_numbers_from_numpy_and_pandas(revenue):
    latest = revenue[-1]
    for tenth in (np.float64(0.1) * latest, latest * np.float32(0.1), latest * Fraction(1, 10)):
        assert (tenth.value, tenth.sources) == (latest.value / 10, [latest])
    assert [figure.value for figure in latest * pd.Series([1, 2])] == [latest.value, 2 * latest.value]
    assert pd.Series(revenue).sum().sources == revenue
    with pytest.raises(InputError, match="finite"):
        latest * np.nan


async def test_a_change_over_its_base_is_a_percentage(revenue):
    old, new = revenue[-2:]
    assert f"{(new - old) / old}" == f"{new / old - 1}" == "42.8%"
    assert round(new / old, 2) == Decimal("1.43")
