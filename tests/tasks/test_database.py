import asyncio
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import sqlalchemy as sql

import kit
from kit import database
from kit.database import Database
from kit.errors import InputError, NotAllowedError, StoreError
from kit.tasks.agents import Actor
from kit.tasks.board import TaskBoard

tables = sql.MetaData()
counter = sql.Table("counter", tables, sql.Column("value", sql.Integer))


def test_racing_openers_and_writers_lose_nothing(tmp_path, database_url):
    def write(_):
        with closing(Database(tmp_path, database_url)) as db:
            db.prepare("test", 1, tables)
            for _ in range(10):
                with db.write() as connection:
                    connection.execute(counter.insert().values(value=1))
                with suppress(KeyError), db.write() as connection:
                    connection.execute(counter.insert().values(value=1000))
                    raise KeyError

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    with closing(Database(tmp_path, database_url)) as db, db.read() as connection:
        assert connection.scalar(sql.select(sql.func.sum(counter.c.value))) == 60


def test_a_newer_format_is_refused(tmp_path, database_url):
    with closing(Database(tmp_path, database_url)) as db:
        db.prepare("test", 2, tables)
        with pytest.raises(StoreError, match=r"have format 2.*Upgrade"):
            db.prepare("test", 1, tables)


def test_sqlite_syncs_its_log_at_each_commit(tmp_path):
    with closing(Database(tmp_path)) as db, db.write() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL


def test_sqlite_reports_a_stuck_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.05)
    with closing(Database(tmp_path)) as first, closing(Database(tmp_path)) as second:
        with first.write(), pytest.raises(StoreError, match="stayed busy"):
            second.prepare("test", 1, tables)
        second.prepare("test", 1, tables)


def test_an_idle_agent_does_not_need_the_write_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.05)
    with closing(Database(tmp_path)) as first, closing(Database(tmp_path)) as second:
        board, idle = TaskBoard(first), Actor("idle", "session")
        assert board.claim_next(idle, None, 60) is None
        with second.write():
            assert board.claim_next(idle, None, 60) is None
        task, _ = TaskBoard(second).create(Actor("sender", "another"), "handoff", "Work")
        assert board.claim_next(idle, None, 60).id == task.id


def test_a_damaged_file_is_an_error_not_an_empty_board(home, command):
    home.mkdir()
    (home / "kit.db").write_text("not a database " * 100)
    ran = command("tasks", "list")
    assert ran.status == 1 and "kit.db: file is not a database" in ran.err


@pytest.mark.parametrize(
    "url",
    ["postgresql://u:hun@ter2@host/db", "u:hunter2", "postgresql://u:hunter2/db", "mysql://u:hunter2@h/db"],
)
def test_a_bad_url_is_refused_without_its_password(tmp_path, url):
    with pytest.raises(InputError) as caught:
        Database(tmp_path, url)
    assert "ter2" not in str(caught.value) and caught.value.__context__ is None


@pytest.mark.anyio
async def test_the_demo_never_uses_the_configured_database(tmp_path, monkeypatch):
    monkeypatch.setenv("KIT_DATABASE", f"sqlite:///{tmp_path / 'team.db'}")
    for target, used in ("demo", False), ("local", True):
        async with kit.connect(target) as client:
            await client.tasks.handoff("Work")
        assert (tmp_path / "team.db").exists() == used


@pytest.mark.anyio
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
async def test_offline_makes_no_call_to_postgresql(database_url):
    async with kit.connect(offline=True) as client:
        with pytest.raises(NotAllowedError, match="Offline"):
            await client.tasks.list()


class Relay(socketserver.ThreadingTCPServer):
    """Stands between the kit and the test's PostgreSQL, so that it can be cut off."""

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), None)
        self.upstream, self.up, self.sockets = upstream, True, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, near, address):
        def pump(source, sink):
            with suppress(OSError):
                while data := source.recv(65536):
                    sink.sendall(data)
                sink.shutdown(socket.SHUT_RDWR)

        if self.up:
            with socket.create_connection(self.upstream) as far:
                self.sockets += [near, far]
                threading.Thread(target=pump, args=(far, near), daemon=True).start()
                pump(near, far)

    def cut(self):
        self.up = False
        for connection in self.sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


@pytest.mark.anyio
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
async def test_an_outage_is_a_clear_error_and_service_resumes(database_url, monkeypatch, waiters):
    address = sql.make_url(database_url)
    password = address.password or "hunter2"
    with Relay((address.host, address.port or 5432)) as relay:
        relayed = address.set(host="127.0.0.1", port=relay.server_address[1], password=password)
        monkeypatch.setenv("KIT_DATABASE", relayed.render_as_string(hide_password=False))
        async with kit.connect() as client:
            before = await client.tasks.research("Before")
            waiting = asyncio.create_task(client.tasks.claim("w", task_type="handoff", wait=30))
            await waiters(1)
            relay.cut()
            for call in waiting, client.tasks.list(), client.tasks.handoff("During"):
                with pytest.raises(
                    StoreError, match=r"database postgresql://127\.0\.0\.1.*is running"
                ) as caught:
                    await call
                assert f":{password}" not in str(caught.value)
            relay.up = True
            waiting = asyncio.create_task(client.tasks.claim("w", task_type="handoff", wait=30))
            await waiters(1)
            after = await client.tasks.handoff("After")
            assert (await asyncio.wait_for(waiting, 20)).id == after.id
            assert [task.id for task in await client.tasks.list()] == [after.id, before.id]
        relay.shutdown()
