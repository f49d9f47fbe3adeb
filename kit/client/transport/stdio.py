"""A server that the client starts as a command."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property

import mcp
from mcp.client.stdio import stdio_client

from kit import settings
from kit.client.transport.naming import command_name
from kit.client.transport.session import OnEnd, client_over
from kit.client.transport.tokens import named_token
from kit.errors import UnreachableError
from kit.net.retry import Failure
from kit.net.secrets import redact


class Command:
    def __init__(self, words: tuple[str, ...], token_env: str | None = None) -> None:
        self.name = command_name(words)
        self._words = words
        self._token_env = token_env

    @cached_property
    def _token(self) -> dict[str, str]:
        """Read once, since by the time of a restart the variable may hold another server's token."""
        return {self._token_env: named_token(self._token_env).value} if self._token_env else {}

    @asynccontextmanager
    async def open(self, on_end: OnEnd, seconds: float) -> AsyncIterator[mcp.Client]:
        # The SDK passes on only a few harmless variables. KIT_HOME is ours, and no secret.
        environment = {"KIT_HOME": str(settings.home())} if settings.text("KIT_HOME") else {}
        command = mcp.StdioServerParameters(
            command=self._words[0], args=list(self._words[1:]), env=environment | self._token
        )
        opened = False
        # A notebook's standard error has no file descriptor for a child to inherit.
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                async with client_over(stdio_client(command, errlog=log), on_end) as client:
                    opened = True
                    yield client
            except Exception as error:
                if opened:
                    raise
                log.seek(0)
                said = redact(log.read())[-500:].strip() or getattr(error, "strerror", None)
                raise Failure(
                    UnreachableError,
                    f"`{self.name}` did not start as an MCP server: {said or 'it printed nothing'}.",
                    "Check that it runs in a terminal. A URL starts with http:// or https://.",
                ) from None
