"""The agent loop's own cost per step, against pydantic-ai, on one instant server in another process.

Each step is a model call that asks for one trivial async tool. Ours streams, and syncs its log before each
tool call. pydantic-ai is timed both streaming and not, with no log. The floor posts our same requests with
the SDK and nothing else, which is what the growing request costs.
"""

import asyncio
import json
import multiprocessing
import statistics
import time
from itertools import pairwise

from tests.agent.model_server import ModelServer, Raw, calls, says
from tests.benchmarks.timing import scratch_home

STEPS, ROUNDS, WINDOW = 200, 3, 40
RESULT = "Revenue rose on demand for accelerators. " * 10
stamps = []


class Instant(ModelServer):
    def answer(self, body, headers):
        step = body.count(b'"tool_call_id"')
        arguments, is_last = json.dumps({"n": step}), step == STEPS
        if b'"stream": true' in body or b'"stream":true' in body:
            return says("done") if is_last else calls(("look", arguments), id=f"c{step}-")
        call = {"id": f"c{step}", "type": "function", "function": {"name": "look", "arguments": arguments}}
        message = {"role": "assistant", **({"content": "done"} if is_last else {"tool_calls": [call]})}
        choice = {"index": 0, "message": message, "finish_reason": "stop" if is_last else "tool_calls"}
        reply = {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
        return Raw(json.dumps(reply).encode(), headers={"Content-Type": "application/json"})


def serve(pipe):
    with Instant() as server:
        pipe.send(server.url)
        pipe.recv()


async def look(n: int) -> str:
    """Look something up."""
    stamps.append(time.perf_counter())
    return RESULT


async def ours(url):
    from kit.agent import run, tool, use_tool

    declared = tool(look)

    def agent():
        use_tool(declared)
        return "Help."

    return (await run(agent, "go", model="m", base_url=url, max_steps=STEPS + 1)).text


async def peer(url, *, streaming=False):
    from pydantic_ai import Agent, UsageLimits
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    async def drain(context, events):
        async for _ in events:
            pass

    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=url, api_key="unused"))
    agent, limits = Agent(model, instructions="Help.", tools=[look]), UsageLimits(request_limit=None)
    return (
        await agent.run("go", usage_limits=limits, event_stream_handler=drain if streaming else None)
    ).output


async def floor(url):
    import openai

    step = json.dumps({"role": "tool", "tool_call_id": "c", "content": RESULT + " " * 150}).encode()
    async with openai.AsyncOpenAI(base_url=url, api_key="unused") as sdk:
        for number in range(STEPS):
            body = b'{"stream": true, "messages": [%s]}' % b",".join([step] * number)
            options = {"cast_to": object, "stream": True, "stream_cls": openai.AsyncStream[object]}
            async for _ in await sdk.post("/chat/completions", content=body, **options):
                pass
            await look(number)
    return "done"


async def main(url):
    contenders = {
        "evidence-kit": ours,
        "pydantic-ai": peer,
        "pydantic-ai, streaming": lambda url: peer(url, streaming=True),
        "floor: the SDK alone": floor,
    }
    rounds = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            stamps.clear()
            assert await contender(url) == "done" and len(stamps) == STEPS
            rounds[name].append([1000 * (after - before) for before, after in pairwise(stamps)])
    print(f"{'median ms per step':24}{f'first {WINDOW}':>10}{f'last {WINDOW}':>10}{f'all {STEPS}':>10}")
    for name, runs in rounds.items():
        parts = (slice(WINDOW), slice(-WINDOW, None), slice(None))
        medians = (statistics.median(ms for run in runs for ms in run[part]) for part in parts)
        print(f"{name:24}" + "".join(f"{median:10.2f}" for median in medians))


if __name__ == "__main__":
    here, there = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=[there], daemon=True).start()
    with scratch_home():
        asyncio.run(main(here.recv()))
