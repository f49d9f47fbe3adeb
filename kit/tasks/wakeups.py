"""Waking those who wait when any process changes the board. Nothing runs while nobody waits."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import sqlalchemy as sql

from kit.database import Database
from kit.errors import StoreError

CHANNEL = "kit_tasks"
POLL_SECONDS = 0.008
LISTEN_SECONDS = 0.25
RETRY_SECONDS = 0.5


class Wakeups:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiters: set[Callable[[], object]] = set()
        self._lock = threading.Lock()
        self._watcher: threading.Thread | None = None

    def announce(self, connection: sql.Connection) -> None:
        """Call it in a transaction that changes a task. SQLite needs no telling."""
        if self._database.is_postgres:
            connection.exec_driver_sql(f"NOTIFY {CHANNEL}")

    @contextmanager
    def subscribe(self) -> Iterator[asyncio.Event]:
        """An event that is set after each change, and now and then without one."""
        changed, loop = asyncio.Event(), asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(changed.set)

        with self._lock:
            self._waiters.add(wake)
            if self._watcher is None:
                self._watcher = threading.Thread(target=self._watch, name="kit-wakeups", daemon=True)
                self._watcher.start()
        try:
            yield changed
        finally:
            with self._lock:
                self._waiters.discard(wake)

    def close(self) -> None:
        with self._lock:
            self._waiters.clear()
            watcher = self._watcher
        if watcher:
            watcher.join(2 * RETRY_SECONDS)

    def _watch(self) -> None:
        follow = _notifications if self._database.is_postgres else _data_versions
        while self._wake(False):
            try:
                with self._database.errors(), closing(self._own_connection()) as driver:
                    for changed in follow(driver):
                        if not self._wake(changed):
                            return
            except StoreError:
                # The waiters look for themselves, and so get the error.
                if not self._wake(True):
                    return
                time.sleep(RETRY_SECONDS)

    def _own_connection(self) -> Any:
        """Out of the hands of the pool, which would log a traceback on closing one that has broken."""
        pooled = self._database.engine.raw_connection()
        driver = pooled.driver_connection
        pooled.detach()
        return driver

    def _wake(self, changed: bool) -> bool:
        """Wake the waiters if something `changed`. With none left, retire the watcher and return False."""
        with self._lock:
            if not self._waiters:
                self._watcher = None
                return False
            if changed:
                for wake in self._waiters:
                    wake()
            return True


# Both begin with a change, to cover whatever happened before they were watching.


def _data_versions(connection: Any) -> Iterator[bool]:
    previous = None
    while True:
        version = connection.execute("PRAGMA data_version").fetchall()
        yield version != previous
        previous = version
        time.sleep(POLL_SECONDS)


def _notifications(connection: Any) -> Iterator[bool]:
    connection.autocommit = True
    connection.execute(f"LISTEN {CHANNEL}")
    yield True
    while True:
        yield bool(list(connection.notifies(timeout=LISTEN_SECONDS, stop_after=1)))
