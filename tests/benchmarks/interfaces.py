"""Every verb through the helper, the magic, the command and HTTP, on seven sets of evidence. No peer.

    python -m tests.benchmarks.interfaces [VERB...] [--on CORPUS,...] [--cpu]

Each row has a new process, and its own copy of the store as `kit add` left it. "First" is that process's
first call, so it loads the verb's modules and builds its caches. The other columns are warm. The magic's time
includes its HTML. Over HTTP, the client and the server each have a store of their own.
"""

import argparse
import asyncio
import multiprocessing
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from unittest.mock import patch

from IPython import InteractiveShell

import kit
from kit.client.transport.loop import run_sync
from kit.commands import verb_names
from tests.benchmarks.corpora import copy_store, corpora
from tests.benchmarks.timing import KIT, cpu_seconds, peak_megabytes, scratch_home
from tests.benchmarks.verb_jobs import evidence_jobs, other_jobs
from tests.kernel import wait_until

WARM_RUNS, WARM_SECONDS = 7, 0.15
# An interface costs the same for any kind of file, so the other corpora have only the helper.
THROUGH_EVERY_INTERFACE = ("demo", "html", "html10")
COLUMNS = ("First", "Helper", "Magic", "Command", "HTTP", "MB")
WATCH_HAS_NEWS = 2
# A notebook has paid for these once it has connected, and the Command column shows what they cost.
LOADED_BEFORE = [
    "IPython",
    "kit.client.client",
    "kit.server.app",
    "kit.commands",
    "tests.benchmarks.verb_jobs",
    "tests.kernel",
]


def seconds_of(action, job, clock):
    job.before()
    started = clock()
    action()
    return clock() - started


def warm_seconds_of(action, job, clock):
    """The median of several runs, or of fewer where they are slow."""
    times = []
    while len(times) < WARM_RUNS and sum(times) < WARM_SECONDS:
        times.append(seconds_of(action, job, clock))
    return statistics.median(times)


def through_helper(job, client):
    result = run_sync(job.helper(client))
    assert getattr(result, "exit_status", 0) in (0, WATCH_HAS_NEWS), result


def through_magic(job, shell):
    shell.user_ns["words"] = job.words
    line = " ".join(
        word if word.startswith("--") else f"{{words[{at}]}}" for at, word in enumerate(job.words)
    )
    with redirect_stdout(StringIO()):
        shell.display_formatter.format(shell.run_line_magic("kit", line))


def through_command(job):
    done = subprocess.run([*KIT, *job.words], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode in (0, WATCH_HAS_NEWS), done.stdout + done.stderr


def in_new_process(corpus, name, has_every_interface, clock):
    job = next(job for job in [*evidence_jobs(corpus), *other_jobs()] if job.name == name)
    os.environ["KIT_HOME"], row = str(Path("row").absolute()), {}
    if job.helper:
        helper = partial(through_helper, job, run_sync(kit.connect()))
        row["First"] = seconds_of(helper, job, clock)
        row["Helper"] = warm_seconds_of(helper, job, clock)
        row["MB"] = peak_megabytes()
    # A server would hold the kernel for good.
    if has_every_interface and name != "serve":
        shell = InteractiveShell.instance()
        shell.run_line_magic("load_ext", "kit")
        magic = partial(through_magic, job, shell)
        row.setdefault("First", seconds_of(magic, job, clock))
        row["Magic"] = warm_seconds_of(magic, job, clock)
    if has_every_interface:
        row["Command"] = warm_seconds_of(partial(through_command, job), job, clock)
    return row


@contextmanager
def http_client():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    words = [*KIT, "serve", "--http", "--no-auth", "--port", str(port)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(listening)
            with patch.dict(os.environ, KIT_HOME=str(Path("remote").absolute())):
                client = run_sync(kit.connect(f"http://127.0.0.1:{port}/mcp", allow_paid=True))
            yield client
            run_sync(client.close())
        finally:
            server.terminate()


def measure(name, corpus, verbs, clock):
    """Each job's name, with its row."""
    processes, has_every_interface = (
        multiprocessing.get_context("forkserver"),
        name in THROUGH_EVERY_INTERFACE,
    )
    processes.set_forkserver_preload(LOADED_BEFORE)
    with scratch_home(), ExitStack() as cleanup:
        print(f"{name}: {asyncio.run(corpus.prepare())}", flush=True)
        jobs = [*(other_jobs() if name == "demo" else []), *evidence_jobs(corpus)]
        if name == "demo" and (untimed := set(verb_names()) - {job.words[0] for job in jobs}):
            sys.exit(f"These verbs have no row: {', '.join(sorted(untimed))}. Add each to verb_jobs.py.")
        remote = has_every_interface and cleanup.enter_context(http_client())
        for job in jobs:
            is_chosen = not verbs or set(verbs) & set(job.name.replace(",", "").split())
            if not (is_chosen and (job.helper or has_every_interface)):
                continue
            copy_store("added", "row")
            with ProcessPoolExecutor(1, processes) as process:
                row = process.submit(in_new_process, corpus, job.name, has_every_interface, clock).result()
            shutil.rmtree("row")
            if remote and job.helper:
                seconds_of(helper := partial(through_helper, job, remote), job, clock)
                row["HTTP"] = warm_seconds_of(helper, job, clock)
            yield job.name, row


def cell(row, column):
    if column not in row:
        return "-"
    number = row[column] * (1 if column == "MB" else 1000)
    return f"{number:,.{1 if number < 10 else 0}f}"


def print_table(rows, names, columns):
    """Each cell has a figure for each of the named corpora."""
    if not (rows := {job: found for job, found in rows.items() if found.keys() & set(names)}):
        return
    names = [name for name in names if any(name in found for found in rows.values())]
    print(f"\n{' / '.join(names)}:\n\n| Verb | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for job, found in rows.items():
        cells = ([cell(found.get(name, {}), column) for name in names] for column in columns)
        print(
            f"| `{job}` |", " | ".join("" if set(each) == {"-"} else " / ".join(each) for each in cells), "|"
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("verbs", nargs="*", help="by default all")
    parser.add_argument("--on", default=",".join(corpora()), help="by default %(default)s")
    parser.add_argument(
        "--cpu", action="store_true", help="count CPU time, which a busy machine changes less"
    )
    options, rows = parser.parse_args(), defaultdict(dict)
    clock = cpu_seconds if options.cpu else time.perf_counter
    for name in options.on.split(","):
        for job, row in measure(name, corpora()[name], options.verbs, clock):
            rows[job][name] = row
    if not rows:
        sys.exit(f"No row is named {' or '.join(options.verbs)}.")
    others = {job.name: rows.pop(job.name) for job in other_jobs() if job.name in rows}
    print_table(rows, THROUGH_EVERY_INTERFACE, COLUMNS)
    print_table(
        rows, [name for name in corpora() if name not in THROUGH_EVERY_INTERFACE], ("First", "Helper", "MB")
    )
    print_table(others, ["demo"], COLUMNS)


if __name__ == "__main__":
    main()
