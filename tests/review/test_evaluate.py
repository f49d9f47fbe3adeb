"""Reviews through the real SDK, against a provider on loopback."""

import json
import logging
import time

import pytest

import kit
from kit.errors import NotAllowedError
from tests.connections.web import Answer, Web

pytestmark = pytest.mark.anyio

KEY = "ts-test-key-51c0ffee"
EVIDENCE = [{"quote": "single supplier", "locator": "evidence://ACME/v/a.htm"}]
INPUTS = {"ticker": "ACME", "as_of": "2026-03-02", "price": 100, "target_price": 115, "horizon_months": 12}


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


async def rate(client, memo="A private memo.", evidence=EVIDENCE, metadata=INPUTS):
    return await client.evaluate("jev-rating", memo, evidence=evidence, metadata=metadata)


@pytest.mark.parametrize(("target", "stars"), [(150, 4), (110, 4), (105, 3), (95, 2), (50, 1)])
async def test_stars_are_held_down_by_both_merit_and_price(paid, target, stars):
    result = await rate(paid, metadata={**INPUTS, "target_price": target})
    assert (result.passed, result.stars) == (True, stars)


@pytest.mark.parametrize(
    ("route", "status"),
    [
        (Answer(status=429, headers={"Retry-After": "0"}), "provider_error"),
        (Answer(f"bad key {KEY}".encode(), 503), "provider_error"),
        (Answer(b'{"mo', headers={"Content-Length": 99, "Connection": "close"}), "provider_error"),
        (lambda request: time.sleep(1.3) or b"", "timeout"),
        (b"<html>", "bad_reply"),
        (answering(outlook=None), "bad_reply"),
        (answering(outlook=4.2), "bad_reply"),
        (answering(grounded=0.2), "failed"),
    ],
)
async def test_a_failure_is_sent_once_recorded_and_unrated(
    paid, provider, monkeypatch, caplog, route, status
):
    monkeypatch.setenv("KIT_JEV_TIMEOUT", "1")
    caplog.set_level(logging.DEBUG, "typesafe_sdk")
    provider.routes["*"] = route
    result = await rate(paid)
    assert (result.passed, result.status, result.stars, len(provider.requests)) == (False, status, None, 1)
    assert KEY not in f"{result.to_json()} {caplog.text}"
    assert [call.status for call in await paid.jev_usage()] == [status]


@pytest.mark.parametrize(
    ("given", "status"),
    [
        ({"evidence": []}, "no_evidence"),
        ({"evidence": [{"quote": "no locator"}]}, "invalid_input"),
        ({"memo": {"not": "text"}}, "invalid_input"),
        ({"memo": "word " * 30_000}, "too_large"),
        ({"metadata": {"ticker": "ACME"}}, "missing_inputs"),
    ],
)
async def test_an_unfit_request_is_not_sent(paid, provider, given, status):
    result = await rate(paid, **given)
    assert (result.passed, result.status, result.stars, provider.requests) == (False, status, None, [])


async def test_each_gate_stops_the_request(paid, provider, monkeypatch):
    async with kit.connect() as unpaid:
        with pytest.raises(NotAllowedError):
            await rate(unpaid)
    async with kit.connect(allow_paid=True, offline=True) as offline:
        assert (await rate(offline)).status == "offline"
    monkeypatch.delenv("TYPESAFE_API_KEY")
    assert (await rate(paid)).status == "no_key"
    paid.connection.endpoint.workspace.allow_paid = False
    assert (await rate(paid)).status == "not_allowed"
    assert provider.requests == []


async def test_only_verified_citations_become_evidence(provider, home):
    async with kit.connect("demo", allow_paid=True) as demo:
        cited = await (await demo.evidence.snapshot("ACME")).cite("single supplier", form="10-K")
        memo = f"Zebra first. It has a {cited.markdown}. It has [ten suppliers]({cited.locator})."
        assert (await demo.evaluate("jev-claims", memo)).status == "unverified_citations"
        records = await demo.evidence_records(memo)
        assert [record["claim"] for record in records] == ["It has a “single supplier”."]
        result = await demo.evaluate("jev-claims", memo, evidence=records)
    assert (result.passed, result.stars, len(provider.requests)) == (True, None, 1)
    assert "ten suppliers" in str(result)
    async with kit.connect() as later:
        assert (await later.jev_usage()).input_tokens == 900
    assert not any(b"Zebra" in file.read_bytes() for file in home.glob("kit.db*"))


def test_the_command(command, provider, tmp_path):
    (tmp_path / "records.json").write_text(json.dumps(EVIDENCE))
    inputs = [word for name, value in INPUTS.items() for word in ("--set", f"{name}={value}")]
    words = ["evaluate", "jev-rating", "--text", "A memo.", "--evidence", "records.json", "--allow-paid"]
    assert "4 of 5 stars" in command(*words, *inputs).out
    assert command(*words).status == 1
    assert command("evaluate", "usage", "--json").json["total_calls"] == 1
