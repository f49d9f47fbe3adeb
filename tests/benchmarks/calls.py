"""A warm call over HTTP, through the kit and through the bare SDK, against one server in another process."""

import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

import kit

ROUNDS, CALLS = 30, 20
TOKEN = "benchmark-token"
CASES = {
    "small reply": ("evidence_snapshot", {"ticker": "ACME", "limit": 1}),
    "64 kB read": ("evidence_read", {"ticker": "ACME", "path": "10-K/2026-02-19.htm", "max_bytes": 64_000}),
}


@contextmanager
def server():
    words = [sys.executable, "-m", "kit", "serve", "--http", "--port", "0", "--server", "demo"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.terminate()


async def compare(callers, tool, arguments):
    """The callers take turns, so that a busy machine slows them alike."""
    seconds = {name: [] for name in callers}
    for _ in range(ROUNDS):
        for name, call in callers.items():
            await call(tool, arguments)
            for _ in range(CALLS):
                began = time.perf_counter()
                await call(tool, arguments)
                seconds[name].append(time.perf_counter() - began)
    return {name: statistics.median(times) for name, times in seconds.items()}


async def main(url):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}) as http,
        mcp.Client(streamable_http_client(url, http_client=http)) as sdk,
        kit.connect(url, token_env="KIT_TOKEN") as client,
    ):

        async def bare(tool, arguments):
            # Parsed, as the kit's reply is.
            return json.loads((await sdk.call_tool(tool, arguments)).content[0].text)

        for case, call in CASES.items():
            assert await bare(*call) == await client.call(*call)
            median = await compare({"sdk": bare, "kit": client.call}, *call)
            print(
                f"{case}: SDK {median['sdk'] * 1000:.2f} ms, kit {median['kit'] * 1000:.2f} ms, "
                f"ratio {median['kit'] / median['sdk']:.2f} (target: at most 1.2)"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("KIT_URL", None)
        os.environ.update(KIT_HOME=home, KIT_TOKEN=TOKEN)
        with server() as url:
            asyncio.run(main(url))
