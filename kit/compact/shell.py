"""`kit shell`: run a command as the user's shell would, and compact what it prints."""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

from kit import settings
from kit.compact import ledger
from kit.compact.process import ENDING_SIGNALS, end_as, started

SHELLS = ("bash", "zsh", "sh", "dash", "ksh")
READER = "kit hypa read"
# Output is held so that it can be compacted as a whole, but never for long or without bound. A pause
# releases it, since the command may have asked a question or hung. Each release doubles the pause needed.
FIRST_PAUSE_SECONDS = 0.5
HOLD_SECONDS = 30
HOLD_BYTES = 8_000_000
# The options that every verb takes choose a server, and a shell command needs none.
_VALUED = ("-c", "--max-tokens", "--server", "--token-env", "--lock")
_FLAGS = ("--allow-paid", "--offline", "--no-lock")
_LONGEST_PROMPT = 2000
_POLL_SECONDS = 0.05
_PIPE_BYTES = 1 << 20


def shell_program() -> str:
    """The user's shell if it speaks the POSIX language, else bash, else sh."""
    chosen = settings.text("SHELL")
    if os.path.basename(chosen) in SHELLS and os.access(chosen, os.X_OK):  # noqa: PTH119
        return chosen
    from shutil import which

    return which("bash") or "sh"


def shell_words(command: str | None, words: list[str]) -> list[str]:
    """`words` were expanded by the caller's shell, so they are passed on without being read again."""
    shell = shell_program()
    return [shell, "-c", command] if command is not None else [shell, "-c", '"$@"', shell, *words]


def run_arguments(arguments: list[str]) -> int | None:
    """The status of `kit shell ARGUMENTS`, or None where the verb must answer: help, JSON or a mistake."""
    options: dict[str, str] = {}
    words = list(arguments)
    while words and words[0].startswith("-"):
        if (word := words.pop(0)) == "--":
            break
        name, has_value, value = word.partition("=")
        if name in _VALUED and name not in options and (has_value or words):
            options[name] = value if has_value else words.pop(0)
        elif word not in _FLAGS:
            return None
    if ("-c" in options) == bool(words):
        return None
    if (limit := options.get("--max-tokens")) is not None:
        from kit.compact.engine import FEWEST_TOKENS

        if not limit.isdecimal() or int(limit) < FEWEST_TOKENS:
            return None
    return end_as(run(shell_words(options.get("-c"), words), int(limit) if limit else None))


def capture(words: list[str]) -> tuple[str, int]:
    """Both outputs as one text, and the status. An interrupt ends the command and keeps its output."""
    output = _Whole(1, None)
    with started(words, merged=True, passing_on=ENDING_SIGNALS) as (child, signals), child:
        assert child.stdout is not None
        streams: dict[int, _Stream] = {child.stdout.fileno(): output}
        try:
            still_open = _collect(child, streams, signals)
        except KeyboardInterrupt:
            child.kill()
            still_open = _collect(child, streams, signals)
        for source in still_open:
            _hand_over(source, subprocess.DEVNULL)
    return output.held.decode("utf-8", "replace"), child.returncode


