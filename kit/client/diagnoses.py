"""What `kit doctor` reports, and its checks of the store, which need no server."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from kit import settings
from kit.display import Rows, byte_size, coloured, count, dtypes
from kit.errors import KitError
from kit.store.format import FORMAT
from kit.store.integrity import Integrity, check_store
from kit.store.store import Store

PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Diagnosis:
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str


class Checkup(Rows[Diagnosis]):
    _json_keys = ("ok", "server", "checks")
    columns = dtypes("check status detail")

    def __init__(self, server: str | None, checks: Iterable[Diagnosis]) -> None:
        super().__init__(checks)
        self.server = server

    @property
    def ok(self) -> bool:
        return all(row.status != "failed" for row in self._whole)

    @property
    def exit_status(self) -> int:
        return 0 if self.ok else 1

    def _title(self) -> str:
        statuses = [row.status for row in self]
        failed, warned = statuses.count("failed"), statuses.count("warning")
        verdict = f"{count(failed, 'check')} failed" if failed else "no check failed"
        return f"{self.server or 'The server'}: {verdict}" + (
            f", {count(warned, 'warning')}" if warned else ""
        )

    def _cells(self, rows: Iterable[Diagnosis]) -> list[dict[str, object]]:
        colours = {"ok": "good", "failed": "bad", "warning": ""}
        return [{**asdict(row), "status": coloured(row.status, colours[row.status])} for row in rows]


def store_checks(store: Store | None) -> list[Diagnosis]:
    try:
        store = store or Store(settings.home())
        found = check_store(store)
    except KitError as error:
        return [Diagnosis("store", "failed", str(error))]
    summary = (
        f"{count(found.versions, 'version')} in {store.storage}; "
        f"{count(found.verified, 'file')} ({byte_size(found.size)}) verified by hash"
    )
    if found.not_downloaded:
        summary += f"; {found.not_downloaded:,} not downloaded"
    warnings = list(_store_warnings(store, found))
    if not found.problems:
        return [Diagnosis("store", "ok", summary), *warnings]
    summary += f"; {count(len(found.problems), 'problem')}"
    if len(found.problems) > PROBLEMS_SHOWN:
        summary += f", of which the first {PROBLEMS_SHOWN} follow"
    details = [summary, *found.problems[:PROBLEMS_SHOWN]]
    return [*(Diagnosis("store", "failed", detail) for detail in details), *warnings]


def _store_warnings(store: Store, found: Integrity) -> Iterator[Diagnosis]:
    if damaged := found.damaged_caches:
        yield Diagnosis(
            "cache",
            "warning",
            f"{count(len(damaged), 'file')} damaged or from an earlier release, such as "
            f"{damaged[0].relative_to(store.home).as_posix()}. No answer is taken from such a file. "
            "`kit store repair` removes them.",
        )
    if store.storage.remote and store.format.number < FORMAT:
        yield Diagnosis(
            "format",
            "warning",
            f"The bucket has format {store.format.number}, in which each version lists every file. "
            "Once everyone who uses it has this release, run `kit store upgrade`.",
        )
