import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
OWN_VARIABLES = ("KIT_", "HYPERDD_", "HYPA_", "OPENROUTER_", "OPENAI_", "TYPESAFE_")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty store and working folder, with none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith(OWN_VARIABLES) and not name.startswith("KIT_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "kit home é"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "kit home é"


@pytest.fixture(scope="session")
def shared():
    """The folder of real filings, which is not part of the project."""
    if not (SHARED / "filings").is_dir():
        pytest.skip("the real filings are not in ../shared")
    return SHARED
