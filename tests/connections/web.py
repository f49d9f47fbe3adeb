"""A loopback web server that says what a test tells it to, and records what it was asked."""

import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str
    headers: Any
    body: bytes
    time: float


class Web:
    """A route is bytes, an Answer, a function of the Request, or a list of those, whose last repeats."""

    def __init__(self):
        self.routes = {}
        self.requests = []
        web = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                target = self.requestline.split()[1]
                request = Request(self.command, target, self.headers, body, time.monotonic())
                web.requests.append(request)
                answer = web.answer(request)
                self.send_response(answer.status)
                for name, value in {"Content-Length": len(answer.body), **answer.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else answer.body)

            do_GET = do_HEAD = do_POST = do_DELETE = respond

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *arguments: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def answer(self, request):
        route = self.routes.get(request.target.partition("?")[0], self.routes.get("*", Answer(status=404)))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        route = route(request) if callable(route) else route
        return Answer(route) if isinstance(route, bytes) else route

    def asked(self, part=""):
        return [request.target for request in self.requests if part in request.target]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})
