"""The lock file: which version of each ticker a project uses, from which server."""

import os
import re
import stat
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from kit.display import Rows, count, dtypes
from kit.errors import ConflictError, InputError
from kit.store.names import clean_ticker
from kit.store.storage import disk_errors, write_atomically

NAME = "kit.lock"
FORMAT = 1
MAX_BYTES = 5_000_000
WAIT_SECONDS = 20
HEADER = ["# Evidence pins: ticker, version, server. Update one with `kit pin TICKER`.", f"format {FORMAT}"]
_PLAIN = re.sub("[%#=]", "", string.punctuation)


class _PinLine(NamedTuple):
    version: str
    line: int


Pins = dict[tuple[str, str], _PinLine]
"""By ticker and server."""


@dataclass(frozen=True)
class Pin:
    ticker: str
    version: str
    server: str
    previous: str | None = None


class Pinned(Rows[Pin]):
    """The lock file's pins: a row for each ticker."""

    columns = dtypes("ticker version server previous")

    def __init__(self, path: Path | None, pins: Iterable[Pin]) -> None:
        super().__init__(pins)
        self.path = path

    def to_json(self) -> Any:
        return {"lock": self.path and str(self.path), "pins": [self._record(pin) for pin in self]}

    def _title(self) -> str:
        if self.path is None:
            return "No lock file is in use. Start one with `kit pin TICKER`."
        here = self.path.parent == Path.cwd()
        return f"{count(len(self), 'ticker')} pinned in {self.path.name if here else self.path}"

    def _cells(self, rows: Sequence[Pin]) -> list[dict[str, object]]:
        moved = any(pin.previous not in (None, pin.version) for pin in rows)
        return [
            {name: getattr(pin, name) for name in self.columns if moved or name != "previous"} for pin in rows
        ]


class Lock:
    """One server's view of a lock file. It is read at each use, so an edit counts at once."""

    def __init__(self, choice: str | os.PathLike[str] | bool | None, server: str) -> None:
        self.server = server
        self._off = choice is False
        self._at_connect = Path.cwd()
        self._named: Path | None = None
        if choice is True:
            self._named = _project_lock(Path.cwd()) or Path(NAME).absolute()
        elif choice is not None and choice is not False:
            self._named = Path(choice).expanduser().absolute()

    @property
    def path(self) -> Path | None:
        """The file in force, if any. Leaving the folder in which the client connected does not unpin."""
        if self._off or self._named:
            return self._named
        return _project_lock(Path.cwd()) or _project_lock(self._at_connect)

    def all(self) -> dict[tuple[str, str], str]:
        """Every pinned version, by ticker and server."""
        path = self.path
        return {key: pin.version for key, pin in _parse(path, _lines(path)).items()} if path else {}

    def pins(self) -> dict[str, str]:
        """This server's pinned versions, by ticker."""
        return {ticker: version for (ticker, server), version in self.all().items() if server == self.server}

    def version(self, ticker: str) -> str | None:
        """The pinned version. A ticker that is pinned only for another server is refused, not unpinned."""
        servers = {server: version for (name, server), version in self.all().items() if name == ticker}
        if servers and self.server not in servers:
            raise ConflictError(
                f"{self.path} pins {ticker} for {' and '.join(servers)}, but this is {self.server}. "
                f"Connect to that server, run `kit pin {ticker}` against this one, or ignore the lock with "
                "--no-lock (lock=False)."
            )
        return servers.get(self.server)

    def record(self, versions: Mapping[str, str], *, update: bool) -> dict[str, str]:
        """Pin tickers, moving existing pins only with `update`. Returns the pins that there were before."""
        from filelock import SoftFileLock, Timeout

        if self._off:
            raise InputError(
                "The lock is turned off, so nothing can be pinned. Leave out --no-lock (lock=False)."
            )
        path = (self.path or Path(NAME)).resolve()
        # A soft lock leaves no file behind in the user's project.
        guard = SoftFileLock(path.with_name(f".{path.name}.writing"), timeout=WAIT_SECONDS)
        with disk_errors(f"write {path}"):
            try:
                with guard:
                    return self._rewrite(path, versions, update)
            except Timeout:
                raise ConflictError(
                    f"Another process is writing {path}. If none is, delete {guard.lock_file}."
                ) from None

    def _rewrite(self, path: Path, versions: Mapping[str, str], update: bool) -> dict[str, str]:
        """Touch only the lines that change, so that comments stay and a diff is small."""
        original = _lines(path)
        pins = _parse(path, original)
        before = {ticker: pin.version for (ticker, server), pin in pins.items() if server == self.server}
        lines = list(original) if any(map(str.strip, original)) else list(HEADER)
        added: list[tuple[int, str]] = []
        for ticker, version in versions.items():
            text = f"{ticker:<8} {quote(version, _PLAIN)}  {quote(self.server, _PLAIN + ' ')}"
            key = (ticker, self.server)
            if key not in pins:
                added.append(
                    (min((pin.line for other, pin in pins.items() if other > key), default=len(lines)), text)
                )
            elif update and pins[key].version != version:
                _, mark, comment = lines[pins[key].line].partition("#")
                lines[pins[key].line] = f"{text}  {mark}{comment}".rstrip()
        for position, text in sorted(added, reverse=True):
            lines.insert(position, text)
        if lines != original:
            write_atomically(path, "".join(f"{line}\n" for line in lines).encode())
        return before


def _project_lock(start: Path) -> Path | None:
    """The nearest lock file in `start` or above it, as far as the repository's root or the user's home."""
    for folder in (start, *start.parents):
        # In a folder such as /tmp, anyone may have left one.
        if os.path.exists(folder / NAME) and (folder == start or not folder.stat().st_mode & stat.S_ISVTX):  # noqa: PTH110
            return folder / NAME
        if os.path.exists(folder / ".git") or str(folder) == os.path.expanduser("~"):  # noqa: PTH110, PTH111
            break
    return None


def _lines(path: Path) -> list[str]:
    from kit.documents import decode_text

    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is too large to be a lock file. Name the one that `kit pin` wrote.")
        return decode_text(path.read_bytes()).splitlines()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"Could not read the lock file {path}: {error.strerror}. Check its name.") from None


def _parse(path: Path, lines: list[str]) -> Pins:
    pins: Pins = {}
    for index, line in enumerate(lines):
        try:
            if entry := _entry(line.partition("#")[0].strip()):
                key, version = entry
                if (first := pins.setdefault(key, _PinLine(version, index))).line != index:
                    raise InputError(
                        f"{key[0]} is already pinned on line {first.line + 1}. Delete one of them."
                    )
        except InputError as error:
            raise InputError(f"{path}, line {index + 1}: {error}") from None
    return pins


def _entry(line: str) -> tuple[tuple[str, str], str] | None:
    if not line:
        return None
    if stated := re.fullmatch(r"format\s+(\d{1,9})", line, re.IGNORECASE):
        if int(stated[1]) > FORMAT:
            raise InputError(
                f"it has format {stated[1]}, and this release reads up to {FORMAT}. Upgrade evidence-kit."
            )
        return None
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
        raise InputError(
            "a merge conflict is unresolved. Keep one pin for each ticker, and delete the marks."
        )
    words = line.split(maxsplit=2)
    if len(words) < 3 or words[1] == "=":
        raise InputError(
            "this is not a pin. Write TICKER VERSION SERVER, or delete the line and run `kit pin`."
        )
    return (clean_ticker(words[0]), unquote(words[2])), unquote(words[1])
