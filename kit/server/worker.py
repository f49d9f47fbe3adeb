"""The process in which an HTTP server works on evidence.

Threads share one interpreter, so every thread that reads a filing would slow the board and the wiki.
"""

import asyncio
import itertools
import logging
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass, field
from io import FileIO, RawIOBase
from typing import Any, BinaryIO

from kit import progress, settings
from kit.errors import BY_NAME, KitError, ServerError, wire_name
from kit.net.secrets import guard_logs
from kit.server.lanes import THREADS
from kit.server.workspace import WorkJob, Workspace
from kit.stopping import StoppableThreads
from kit.store.store import Store
from kit.workers.messages import LENGTH_BYTES, READY, receive

logger = logging.getLogger(__name__)

EXIT_SECONDS = 0.5
# A gather that is under way records that it was interrupted.
CLOSING_SECONDS = 7
_STOP = ()
_ENDED = "The server's evidence process ended during this call. The next call starts another, so try again."


def _framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(LENGTH_BYTES) + data


@dataclass
class _Running:
    process: asyncio.subprocess.Process
    replies: dict[int, asyncio.Future[Any]] = field(default_factory=dict)

    def send(self, message: object) -> None:
        assert self.process.stdin
        if not self.process.stdin.is_closing():
            self.process.stdin.write(_framed(message))

    async def listen(self) -> None:
        ending: KitError = ServerError(_ENDED)
        pipe = self.process.stdout
        assert pipe
        with suppress(asyncio.IncompleteReadError):
            await pipe.readuntil(READY)
            while True:
                length = int.from_bytes(await pipe.readexactly(LENGTH_BYTES))
                number, kind, value = pickle.loads(await pipe.readexactly(length))
                reply = self.replies.get(number)
                if number is None:
                    ending = BY_NAME[kind](value)
                elif reply is None or reply.done():
                    continue
                elif kind:
                    reply.set_exception(BY_NAME[kind](value))
                else:
                    reply.set_result(value)
        for reply in self.replies.values():
            if not reply.done():
                reply.set_exception(ending)


class EvidenceWorker:
    """The server's end. Use it only on the server's loop."""

    def __init__(self, workspace: Workspace) -> None:
        store = workspace.store
        options = {name: getattr(workspace, name) for name in ("origin", "offline", "allow_paid", "database")}
        self._opening = (store.home, store.bucket, options)
        self._numbers = itertools.count()
        self._starting = asyncio.Lock()
        self._current: tuple[_Running, asyncio.Task[None]] | None = None

    async def start(self) -> _Running:
        async with self._starting:
            if self._current is None or self._current[1].done():
                # It runs this very code, whatever the working folder holds.
                variables = {"PYTHONPATH": os.pathsep.join(sys.path)}
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", __name__),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    env={**settings.environment(), **variables},
                )
                running = _Running(process)
                running.send(self._opening)
                self._current = running, asyncio.create_task(running.listen())
            return self._current[0]

    async def run(self, job: WorkJob[Any], *arguments: object) -> Any:
        running, number = await self.start(), next(self._numbers)
        reply = running.replies[number] = asyncio.get_running_loop().create_future()
        try:
            running.send((number, job, arguments))
            return await reply
        except asyncio.CancelledError:
            running.send((number, None, ()))
            raise
        finally:
            del running.replies[number]

    async def aclose(self) -> None:
        if self._current:
            self._current[0].send(_STOP)
            process = self._current[0].process
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), CLOSING_SECONDS)
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def _receive(pipe: RawIOBase) -> Any:
    with suppress(EOFError):
        return pickle.loads(receive(pipe))
    # The server was killed, and so nothing may go on in its name.
    os._exit(0)


def _work(workspace: Workspace, requests: RawIOBase, replies: BinaryIO) -> None:
    loop, jobs = asyncio.new_event_loop(), dict[int, Future[None]]()
    loop.set_default_executor(StoppableThreads(THREADS, "kit-evidence"))
    threading.Thread(target=loop.run_forever, daemon=True).start()

    async def answer(number: int, job: WorkJob[Any], arguments: tuple[Any, ...]) -> None:
        try:
            reply = _framed((number, None, await job(workspace, *arguments)))
        except KitError as error:
            reply = _framed((number, wire_name(error), str(error)))
        except Exception as error:
            logger.exception("A call failed")
            said = f"The call failed with {type(error).__name__}. The server's log has the details."
            reply = _framed((number, ServerError.__name__, said))
        with suppress(OSError):
            replies.write(reply)
            replies.flush()

    def begin(number: int, job: WorkJob[Any], arguments: tuple[Any, ...]) -> None:
        jobs[number] = asyncio.run_coroutine_threadsafe(answer(number, job, arguments), loop)
        jobs[number].add_done_callback(lambda _: jobs.pop(number, None))

    while request := _receive(requests):
        number, job, arguments = request
        if job:
            begin(number, job, arguments)
        elif given_up := jobs.get(number):
            given_up.cancel()


def _main() -> None:
    # Ctrl-C reaches the whole group. The server lets calls finish, and then says stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    guard_logs()
    # Nothing else, in this process or its children, may read or write the pipes.
    requests, replies = FileIO(os.dup(0)), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    replies.write(READY)
    home, bucket, options = _receive(requests)
    try:
        workspace = Workspace(Store(home, bucket, create=False), **options)
    except KitError as error:
        replies.write(_framed((None, wire_name(error), str(error))))
        replies.flush()
        return
    with closing(workspace), progress.silenced():
        _work(workspace, requests, replies)
    # An ordinary exit waits for every thread, and one may be stuck on a silent bucket.
    last_resort = threading.Timer(EXIT_SECONDS, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()


if __name__ == "__main__":
    _main()
