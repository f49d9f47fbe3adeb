"""Knowing when a call waits on a task board in this process."""

import asyncio
from contextlib import contextmanager

import pytest

from kit.tasks.wakeups import Wakeups
from tests.kernel import wait_until


@pytest.fixture
def waiters(monkeypatch):
    """`await waiters(n)` returns once exactly n calls are waiting."""
    waiting, subscribe = [], Wakeups.subscribe

    @contextmanager
    def counted(self):
        with subscribe(self) as changed:
            waiting.append(changed)
            try:
                yield changed
            finally:
                waiting.remove(changed)

    monkeypatch.setattr(Wakeups, "subscribe", counted)
    return lambda number: asyncio.to_thread(wait_until, lambda: len(waiting) == number, 10)
