"""Downloads and reads beside pooch, curl and a plain SDK loop, all at 30 ms of latency.

    python -m tests.benchmarks.downloads [small] [large] [read] [--rounds N]

The server is another process. Every run starts with an empty store and folder, and new connections to the
download host. Contenders take turns, and each figure is a median. Needs pooch and curl.
"""

import argparse
import asyncio
import base64
import hashlib
import json
import logging
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tests.benchmarks.timing import SHARED
from tests.plain_server import PlainServer

LATENCY = 0.03
BYTES_PER_SECOND = 20e6
FILINGS = SHARED / "filings"


class Server(PlainServer):
    """Its files come from an asyncio host, since a thread for each connection would be the bottleneck."""

    def entry(self, ticker, version, path, expires_in=None):
        entry = super().entry(ticker, version, path)
        if expires_in:
            entry["url"] = f"{self.file_host}/{ticker}/{path}?signature={self._sign({'path': path})}"
        return entry

    async def send_files(self, reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while head := (await reader.readuntil(b"\r\n\r\n")).decode():
                ticker, _, path = head.split()[1].partition("?")[0][1:].partition("/")
                body = memoryview(self.files(ticker)[1][path])
                status = "200 OK"
                if wanted := re.search(r"range: bytes=(\d+)-(\d+)", head, re.IGNORECASE):
                    status = (
                        f"206 Partial Content\r\nContent-Range: bytes {wanted[1]}-{wanted[2]}/{len(body)}"
                    )
                    body = body[int(wanted[1]) : int(wanted[2]) + 1]
                await asyncio.sleep(LATENCY)
                began, step = time.monotonic(), 1 << 18
                writer.write(
                    f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body[:step]
                )
                for start in range(step, len(body), step):
                    if ticker == "LARGE":
                        await asyncio.sleep(began + (start + step) / BYTES_PER_SECOND - time.monotonic())
                    writer.write(body[start : start + step])
                    await writer.drain()
        writer.close()


async def serve():
    noise = random.Random(0).randbytes
    with Server(token=None, latency=LATENCY) as server:
        server.publish("SMALL", {f"{n % 20}/{n}.bin": noise(20_000) for n in range(2000)})
        server.publish("LARGE", {"large.bin": b"".join(noise(1_000_000) for _ in range(256))})
        if filings := sorted(FILINGS.glob("NVDA/10-K/*.htm")):
            server.publish("READ", {"10-K.htm": filings[-1].read_bytes()})
        for ticker, versions in server.tickers.items():
            for path in versions["v1"]:
                server.entry(ticker, "v1", path)
        host = await asyncio.start_server(server.send_files, "127.0.0.1", backlog=512)
        server.file_host = f"http://127.0.0.1:{host.sockets[0].getsockname()[1]}"
        print(server.url, flush=True)
        await asyncio.to_thread(sys.stdin.read)


class Timer:
    def __enter__(self):
        self.began = time.perf_counter()
        return self

    def __exit__(self, *exception):
        self.seconds = time.perf_counter() - self.began


async def with_kit(url, ticker, folder, *, to=None):
    import kit

    os.environ["KIT_HOME"] = str(folder / "home")
    async with kit.connect(url, lock=False) as client:
        with Timer() as timer:
            report = await client.evidence.download(ticker, to and folder / to)
    assert report.counts == {"downloaded": len(report)}
    return timer.seconds


async def listing(url, ticker):
    import mcp

    async with mcp.Client(url) as client:
        await client.list_tools()
        files, arguments = [], {"ticker": ticker, "download": True, "limit": 200}
        with Timer() as timer:
            while arguments.get("cursor", True):
                page = json.loads((await client.call_tool("evidence_snapshot", arguments)).content[0].text)
                files += page["files"]
                arguments.update(version=page["version"], cursor=page["next_cursor"])
    return files, timer.seconds


async def just_listing(url, ticker, folder):
    return (await listing(url, ticker))[1]


async def with_pooch(url, ticker, folder):
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    files, listed = await listing(url, ticker)
    for parent in {(folder / file["path"]).parent for file in files}:
        parent.mkdir(exist_ok=True)
    with Timer() as timer, ThreadPoolExecutor(32) as pool:
        list(pool.map(lambda file: pooch.retrieve(file["url"], file["sha256"], file["path"], folder), files))
    return listed + timer.seconds


async def with_curl(url, ticker, folder):
    """curl checks no hash and flushes nothing to the disk."""
    files, listed = await listing(url, ticker)
    config = "".join(f'url = "{file["url"]}"\noutput = "{file["path"]}"\n' for file in files)
    words = ["curl", "--no-progress-meter", "--fail", "--create-dirs", "--config", "-"]
    words += ["--parallel", "--parallel-immediate", "--parallel-max", "100"]
    with Timer() as timer:
        subprocess.run(words, input=config.encode(), cwd=folder, check=True)
    assert all((folder / file["path"]).stat().st_size == file["size"] for file in files)
    return listed + timer.seconds


async def read_with_kit(url, ticker, folder):
    import kit

    os.environ["KIT_HOME"] = str(folder / "home")
    async with kit.connect(url, lock=False) as client:
        snapshot = await client.evidence.snapshot(ticker)
        with Timer() as timer:
            await snapshot.read("10-K.htm")
    return timer.seconds


async def read_with_sdk(url, ticker, folder):
    import mcp

    async with mcp.Client(url) as client:
        await client.list_tools()
        data, arguments = b"", {"ticker": ticker, "path": "10-K.htm", "max_bytes": 64_000, "start": 0}
        with Timer() as timer:
            while arguments["start"] is not None:
                chunk = json.loads((await client.call_tool("evidence_read", arguments)).content[0].text)
                data += base64.b64decode(chunk["base64"])
                arguments["start"] = chunk["next_start"]
            assert hashlib.sha256(data).hexdigest() == chunk["sha256"]
    return timer.seconds


async def to_folder(url, ticker, folder):
    return await with_kit(url, ticker, folder, to="out")


async def race(title, url, ticker, rounds, contenders, once=()):
    times = defaultdict(list)
    for number in range(rounds):
        for name, contender in contenders.items():
            if number == 0 or name not in once:
                with tempfile.TemporaryDirectory() as folder:
                    times[name].append(await contender(url, ticker, Path(folder)))
    print(f"\n{title}")
    ours = [statistics.median(seconds) for name, seconds in times.items() if name.startswith("kit")]
    for name, seconds in times.items():
        median = statistics.median(seconds)
        ratios = "" if name.startswith("kit") else " and ".join(f"{median / own:.2f}x" for own in ours)
        print(f"  {name:<28}{median:7.3f} s  ({min(seconds):.3f} to {max(seconds):.3f})  {ratios}")


def whole_command(url, *words):
    """Seconds, and peak memory where the system reports it."""
    peak = "import pathlib; s = pathlib.Path('/proc/self/status'); print(s.exists() and s.read_text())"
    code = f"import sys, kit.cli; assert not kit.cli.run_verb(sys.argv[1:]); {peak}"
    with tempfile.TemporaryDirectory() as folder, Timer() as timer:
        command = [sys.executable, "-c", code, *words, "--server", url]
        out = subprocess.check_output(command, cwd=folder, env={**os.environ, "KIT_HOME": "home"}, text=True)
    kilobytes = re.search(r"VmHWM:\s*(\d+)", out)
    memory = f", {int(kilobytes[1]) * 1024 / 1e6:.0f} MB at most" if kilobytes else ""
    print(f"  `kit {' '.join(words)}`, start-up included: {timer.seconds:.2f} s{memory}")


async def main(url, cases, rounds):
    with Timer() as timer:
        import kit.client.client
        import kit.client.download.engine
        import kit.client.download.job  # noqa: F401
    print(
        f"Start-up (imports, left out below): {timer.seconds:.2f} s. Ratios are a peer's time over the kit's."
    )
    ours = {"kit, to the store": with_kit, "kit, and to a folder": to_folder}
    if "small" in cases:
        peers = {
            "pooch, 32 threads": with_pooch,
            "curl, 100 connections": with_curl,
            "(listing alone)": just_listing,
        }
        await race("2,000 files of 20 KB, listing included", url, "SMALL", rounds, ours | peers)
        whole_command(url, "download", "SMALL", "--to", "out")
    if "large" in cases:
        peers = {"curl, one stream": with_curl}
        await race("256 MB at 20 MB/s a connection", url, "LARGE", rounds, ours | peers, once=peers)
        whole_command(url, "download", "LARGE", "--to", "out")
    if "read" in cases and not FILINGS.is_dir():
        print("\nReading a 10-K: skipped, since the real filings are not in ../shared")
    elif "read" in cases:
        await race(
            "Reading a whole 10-K", url, "READ", rounds, {"kit": read_with_kit, "SDK loop": read_with_sdk}
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*", default=["small", "large", "read"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.cases == ["serve"]:
        asyncio.run(serve())
    else:
        words = [sys.executable, "-m", __spec__.name, "serve"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            asyncio.run(main(process.stdout.readline().strip(), options.cases, options.rounds))
