"""The kit against the native Hypa binary: tokens left, failures kept, and time.

Both run each command themselves (`hypa -c`, `kit shell -c`). Tokens are o200k, footers included.
"""

import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from bpe_openai import get_encoding

from kit import connect
from kit.client.transport.loop import run_sync
from kit.compact.engine import compact
from kit.compact.tokens import estimate_tokens
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.benchmarks.compaction_outputs import build_project, cases, run
from tests.benchmarks.timing import SHARED
from tests.client.transport.serving import serving
from tests.kernel import Kernel

O200K = get_encoding("o200k_base")


def tokens(text):
    return sum(len(O200K.encode(text[n : n + 100_000])) for n in range(0, len(text), 100_000))


def kept(failures, output):
    return sum(all(part in output for part in failure) for failure in failures)


def medians(*functions, rounds):
    """Milliseconds for each, taking turns so that the machine's load falls on all alike."""
    times = [[] for _ in functions]
    for _ in range(rounds):
        for function, taken in zip(functions, times, strict=True):
            start = time.perf_counter()
            function()
            taken.append((time.perf_counter() - start) * 1000)
    return [statistics.median(taken) for taken in times]


def compare_outputs(folder, hypa):
    print("| Output | Kind | Raw | Estimate | Hypa | Kit | Failures | Hypa keeps | Kit keeps |")
    print("|---|---|" + "---:|" * 7)
    raws, rows, by_kind = {}, [], Counter()
    for case in cases(build_project(folder, SHARED)):
        outputs = []
        for runner in (
            lambda c: run(c, folder),
            lambda c: hypa("-c", c),
            lambda c: run(["kit", "shell", "-c", c], folder),
        ):
            run("rm -rf web/node_modules web/package-lock.json", folder)
            outputs.append(runner(case.command))
        raw, theirs, ours = outputs
        raws[case.name], failures = raw, case.failures(raw)
        counts = [tokens(raw), estimate_tokens(raw), tokens(theirs), tokens(ours)]
        rows.append([*counts, len(failures), kept(failures, theirs), kept(failures, ours)])
        by_kind[case.kind] += counts[0]
        print(f"| {case.name} | {case.kind} | " + " | ".join(f"{n:,}" for n in rows[-1]) + " |", flush=True)
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print("| **Total** | | " + " | ".join(f"{n:,}" for n in totals) + " |\n")
    (kind, most), (raw, estimate, theirs, ours, *_) = by_kind.most_common(1)[0], totals
    print(
        f"The kit leaves {ours / theirs:.0%} of Hypa's tokens. "
        f"The estimate is off by {estimate / raw - 1:+.1%}."
    )
    print(f"The largest kind, {kind}, has {most / raw:.0%} of the raw tokens.\n")
    return raws


def compare_times(folder, hypa, raws):
    print("| Job | Hypa, ms | Kit, ms | Ratio |\n|---|---:|---:|---:|")

    def report(job, theirs, ours, rounds):
        theirs, ours = medians(theirs, ours, rounds=rounds)
        print(f"| {job} | {theirs:.1f} | {ours:.1f} | {ours / theirs:.2f} |", flush=True)

    def kit(*words):
        """With the default store, which takes longer to find than KIT_HOME."""
        return run(["kit", *words], folder, KIT_HOME="", XDG_DATA_HOME="", HOME=str(folder.parent))

    report("`shell -c true`", lambda: hypa("-c", "true"), lambda: kit("shell", "-c", "true"), 15)
    rewrite = ["rewrite", "--json", "git status"]
    report("`rewrite --json`", lambda: hypa(*rewrite), lambda: kit(*rewrite), 7)
    for name in (
        "service log",
        "search reply",
        "XBRL facts on one line",
        "CSV",
        "10-Q as text",
        "git diff",
        "pytest -v",
        "ruff",
        "grep",
    ):
        copies = -(-100_000 // len(raws[name]))
        text = (
            f"[{','.join([raws[name]] * copies)}]"
            if raws[name][0] == "{"
            else (raws[name] * copies)[:100_000]
        )
        (folder / "input").write_text(text, "utf-8")
        report(
            f"{len(text) // 1000} KB of {name}, in process",
            lambda: hypa("-c", "cat input"),
            lambda text=text: compact(text, home=folder.parent / "home"),
            5,
        )

    log = (raws["service log"] * 2)[:100_000]
    (folder / "input").write_text(log, "utf-8")
    theirs = partial(hypa, "-c", "cat input")
    report("100 KB of service log, `kit shell`", theirs, lambda: kit("shell", "-c", "cat input"), 7)
    with Kernel(folder.parent) as kernel:
        kernel.run(f"%load_ext kit\nlog = {log!r}")
        report("100 KB of service log, `%%compact`", theirs, lambda: kernel.run("%%compact\nprint(log)"), 7)
    with serving(Workspace(Store(folder.parent / "home")), token=None) as server:
        os.environ["KIT_HOME"] = str(folder.parent / "home")
        client = run_sync(connect(server.url))
        compress = partial(client.call, "hypa_compress", {"text": log})
        report("100 KB of service log, MCP over HTTP", theirs, lambda: run_sync(compress()), 7)
        run_sync(client.close())


def main():
    os.environ.pop("HYPA_BIN", None)
    package = find_spec("hypa")
    if not package or not SHARED.is_dir():
        sys.exit("Skipped: this needs ../shared and the bench extra.")
    # The `hypa` command is a Python launcher, whose start-up would count against the peer.
    binary = str(Path(package.origin).parent / "bin/hypa")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "project")).mkdir()

        def hypa(*words):
            return run([binary, *words], folder, HOME=scratch, HYPA_UPDATE_CHECK_ENABLED="false")

        compare_times(folder, hypa, compare_outputs(folder, hypa))


if __name__ == "__main__":
    main()
