"""HTTP on loopback, sent as slowly or as brokenly as a Response asks."""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.plain_server.messages import FileRequest, McpRequest, Response


class Listener(ThreadingHTTPServer):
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
