from tests.analysis.figures.conftest import snapshot_of, verifies

__all__ = ["snapshot_of", "verifies"]
