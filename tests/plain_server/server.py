"""JSON-RPC over the service, with hooks for faults and a record of every request."""

import inspect
import json
import socket
import threading
from collections import Counter
from contextlib import suppress
from functools import partial

from tests.plain_server.listener import Listener
from tests.plain_server.messages import Response, RpcError, Unavailable, json_response, rpc_error
from tests.plain_server.service import Service

MODERN, LEGACY = "2026-07-28", "2025-11-25"
IDENTITY = {"name": "plain", "version": "1"}


class PlainServer(Service):
    def __init__(self, *, token="plain-token-7d2e9b41", protocols=(MODERN, LEGACY), port=0, latency=0):
        self._http = Listener(port, self)
        self.port = self._http.server_address[1]
        super().__init__(f"http://127.0.0.1:{self.port}")
        self.url = f"{self.base}/mcp"
        self.token = token
        self.protocols = protocols
        self.latency = latency
        self.event_stream = False
        """Answer with one SSE message instead of JSON."""
        self.tools = {name[5:]: getattr(self, name) for name in dir(type(self)) if name.startswith("tool_")}
        self.listings = {}
        """Fields that replace those of a tool's entry in tools/list."""
        self.on_mcp, self.on_file = [], []
        self.calls, self.downloads = Counter(), Counter()
        self.requests, self.file_requests = [], []
        self.stopping = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopping.set()
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self._http.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def add_tool(self, function, name=None, *, read_only=None):
        name = name or function.__name__
        self.tools[name] = function
        if read_only is not None:
            self.listings[name] = {"annotations": {"readOnlyHint": read_only}}

    def fail(self, name, fault, *, times=1, after=0):
        """Answer a tool or method with `fault`, a Response or a hook. `times=None` means always."""
        self.on_mcp.append(self._limited(lambda request: request.name == name, fault, times, after))

    def fail_file(self, path, fault, *, times=1, after=0):
        """The same for downloads of `path`, or of any file if that is None."""
        self.on_file.append(self._limited(lambda request: path in (None, request.path), fault, times, after))

    def _limited(self, matches, fault, times, after):
        seen = 0

        def hook(request, proceed):
            nonlocal seen
            if not matches(request):
                return None
            with self._lock:
                seen += 1
                due = seen > after and (times is None or seen <= after + times)
            return (fault(request, proceed) if callable(fault) else fault) if due else None

        return hook

    def _through(self, hooks, request, answer):
        if not hooks:
            return answer(request)
        proceed = partial(self._through, hooks[1:], request, answer)
        return hooks[0](request, proceed) or proceed()

    def handle_file(self, request):
        with self._lock:
            self.file_requests.append(request)
            self.downloads[request.path] += 1
        return self._through(self.on_file, request, self.answer_file)

    def handle_mcp(self, request):
        with self._lock:
            self.requests.append(request)
            self.calls[request.name] += 1
        if self.token and request.headers.get("Authorization") != f"Bearer {self.token}":
            return json_response({"error": "unauthorized"}, 401)
        return self._through(self.on_mcp, request, self.answer_mcp)

    def answer_mcp(self, request):
        if "id" not in request.message:
            return Response(202)
        try:
            result = self._result(request)
        except RpcError as error:
            return rpc_error(request, error.code, str(error))
        return result if isinstance(result, Response) else self.rpc_result(request, result)

    def rpc_result(self, request, result):
        if request.headers.get("MCP-Protocol-Version") == MODERN:
            result = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", **result}
        message = {"jsonrpc": "2.0", "id": request.message["id"], "result": result}
        if self.event_stream:
            event = f"event: message\ndata: {json.dumps(message)}\n\n"
            return Response(200, event.encode(), {"Content-Type": "text/event-stream"})
        return json_response(message)

    def reply(self, request, value):
        """The Response that carries `value` as a tool's reply, for a hook to return."""
        return self.rpc_result(request, {"content": [{"type": "text", "text": json.dumps(value)}]})

    def _result(self, request):
        offer = {"capabilities": {"tools": {}}}
        match request.method:
            case "server/discover" if MODERN in self.protocols:
                meta = {"io.modelcontextprotocol/serverInfo": IDENTITY}
                return {**offer, "supportedVersions": list(self.protocols), "_meta": meta}
            case "initialize" if LEGACY in self.protocols:
                return {**offer, "protocolVersion": LEGACY, "serverInfo": IDENTITY}
            case "ping":
                return {}
            case "tools/list":
                return {"tools": [self._listing(name) for name in self.tools]}
            case "tools/call":
                value = self._run(request.name, request.arguments)
                return value if isinstance(value, Response) else self.reply(request, value)
        raise RpcError("Method not found", -32601)

    def _listing(self, name):
        parameters = inspect.signature(self.tools[name]).parameters.values()
        named = [p for p in parameters if p.kind is not p.VAR_KEYWORD]
        schema = {
            "type": "object",
            "properties": {p.name: {} for p in named},
            "required": [p.name for p in named if p.default is p.empty],
        }
        return {"name": name, "description": name, "inputSchema": schema, **self.listings.get(name, {})}

    def _run(self, name, arguments):
        if name not in self.tools:
            raise RpcError(f"Unknown tool: {name}")
        try:
            inspect.signature(self.tools[name]).bind(**arguments)
        except TypeError as error:
            raise RpcError(f"Invalid arguments: {error}") from None
        try:
            return self.tools[name](**arguments)
        except Unavailable as error:
            return {"available": False, "reason": str(error)}
