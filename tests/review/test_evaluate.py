"""Reviews through the real SDK, against a provider on loopback."""

import json
import logging
import re
import threading
from decimal import Decimal

import pytest

import kit
from kit.errors import InputError, NotAllowedError
from kit.review import jev
from tests.connections.web import Answer
from tests.review.conftest import EVIDENCE, KEY, answering

pytestmark = pytest.mark.anyio

INPUTS = {"ticker": "ACME", "as_of": "2026-03-02", "price": 100, "target_price": 115, "horizon_months": 12}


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
        (None, "timeout"),
        (b"<html>", "bad_reply"),
        (answering(outlook=None), "bad_reply"),
        (answering(outlook=4.2), "bad_reply"),
        (answering(grounded=0.2), "failed"),
    ],
)
async def test_a_failure_is_sent_once_recorded_and_unrated(
    paid, provider, monkeypatch, caplog, route, status
):
    given_up = threading.Event()
    if status == "timeout":
        route = lambda request: given_up.wait(30) and b""  # noqa: E731
        monkeypatch.setattr(jev, "SECONDS", 0.25)
    caplog.set_level(logging.DEBUG, "typesafe_sdk")
    provider.routes["*"] = route
    result = await rate(paid)
    given_up.set()
    assert (result.passed, result.status, result.stars, len(provider.requests)) == (False, status, None, 1)
    assert "Nothing was sent" not in result.reason
    assert KEY not in f"{result.to_json()} {caplog.text}"
    assert [call.status for call in await paid.jev_usage()] == [status]


@pytest.mark.parametrize(
    ("given", "status"),
    [
        ({"evidence": []}, "no_evidence"),
        ({"evidence": [{"quote": "no locator"}]}, "invalid_input"),
        ({"evidence": ["", {}]}, "no_evidence"),
        ({"evidence": "Plain words."}, "invalid_input"),
        ({"memo": {"not": "text"}}, "invalid_input"),
        ({"memo": "word " * 30_000}, "too_large"),
        ({"metadata": {"ticker": "ACME"}}, "missing_inputs"),
    ],
)
async def test_an_unfit_request_is_not_sent(paid, provider, given, status):
    result = await rate(paid, **given)
    assert (result.passed, result.status, result.stars, provider.requests) == (False, status, None, [])
    assert "Nothing was sent" in result.reason


async def test_each_gate_stops_the_request(paid, provider, monkeypatch):
    async with kit.connect() as unpaid:
        with pytest.raises(NotAllowedError):
            await rate(unpaid)
    async with kit.connect(allow_paid=True, offline=True) as offline:
        assert (await rate(offline)).status == "offline"
    monkeypatch.delenv("TYPESAFE_API_KEY")
    assert (await rate(paid)).status == "no_key"
    paid._caller.workspace.allow_paid = False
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


@pytest.mark.parametrize(
    ("address", "refusal"),
    [
        ("http://jev.example", NotAllowedError),
        ("http://127.0.0.1.jev.example/v1", NotAllowedError),
        ("http://localhost@jev.example", InputError),
        ("jev.example", InputError),
    ],
)
def test_the_key_takes_plain_http_only_on_loopback(address, refusal):
    with pytest.raises(refusal):
        jev.checked_url(address)
    for allowed in ("https://jev.example/v1", "http://localhost:81", "http://[::1]:81/v1"):
        assert jev.checked_url(allowed) == allowed


@pytest.mark.parametrize("kind", ["jev-claims", "jev-thesis", "jev-rating"])
async def test_each_skills_example_is_a_valid_call(paid, kind):
    text = (await paid.call("skill_read", {"skill": kind}))["text"]
    reply = await paid.call("jev_evaluate", json.loads(re.search(r"(?s)```json(.*?)```", text)[1]))
    assert (reply["passed"], reply["stars"]) == (True, 4 if kind == "jev-rating" else None)
    assert all(f"`{finding['question']}`" in text for finding in reply["findings"])


