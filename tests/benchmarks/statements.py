"""Three statements from a filing, cold from its stored bytes, against edgartools in the same process.

Needs the bench extra. edgartools makes statements only from an instance file with its linkbases, so the
filings are those that come with them. The kit starts each run with an empty cache, and writes to it.
"""

import gc
import tempfile
from pathlib import Path

from kit.analysis.financials.reports import report_of
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.store import Store
from tests.benchmarks.parsing import require_edgartools
from tests.benchmarks.timing import cpu_seconds, require_filings

RUNS = 5
FILINGS = (
    "AAPL-10-Q-2025/aapl-20250329.htm",
    "AAPL-10-Q-2025/aapl-20250329_htm.xml",
    "MSFT-10-K-2015/msft-20150630.xml",
)


def timed(action, *arguments):
    gc.collect()
    started = cpu_seconds()
    rows = action(*arguments)
    return cpu_seconds() - started, rows


def with_kit(store, inventory, name):
    statements = report_of(store, inventory, inventory.file(name)).statements
    return [sum(bool(row.entries) for row in statement.rows) for statement in statements.values()]


def cold_kit(path):
    with tempfile.TemporaryDirectory() as home:
        store, files = Store(Path(home)), []
        for source in path.parent.iterdir():
            sha256, size = store.blobs.put([source.read_bytes()])
            files.append(File(path=source.name, size=size, sha256=sha256))
        return timed(with_kit, store, Inventory.versioned_by_content("T", files), path.name)


def with_edgartools(folder):
    from edgar.xbrl import XBRL

    found = XBRL.from_directory(folder).statements
    statements = (found.income_statement(), found.balance_sheet(), found.cash_flow_statement())
    return [int((~statement.to_dataframe()["abstract"]).sum()) for statement in statements]


def main():
    attempts = require_edgartools()
    print(f"CPU seconds, best of {RUNS}. Counts are the rows of each statement.")
    for name in FILINGS:
        path = require_filings().parent / "xbrl" / name
        runs = [(cold_kit(path), timed(with_edgartools, path.parent)) for _ in range(RUNS)]
        (kit, kit_rows), (peer, peer_rows) = map(min, zip(*runs, strict=True))
        print(
            f"{path.name:22} kit {kit:.3f} {kit_rows}  edgartools {peer:.3f} {peer_rows}  {peer / kit:.1f}x"
        )
    print(f"Network calls attempted: {len(attempts)}")


if __name__ == "__main__":
    main()
