"""A second MCP server, on the standard library alone, that acts as the hosted service's guide describes.

    with PlainServer() as server:
        server.publish("ACME", {"10-K/2025.htm": b"<p>...</p>"})     # returns the version
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        client = await kit.connect(server.url, token_env="PLAIN_TOKEN")

Tools: define `tool_NAME` in a subclass, or call `server.add_tool(function)`. Its parameters are the schema.
It returns the JSON reply or a `Response`, or raises `Unavailable` or `RpcError`.

Faults: `server.on_mcp` and `server.on_file` are lists of hooks, `hook(request, proceed)`. A hook returns a
`Response`: its own, or `proceed()` changed as it likes. None leaves the request to the next hook.

    server.fail("evidence_read", Response(503), times=2)             # a tool, or a method such as tools/list
    server.fail_file("a.htm", lambda request, proceed: replace(proceed(), cut_after=10))
    server.fail("gather", HANG)

Records: `calls` counts tools and other methods, faulted or not, and `downloads` counts paths. `requests` and
`file_requests` hold every request.
"""

import base64
import hashlib
import hmac
import inspect
import json
import re
import secrets
import socket
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

MODERN, LEGACY = "2026-07-28", "2025-11-25"
IDENTITY = {"name": "plain", "version": "1"}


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


