"""The requests that hooks see, and the responses that they give."""

import json
from dataclasses import dataclass, field
from email.message import Message


@dataclass(frozen=True)
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds to wait before answering."""
    cut_after: int | None = None
    """Close the connection after this many bytes of the body."""
    stall: float = 0
    """Seconds to keep a cut connection open and silent."""
    with_length: bool = True
    bytes_per_second: float | None = None
    drop: bool = False
    """Close the connection with no answer."""


DROP = Response(drop=True)
HANG = Response(delay=3600, drop=True)


@dataclass
class McpRequest:
    headers: Message
    message: dict

    @property
    def method(self):
        return self.message.get("method")

    @property
    def params(self):
        return self.message.get("params") or {}

    @property
    def name(self):
        """The tool, or else the method."""
        return self.params.get("name") if self.method == "tools/call" else self.method

    @property
    def arguments(self):
        return self.params.get("arguments") or {}


@dataclass
class FileRequest:
    headers: Message
    method: str
    query: dict

    @property
    def path(self):
        return self.query.get("path")

    @property
    def range(self):
        return self.headers.get("Range")


class Unavailable(Exception):
    """Becomes `available: false`."""


class RpcError(Exception):
    def __init__(self, message, code=-32602):
        super().__init__(message)
        self.code = code


def json_response(value, status=200):
    return Response(status, json.dumps(value).encode(), {"Content-Type": "application/json"})


def rpc_error(request, code, message):
    error = {"code": code, "message": message}
    return json_response({"jsonrpc": "2.0", "id": request.message.get("id"), "error": error})
