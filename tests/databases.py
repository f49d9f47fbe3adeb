"""A fixture that runs a test on each database. Use it with `from tests.databases import database_url`."""

import uuid
from contextlib import contextmanager

import pytest

from tests.stores import service


@contextmanager
def postgres_schema(url):
    """A URL for a fresh schema of the database at `url`, dropped afterwards."""
    import psycopg

    schema = f"test_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.team)])
def database_url(request, home, monkeypatch):
    """None for the store's SQLite file, or a PostgreSQL URL, which is also put in KIT_DATABASE."""
    if request.param == "sqlite":
        yield None
        return
    with postgres_schema(service("KIT_TEST_POSTGRES", "PostgreSQL server")) as url:
        monkeypatch.setenv("KIT_DATABASE", url)
        yield url
