import pytest

from tests.analysis.figures.conftest import snapshot_of
from tests.analysis.financials.company import Books

__all__ = ["snapshot_of"]


@pytest.fixture
async def model(snapshot_of, tmp_path):
    """Two quarters of an income statement. The fourth is worked out."""
    snapshot = await snapshot_of(Books().reports((2024, 3), (2024, 4)))
    statement = await snapshot.statement("income", periods=["Q3 FY2024", "Q4 FY2024"])
    return statement.export(tmp_path / "model.xlsx")