async def test_evidence_and_inputs_come_in_the_forms_at_hand(provider):
    async with kit.connect("demo", allow_paid=True) as demo:
        cited = await (await demo.evidence.snapshot("ACME")).cite("single supplier", form="10-K")
        record = {"quote": cited.quote, "locator": cited.locator}
        frame = (await demo.evidence_records(cited.markdown)).to_dataframe()[list(record)]
        for given in (cited, [cited], cited.markdown, frame, {**record, "claim": None}):
            assert await rate(demo, evidence=given, metadata={**INPUTS, "price": Decimal("99.5")})
        assert await rate(demo, evidence=[{**record, "page": 3}])
        assert '{"quote": "...", "locator": "..."}' in (await rate(demo, evidence=["Plain words."])).reason
        with pytest.raises(InputError, match="records or citations"):
            await rate(demo, evidence=await demo.verify(cited.markdown))
    sent = [json.loads(request.body)["state"]["evidence"] for request in provider.requests]
    assert sent == [[record]] * 5 + [[{**record, "page": 3}]]


OWN_REVIEW = """
[questions.dated]
type = "noul"
instructions = "Does {record} name its period?"
at_least = 0.7
advice = "Add the period."
"""


@pytest.fixture
def own_review(tmp_path, monkeypatch):
    (tmp_path / "ours/house").mkdir(parents=True)
    (tmp_path / "ours/house/SKILL.md").write_text("---\ndescription: Ours.\n---\n")
    monkeypatch.setenv("KIT_SKILLS", "ours")
    return tmp_path / "ours/house/review.toml"


async def test_a_users_review_is_a_kind(paid, provider, own_review):
    own_review.write_text(OWN_REVIEW, "utf-16")
    provider.routes["*"] = answering(**{"dated-2": 0.1})
    result = await paid.evaluate("House", {"view": "Buy"}, evidence=["A quote from 2025.", "A quote."])
    assert (result.status, result.stars) == ("failed", None)
    assert [(f.quote, f.advice) for f in result if not f.ok] == [("A quote.", "Add the period.")]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (OWN_REVIEW + "oops", "at end of document"),
        (OWN_REVIEW.replace("0.7", "70"), "from 0 to 1"),
        (OWN_REVIEW.replace("at_least", "atleast"), "questions.dated.atleast"),
        (OWN_REVIEW.replace("at_least = 0.7", ""), "pass mark"),
        (OWN_REVIEW + "[evidence]\nrequired = 'quote'", "evidence.required"),
        (OWN_REVIEW + "\1", "binary"),
    ],
)
async def test_a_broken_review_names_its_fault_and_spares_the_rest(paid, provider, own_review, text, named):
    own_review.write_text(text)
    result = await paid.evaluate("house", "A memo.", evidence=EVIDENCE)
    assert (result.status, provider.requests) == ("broken_skill", [])
    assert "house/review.toml" in result.reason
    assert named in result.reason
    skills = await paid.skills.list()
    assert ([fault.path for fault in skills.skipped], len(skills)) == (["house"], 5)


def test_a_notebook_shows_skills_and_findings_as_text(kernel, provider, home):
    markup = "<script>alert(1)</script> ![](http://127.0.0.1:9/a.png)"
    (home / "skills/mine").mkdir(parents=True)
    (home / "skills/mine/SKILL.md").write_text(f"---\ndescription: {markup}\n---\n# Mine\n{markup}")
    provider.routes["*"] = answering(**{"support-1": "overstated"})
    shown = kernel.run(f"""
from unittest import mock
async with kit.connect(allow_paid=True) as client:
    with mock.patch.dict("os.environ", TYPESAFE_BASE_URL={provider.url!r}, TYPESAFE_API_KEY={KEY!r}):
        display(await client.evaluate("jev-claims", "A memo.", evidence=dict(quote={markup!r}, locator="x")))
    display(await client.skills.list(), await client.skills.read("mine"), await client.jev_usage())
""")
    review, skills, skill, usage = (data["text/html"] for data in shown.shown)
    assert "overstated" in review and "Mine</h1>" in skill and "900" in usage
    for html in (review, skills, skill):
        assert "&lt;script&gt;" in html and "<script" not in html and "<img" not in html


async def test_the_size_limit_is_in_tokens(paid, provider):
    row = "Revenue | 130,497 | 60,922 | 26,974 | 114.2% | (1,234) | 5,678 | " * 6
    records = [{"quote": "130,497", "locator": f"evidence://ACME/{n}", "context": row} for n in range(150)]
    assert len(json.dumps(records)) < 100_000
    refused = await rate(paid, evidence=records)
    assert (refused.status, provider.requests) == ("too_large", []) and "32,000" in refused.reason
    await rate(paid, memo="The company continues manufacturing components throughout Europe. " * 1900)
    assert len(provider.requests) == 1
