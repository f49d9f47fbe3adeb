"""What a run shares with its subagents: limits, a budget, and connections to models and MCP servers."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, fields
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self

from kit import settings
from kit.agent import keys
from kit.agent.declarations import McpServer, Tool, as_id
from kit.agent.models import ModelReply, Request, ScriptedModel
from kit.agent.values import scrubbed
from kit.client.client import Client, connected
from kit.client.transport.caller import tool_reached
from kit.client.transport.options import Options
from kit.client.transport.tokens import Token
from kit.errors import InputError, KitError, NotAllowedError, NotFoundError, nearest

if TYPE_CHECKING:
    from kit.agent.provider import Provider

PAID = ("gather", "jev_evaluate")
Model = str | ScriptedModel


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options that `run` and `work` share."""

    model: Model | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    max_steps: int = 40
    max_tokens: int = 1_000_000
    max_depth: int = 2
    result_tokens: int = 4000
    tool_seconds: float = 600

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        known = [option.name for option in fields(cls)]
        for name in options.keys() - known:
            raise InputError(f"There is no option {name}. {nearest(name, known, 3)}")
        return cls(**{name: value for name, value in options.items() if value is not None})

    def __post_init__(self) -> None:
        least = {"max_steps": 1, "max_tokens": 1, "max_depth": 0, "result_tokens": 100, "tool_seconds": 0.01}
        for name, lowest in least.items():
            if not isinstance(value := getattr(self, name), int | float) or not value >= lowest:
                raise InputError(f"{name} is {value!r}. Give {lowest} or more.")
        if not isinstance(self.model, Model | None):
            raise InputError("model takes a name, such as provider/model, or a ScriptedModel.")

    def choose(self, rendered: Model | None) -> Model:
        if model := self.model or rendered or settings.text("KIT_MODEL"):
            return model
        raise InputError(
            "No model is chosen. Name one with use_model(), model=, --model or KIT_MODEL: "
            "provider/model for OpenRouter, or any name with a base URL for a local server."
        )

    def endpoint(self, model: str) -> tuple[str, Token | None]:
        """Where `model` is, and its key. It raises for whatever would stop a first request."""
        url = keys.address_for(model, self.base_url)
        key = keys.key_for(url, self.api_key_env)
        if not find_spec("openai"):
            raise NotFoundError(
                'Models need the openai package. In your clone, run `pip install ".[agent]"`.'
            )
        return url, key


@dataclass
class Resources:
    settings: Settings
    client: Client
    on_question: Callable[[str], Any] | None = None
    steps: int = 0
    tokens: int = 0
    streaming: list[str] = field(default_factory=list)
    """The reply that is arriving."""
    model_failure: KitError | None = None
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)
    _providers: dict[str, "Provider"] = field(default_factory=dict)
    _servers: dict[McpServer, list[Tool]] = field(default_factory=dict)
    _opening: asyncio.Lock = field(default_factory=asyncio.Lock)

    def exhausted(self) -> str | None:
        if self.steps >= self.settings.max_steps:
            return f"It reached max_steps={self.settings.max_steps}."
        if self.tokens >= self.settings.max_tokens:
            return f"It reached max_tokens={self.settings.max_tokens}."
        return None

    async def complete(self, model: Model, request: Request) -> ModelReply:
        on_text = partial(setattr, self, "streaming")
        try:
            if isinstance(model, ScriptedModel):
                # A script never waits, and would otherwise give a cancellation no turn.
                await asyncio.sleep(0)
                return await model.complete(request, on_text)
            return await (await self._provider(model)).complete(model, request, on_text)
        except KitError as error:
            self.model_failure = error
            raise
        finally:
            self.streaming = []

    async def _provider(self, model: str) -> "Provider":
        async with self._opening:
            if model not in self._providers:
                url, key = self.settings.endpoint(model)
                module = await asyncio.to_thread(import_module, "kit.agent.provider")
                self._providers[model] = provider = module.Provider(url, key)
                self.cleanup.push_async_callback(provider.close)
        return self._providers[model]

    async def tools_of(self, server: McpServer) -> list[Tool]:
        async with self._opening:
            if server not in self._servers:
                self._servers[server] = await self._connect(server)
        return self._servers[server]

    async def _connect(self, server: McpServer) -> list[Tool]:
        ours = self.client._options
        if ours.offline and server.target not in ("local", "demo"):
            raise NotAllowedError(
                f"Offline, the MCP server {server.id} is out of reach. Go online to use it."
            )
        options = Options(server.target, server.token_env, None, False, ours.offline, ours.allow_paid)
        client = await self.cleanup.enter_async_context(await connected(options))
        listed = await client.tools()
        for name in set(server.tools or ()) - set(listed):
            raise NotFoundError(f"The MCP server {server.id} has no tool {name}. {nearest(name, listed)}")
        return [
            Tool(
                as_id(f"{server.id}__{name}"),
                scrubbed(described.description or ""),
                _caller(client, name),
                scrubbed(described.input_schema),
                paid=name in PAID,
            )
            for name, described in listed.items()
            if server.tools is None or name in server.tools
        ]


def _caller(client: Client, name: str) -> Callable[..., Any]:
    async def send(**arguments: Any) -> Any:
        inner = tool_reached(name, arguments)
        if inner in PAID and not client._options.allow_paid:
            raise NotAllowedError(f"{inner} can cost money, and this run's client was not given allow_paid.")
        return await client.call(name, arguments)

    return send
