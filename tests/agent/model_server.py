"""A chat completions server on loopback, which answers from a list."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    missing: int = 0
    """How many promised bytes never come."""
    rest: tuple[threading.Event, bytes] | None = None
    """More of the body, sent once the event is set."""


def chunk(delta, finish=None, **more):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return b"data: %s\n\n" % json.dumps({**head, "choices": [choice], **more}).encode()


def ending(finish):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return chunk({}, finish, usage=usage) + b"data: [DONE]\n\n"


def says(text, finish="stop"):
    halves = text[: len(text) // 2], text[len(text) // 2 :]
    return Raw(b"".join(chunk({"role": "assistant", "content": half}) for half in halves) + ending(finish))


def calls(*pairs, finish="tool_calls", id="call"):
    """Each pair is a name and its arguments, which are split over two chunks and interleaved."""
    first, second = b"", b""
    for index, (name, arguments) in enumerate(pairs):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        function = {"name": name, "arguments": text[:3]}
        opening = {"index": index, "id": id and f"{id}{index}", "type": "function", "function": function}
        first += chunk({"tool_calls": [opening]})
        second += chunk({"tool_calls": [{"index": index, "function": {"arguments": text[3:]}}]})
    return Raw(first + second + (ending(finish) if finish else b""))


def refuses(status, message="no", **headers):
    body = json.dumps({"error": {"message": message}}).encode()
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw(body, status, {"Content-Type": "application/json", **named})


class ModelServer:
    def __init__(self):
        self.replies, self.requests, self.headers = [], [], []
        self.paths = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True
            wbufsize = -1

            def do_POST(self):
                outer.paths.append(self.path)
                reply = outer.answer(
                    self.rfile.read(int(self.headers.get("Content-Length", 0))), self.headers
                )
                event, rest = reply.rest or (None, b"")
                self.send_response(reply.status)
                for name, value in {"Content-Type": "text/event-stream", **reply.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", len(reply.body) + len(rest) + reply.missing)
                self.end_headers()
                self.close_connection = bool(reply.missing)
                with suppress(OSError):
                    self.wfile.write(reply.body)
                    self.wfile.flush()
                    if event and event.wait(30):
                        self.wfile.write(rest)

            do_GET = do_POST

            def log_message(self, *arguments):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.handle_error = lambda *arguments: None
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"

    def answer(self, body, headers):
        self.requests.append(json.loads(body or "{}"))
        self.headers.append({name.lower(): value for name, value in headers.items()})
        reply = self.replies.pop(0) if self.replies else refuses(400, "the test has no more replies")
        return reply(self.requests[-1]) if callable(reply) else reply

    def will(self, *replies):
        """Queue replies, and return the options that point a run here."""
        self.replies += replies
        return {"model": "test", "base_url": self.url}

    def offered(self, number=-1):
        return [tool["function"]["name"] for tool in self.requests[number].get("tools", [])]

    def results(self):
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()
