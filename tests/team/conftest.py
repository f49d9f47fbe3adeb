import pytest

from tests.databases import database_url, postgres_schema  # noqa: F401
from tests.stores import bucket, service, store_url  # noqa: F401
from tests.tasks.waiting import waiters  # noqa: F401


@pytest.fixture
def postgres(monkeypatch):
    with postgres_schema(service("KIT_TEST_POSTGRES", "PostgreSQL server")) as url:
        monkeypatch.setenv("KIT_DATABASE", url)
        yield url
