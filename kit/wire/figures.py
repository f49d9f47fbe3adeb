"""The parameters that the `kit_figures` tool and the research agent share."""

from typing import Annotated

from pydantic import Field

Tickers = Annotated[list[str], Field(description="The companies.", min_length=1, max_length=10)]
Metrics = Annotated[
    list[str],
    Field(
        description="Such as revenue, gross_margin, eps_diluted or free_cash_flow. A miss names the nearest.",
        min_length=1,
        max_length=20,
    ),
]
PeriodNames = Annotated[
    list[str] | None,
    Field(description="Such as FY2025, Q2 FY2025 or TTM. By default the latest year.", max_length=12),
]
WithChange = Annotated[bool, Field(description="Also give each figure's change on a year earlier.")]
