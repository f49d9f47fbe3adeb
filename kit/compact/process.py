"""Starting a command so that it meets the environment and the signals that it would have met without us."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kit import settings

ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT")
# Started in the C locale, Python sets LC_CTYPE to one of these.
_PYTHONS_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")


@contextmanager
def started(
    words: list[str], *, merged: bool, passing_on: tuple[str, ...]
) -> Iterator[tuple["subprocess.Popen[bytes]", list[int]]]:
    """The command, and a list that grows by each signal that is passed on to it."""
    signals: list[int] = []
    child = None

    def pass_on(number: int, _: object) -> None:
        signals.append(number)
        if child and not (number == signal.SIGINT and _in_foreground()):
            child.send_signal(number)

    before = {}
    with suppress(ValueError):  # Only the main thread gets signals.
        for name in passing_on:
            if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
                before[number] = signal.signal(number, pass_on)
    try:
        child = subprocess.Popen(
            words,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merged else subprocess.PIPE,
            close_fds=False,
            env=_callers_environment(),
        )
        for number in signals[:]:
            child.send_signal(number)
        yield child, signals
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)


def _in_foreground() -> bool:
    """A terminal's Ctrl-C reaches the command by itself, and a second one would cut short its clean-up."""
    with suppress(OSError, AttributeError), Path("/dev/tty").open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _callers_environment() -> dict[str, str]:
    """With LC_CTYPE as it was before Python started, since it changes how a command reads text."""
    environment = dict(settings.environment())
    if environment.get("LC_CTYPE") not in _PYTHONS_LOCALES:
        return environment
    try:
        at_start = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        # Only Linux keeps it. Elsewhere, a UTF-8 mode that nobody asked for shows that the locale was C.
        was_c = sys.flags.utf8_mode and not {"PYTHONUTF8", "LC_ALL"} & environment.keys()
        return environment | {"LC_CTYPE": "C"} if was_c else environment
    del environment["LC_CTYPE"]
    return environment | dict(entry.split("=", 1) for entry in at_start if entry.startswith("LC_CTYPE="))


def end_as(status: int) -> int:
    """Die of the signal that killed the command, so that the caller sees what it would have seen."""
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return as_shell_status(status)


def as_shell_status(status: int) -> int:
    """Python gives a death by signal N as -N, and a shell as 128 + N."""
    return status if status >= 0 else 128 - status