class PlainServer:
    def __init__(self, *, token="plain-token-7d2e9b41", protocols=(MODERN, LEGACY), port=0, latency=0):
        self.token = token
        self.protocols = protocols
        self.latency = latency
        self.url_seconds = 900
        self.max_page = 200
        self.honour_ranges = True
        self.event_stream = False
        """Answer with one SSE message instead of JSON."""
        self.tickers = {}
        """Ticker, then version (the last is current), then path, then bytes."""
        self.tools = {name[5:]: getattr(self, name) for name in dir(type(self)) if name.startswith("tool_")}
        self.listings = {}
        """Fields that replace those of a tool's entry in tools/list."""
        self.on_mcp, self.on_file = [], []
        self.calls, self.downloads = Counter(), Counter()
        self.requests, self.file_requests = [], []
        self.gathers = []
        self.stopping = threading.Event()
        self._hashes = {}
        self._lock = threading.Lock()
        self.expire_urls()
        self._http = _Listener(port, self)
        self.port = self._http.server_address[1]
        self.base = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.base}/mcp"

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

    def publish(self, ticker, files, version=None):
        """Make `files` the ticker's current version."""
        versions = self.tickers.setdefault(ticker, {})
        version = version or f"v{len(versions) + 1}"
        versions[version] = {
            path: data.encode() if isinstance(data, str) else data for path, data in sorted(files.items())
        }
        return version

    def add_tool(self, function, name=None, *, read_only=None):
        name = name or function.__name__
        self.tools[name] = function
        if read_only is not None:
            self.listings[name] = {"annotations": {"readOnlyHint": read_only}}

    def expire_urls(self):
        """Refuse every URL that was signed before now."""
        self._key = secrets.token_bytes(16)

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

    def files(self, ticker, version=None, prefix=None):
        """The version, and its bytes by path."""
        versions = self.tickers.get(ticker.upper(), {})
        version = version or next(reversed(versions), None)
        if version not in versions:
            raise Unavailable(f"no snapshot of {ticker}" + (f" at {version}" if version else ""))
        files = versions[version]
        if folder := (prefix or "").rstrip("/"):
            files = {path: data for path, data in files.items() if f"{path}/".startswith(f"{folder}/")}
        return version, files

    def entry(self, ticker, version, path, expires_in=None):
        """One file as an inventory lists it."""
        data = self.tickers[ticker.upper()][version][path]
        if data not in self._hashes:
            self._hashes[data] = hashlib.sha256(data).hexdigest()
        entry = {"path": path, "size": len(data), "sha256": self._hashes[data]}
        if expires_in is not None:
            query = {"ticker": ticker, "version": version, "path": path, "expires": time.time() + expires_in}
            entry["url"] = f"{self.base}/files?{urlencode({**query, 'signature': self._sign(query)})}"
        return entry

    def _sign(self, query):
        signed = "\n".join(str(query.get(name)) for name in ("ticker", "version", "path", "expires"))
        return hmac.digest(self._key, signed.encode(), "sha256").hex()

    def _page(self, paths, cursor, limit):
        _at_most(200, limit=limit)
        rest = [path for path in paths if cursor is None or path > cursor]
        page = rest[: min(limit, self.max_page)]
        more = len(page) < len(rest)
        return page, {"available": True, "next_cursor": page[-1] if more else None, "truncated": more}

    def tool_evidence_snapshot(self, ticker, version=None, download=False, cursor=None, limit=100):
        version, files = self.files(ticker, version)
        page, flags = self._page(files, cursor, limit)
        entries = [self.entry(ticker, version, path, self.url_seconds if download else None) for path in page]
        return {"version": version, "files": entries, **flags}

    def _raw(self, ticker, revision, prefix, expires_in):
        # A revision is not a version here, so a client that mixes them up finds nothing.
        if revision and not revision.startswith("rev-"):
            raise Unavailable(f"no revision {revision}")
        version, files = self.files(ticker, revision and revision[4:], prefix)
        entries = [self.entry(ticker, version, path, expires_in) for path in files]
        return {"available": True, "revision": f"rev-{version}", "files": entries}

    def tool_raw_list(self, ticker, revision=None, prefix=None):
        return self._raw(ticker, revision, prefix, None)

    def tool_raw_manifest(self, ticker, revision=None, prefix=None, expires_in=None):
        _at_most(86_400, expires_in=1 if expires_in is None else expires_in)
        return self._raw(ticker, revision, prefix, expires_in or self.url_seconds)

    def tool_evidence_read(self, ticker, path, version=None, max_bytes=16_000, start=0):
        _at_most(64_000, max_bytes=max_bytes)
        version, files = self.files(ticker, version)
        if path not in files:
            raise Unavailable(f"no file {path}")
        chunk = files[path][start : start + max_bytes]
        end = start + len(chunk)
        more = end < len(files[path])
        return {
            "available": True,
            "version": version,
            **self.entry(ticker, version, path),
            "start": start,
            "end": end,
            "text": chunk.decode(errors="replace"),
            "base64": base64.b64encode(chunk).decode(),
            "locator": f"{ticker}@{version}/{path}:{start}-{end}",
            "next_start": end if more else None,
            "truncated": more,
        }

    def tool_evidence_search(
        self,
        ticker,
        query,
        version=None,
        max_results=20,
        context_chars=200,
        prefix=None,
        cursor=None,
        max_scan_bytes=4_000_000,
    ):
        """Searches the raw bytes, so it misses a phrase that markup interrupts."""
        _at_most(50, max_results=max_results)
        _at_most(4_000_000, max_scan_bytes=max_scan_bytes)
        version, files = self.files(ticker, version, prefix)
        side = context_chars // 2
        matches = [
            {
                "path": path,
                "start": found.start(),
                "end": found.end(),
                "text": found[0].decode(),
                "context": data[max(found.start() - side, 0) : found.end() + side].decode(errors="replace"),
            }
            for path, data in files.items()
            for found in re.finditer(re.escape(query.encode()), data, re.IGNORECASE)
        ]
        end = int(cursor or 0) + max_results
        return {
            "available": True,
            "version": version,
            "matches": matches[end - max_results : end],
            "next_cursor": str(end) if end < len(matches) else None,
            "truncated": end < len(matches),
        }

    def tool_evidence_changes(self, ticker, from_version, to_version=None, cursor=None, limit=100):
        (from_version, old), (to_version, new) = (self.files(ticker, v) for v in (from_version, to_version))
        changes = {
            path: "added" if path not in old else "removed" if path not in new else "modified"
            for path in sorted({*old, *new})
            if old.get(path) != new.get(path)
        }
        page, flags = self._page(changes, cursor, limit)
        listed = [{"path": path, "change": changes[path]} for path in page]
        return {"from_version": from_version, "to_version": to_version, "changes": listed, **flags}

    def tool_get_coverage(self, ticker):
        folders = Counter(path.partition("/")[0] for path in self.files(ticker)[1])
        return {"ticker": ticker, "sources": [{"name": name, "files": n} for name, n in folders.items()]}

    def tool_gather(self, ticker, source=None, force=False):
        if force and not source:
            raise RpcError("force requires source")
        self.gathers.append({"call_id": f"fc-{len(self.gathers) + 1}", "ticker": ticker, "source": source})
        return {"call_id": self.gathers[-1]["call_id"]}

    def tool_status(self):
        return {"state": "done", **self.gathers[-1]} if self.gathers else {"state": "idle"}

    def tool_wiki_read(self, ticker, full=False):
        raise Unavailable(f"no page for {ticker}")

    def tool_wiki_neighbors(self, ticker, min_confidence=0):
        raise Unavailable(f"no page for {ticker}")

    def tool_wiki_search(self, query):
        return {"matches": []}

    def tool_skills_list(self):
        return {"skills": []}

    def tool_skill_read(self, skill, path="SKILL.md"):
        raise Unavailable(f"no skill {skill}")

    def tool_jev_evaluate(self, kind, artifact, evidence=None, metadata=None):
        return {"available": True, "kind": kind, "findings": []}

    def handle_file(self, request):
        with self._lock:
            self.file_requests.append(request)
            self.downloads[request.path] += 1
        return self._through(self.on_file, request, self.answer_file)

    def answer_file(self, request):
        query = request.query
        # As at S3, a URL signed for GET takes no other method and no second credential.
        if request.method != "GET" or query.get("signature") != self._sign(query):
            return Response(403, b"SignatureDoesNotMatch")
        if "Authorization" in request.headers:
            return Response(400, b"Only one auth mechanism allowed")
        if float(query["expires"]) < time.time():
            return Response(403, b"Request has expired")
        data = self.files(query["ticker"], query["version"])[1][request.path]
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", request.range or "")
        if not wanted or not self.honour_ranges:
            return Response(200, data)
        start, last = int(wanted[1]), min(int(wanted[2] or len(data)), len(data) - 1)
        if start > last:
            return Response(416, headers={"Content-Range": f"bytes */{len(data)}"})
        return Response(206, data[start : last + 1], {"Content-Range": f"bytes {start}-{last}/{len(data)}"})


