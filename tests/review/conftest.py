import json

import pytest

import kit
from tests.connections.web import Web

KEY = "ts-test-key-51c0ffee"
EVIDENCE = [{"quote": "single supplier", "locator": "evidence://ACME/v/a.htm"}]


def answering(**changes):
    """A provider that approves, but for `changes`. None leaves that answer out."""

    def reply(request):
        answers = {}
        for name, question in json.loads(request.body)["questions"].items():
            kind = question["type"]
            good = {"noul": 0.9, "score": 3.0, "choice": next(iter(question.get("criteria", "")), None)}
            if (value := changes.get(name, good[kind])) is not None:
                answers[name] = {"type": kind, kind: value, "confidence": 0.8, "legend": {}}
                answers[name]["probabilities"] = {}
        usage = {"input_tokens": 900, "output_tokens": 9}
        return json.dumps({"model": "jev-test", "answers": answers, "usage": usage}).encode()

    return reply


@pytest.fixture
def provider(monkeypatch):
    with Web() as web:
        web.routes["*"] = answering()
        monkeypatch.setenv("TYPESAFE_BASE_URL", web.url)
        monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
        yield web


@pytest.fixture
async def paid(provider):
    async with kit.connect(allow_paid=True) as client:
        yield client