class _Stream:
    """One of the command's outputs, on its way to the file descriptor `target`."""

    def __init__(self, target: int, max_tokens: int | None) -> None:
        self.target = target
        self.max_tokens = max_tokens
        self.held = bytearray()
        self.held_since = self.last_read = 0.0
        self.pause_needed = FIRST_PAUSE_SECONDS
        self.compacted = self.mid_line = self.in_diff = False

    def take(self, data: bytes) -> None:
        self.last_read = time.monotonic()
        if not self.held:
            self.held_since = self.last_read
        self.held += data

    def release_if_due(self) -> None:
        now = time.monotonic()
        # Under a limit, which parts matter is known only at the end.
        waiting = self.held and not self.max_tokens
        whole_lines = self.held.rfind(b"\n") + 1 if waiting or len(self.held) > HOLD_BYTES else 0
        if len(self.held) > HOLD_BYTES or (waiting and now - self.held_since > HOLD_SECONDS):
            self.release(whole_lines or None, last=False)
        elif waiting and now - self.last_read > self.pause_needed:
            self.pause_needed *= 2
            if whole_lines:
                self.release(whole_lines)
            # The unfinished line may be a question, or half of a number. Either way it goes out as it is.
            if 0 < len(self.held) <= _LONGEST_PROMPT:
                self._write(self._take_out(None))
                self.mid_line = True

    def release(self, end: int | None = None, *, last: bool = True) -> None:
        data = self._take_out(end)
        begun = self._end_of_begun(data)
        rest = data[begun:]
        self.mid_line = self.mid_line and b"\n" not in data
        self.in_diff = b"\n@@ -" in data or (self.in_diff and not rest)
        if rest and b"\0" not in data:
            # Whatever goes wrong in compaction, the command's output must still arrive.
            with suppress(Exception):
                rest = self._compact(rest, last)
        self._write(data[:begun] + rest)

    def _take_out(self, end: int | None) -> bytes:
        data = bytes(self.held[:end])
        del self.held[:end]
        self.held_since = time.monotonic()
        return data

    def _end_of_begun(self, data: bytes) -> int:
        """The rest of a line or a hunk that an earlier release began means nothing to a reducer."""
        end = (data.find(b"\n") + 1 or len(data)) if self.mid_line else 0
        while self.in_diff and not self.max_tokens and data.startswith((b" ", b"+", b"-", b"\\"), end):
            end = data.find(b"\n", end) + 1 or len(data)
        return end

    def _compact(self, data: bytes, last: bool) -> bytes:
        from kit.compact.engine import FEWEST_TOKENS, HEADROOM, compact

        share = self.max_tokens and max(self.max_tokens // (1 if last else 2), FEWEST_TOKENS)
        result = compact(data.decode("utf-8", "surrogateescape"), max_tokens=share, reader=READER)
        self.compacted = True
        if self.max_tokens:
            self.max_tokens = max(self.max_tokens - int(result.tokens_after / HEADROOM), 1)
        return f"{result.text}\n".encode("utf-8", "surrogateescape") if result.reducer else data

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self.target, rest) :]
            except BlockingIOError:
                select.select([], [self.target], [])


class _Whole(_Stream):
    """An output that is held to the end."""

    def release_if_due(self) -> None:
        pass

    def release(self, end: int | None = None, *, last: bool = True) -> None:
        pass


def run(words: list[str], max_tokens: int | None = None) -> int:
    """Run `words` and return the exit status, which is negative for a death by signal."""
    if sys.stdout is None or sys.stderr is None:  # The caller closed it.
        return subprocess.call(words, close_fds=False)
    merged = os.path.samestat(os.fstat(1), os.fstat(2))
    with started(words, merged=merged, passing_on=("SIGINT", *ENDING_SIGNALS)) as (child, signals):
        return _relay(child, signals, max_tokens)


def _relay(child: "subprocess.Popen[bytes]", signals: list[int], max_tokens: int | None) -> int:
    pipes = [pipe for pipe in (child.stdout, child.stderr) if pipe]
    streams = {pipe.fileno(): _Stream(target, max_tokens) for target, pipe in enumerate(pipes, 1)}
    try:
        still_open = _collect(child, streams, signals)
        _release_all(list(streams.values()))
    except BrokenPipeError:
        # The reader has gone. The command finds that out as it would have without us.
        for pipe in pipes:
            pipe.close()
        return child.wait()
    for source in still_open:
        _hand_over(source, streams[source].target)
    for pipe in pipes:
        pipe.close()
    if not any(stream.compacted for stream in streams.values()):
        ledger.record(None, event="output", before=0, after=0)
    return child.wait()


def _hand_over(source: int, target: int) -> None:
    """A background job holds this pipe, and must neither block the caller nor lose its reader."""
    subprocess.Popen(["cat"], stdin=source, stdout=target, stderr=subprocess.DEVNULL)


def _collect(child: "subprocess.Popen[bytes]", streams: dict[int, _Stream], signals: list[int]) -> list[int]:
    """Read until the command has ended, and return the pipes that something else still writes to."""
    if sys.platform == "win32":  # Its select() takes no pipes.
        for stream, data in zip(streams.values(), child.communicate(), strict=False):
            stream.take(data)
        return []
    reading = list(streams)

    def read(seconds: float) -> None:
        for source in select.select(reading, [], [], seconds)[0]:
            if data := os.read(source, _PIPE_BYTES):
                streams[source].take(data)
            else:
                reading.remove(source)

    while reading and child.poll() is None:
        read(_POLL_SECONDS)
        if signals:
            # A kill that cannot be caught often follows one that can.
            signals.clear()
            _release_all(list(streams.values()))
        for stream in streams.values():
            stream.release_if_due()
    for seconds in (0, 0, _POLL_SECONDS, 0):
        read(seconds if reading else 0)
    return reading


def _release_all(streams: list[_Stream]) -> None:
    first, last = streams[0], streams[-1]
    if first.max_tokens and last.max_tokens and first is not last and first.held and last.held:
        total = min(first.max_tokens, last.max_tokens)
        last.max_tokens = min(total // 2, len(last.held) + 2)
        first.max_tokens = total - last.max_tokens
    for stream in streams:
        stream.release()