def _at_most(most, **argument):
    [(name, value)] = argument.items()
    if type(value) is not int or not 1 <= value <= most:
        raise RpcError(f"{name} must be between 1 and {most}")


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False

    def __init__(self, port, plain):
        super().__init__(("127.0.0.1", port), _Handler)
        self.plain = plain
        self.connections = set()

    def finish_request(self, request, client_address):
        self.connections.add(request)
        try:
            super().finish_request(request, client_address)
        finally:
            self.connections.discard(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *parts):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if urlsplit(self.path).path != "/mcp":
            return self._send(Response(404, b"Not found"))
        return self._send(self.server.plain.handle_mcp(McpRequest(self.headers, json.loads(body))))

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/files":
            return self._send(Response(405 if url.path == "/mcp" else 404))
        request = FileRequest(self.headers, self.command, dict(parse_qsl(url.query)))
        return self._send(self.server.plain.handle_file(request))

    do_HEAD = do_GET

    def _send(self, response):
        wait = self.server.plain.stopping.wait
        if delay := self.server.plain.latency + response.delay:
            wait(delay)
        if response.drop or response.cut_after is not None or not response.with_length:
            self.close_connection = True
        if response.drop:
            return
        self.send_response(response.status)
        framing = {"Content-Length": len(response.body)} if response.with_length else {"Connection": "close"}
        for name, value in {**framing, **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        body = memoryview(response.body)[: 0 if self.command == "HEAD" else response.cut_after]
        began, step = time.monotonic(), 64 * 1024 if response.bytes_per_second else max(len(body), 1)
        for start in range(0, len(body), step):
            if response.bytes_per_second:
                wait(began + start / response.bytes_per_second - time.monotonic())
            self.wfile.write(body[start : start + step])
        if response.stall:
            wait(response.stall)
