import json
import os
import re
import subprocess

import pytest

from kit.compact.engine import compact
from kit.compact.failures import failing_lines
from kit.compact.saved import handles, read_back, save
from kit.errors import InputError, NotFoundError

NOISE = "".join(f"2026-01-02 10:00:{n % 60:02} INFO served request {n}\n" for n in range(300))


def body(result):
    return result.text.rsplit("\n", 2)[0]


def test_short_output_is_left_as_it_is():
    assert compact("On branch main\n") == (
        "On branch main\n",
        None,
        *[compact("On branch main\n").tokens_before] * 2,
        None,
        0,
    )
    assert handles() == []


def test_words_that_only_look_like_failures():
    calm = [
        "src/errors.py",
        "0 errors",
        "errors=0",
        '"error": null',
        "stderr",
        "default",
        "GET /a 200 500 ms",
    ]
    assert failing_lines(calm) == []
    assert failing_lines([*calm, "10 errors", "POST /a 500 3ms"]) == [7, 8]


def test_a_pattern_is_folded_and_a_repeated_failure_counted():
    text = NOISE + "".join(f"2026-01-02 11:00:0{n} ERROR disk 3 is full\n" for n in range(7)) + "done\n"
    shown = compact(text).text
    assert "served request 0 [×300 alike]" in shown
    assert "ERROR disk 3 is full [×7, last on line 307]" in shown


def test_a_flood_of_failures_keeps_what_differs():
    text = "".join(
        f"10:00:00 ERROR the payment for order {n} was declined by the bank\n" for n in range(500, 900)
    )
    result = compact(text)
    assert set(map(str, range(500, 900))) <= set(re.findall(r"\d+", result.text))
    assert result.tokens_after < result.tokens_before / 3


def test_the_count_of_failures_forced_out_is_exact():
    errors = [f'a.py:{n}: error: Name "x{n}" is not defined' for n in range(92)]
    result = compact("\n".join([*errors, "Found 92 errors in 1 file"]), max_tokens=400)
    assert "Found 92 errors" in result.text
    assert 0 < result.omitted_failures == sum(error not in result.text for error in errors) < 92


def test_a_traceback_behind_a_collectors_prefix_is_whole():
    lines = ["Traceback (most recent call last):", '  File "a.py", line 1', "    go()", "app.Halt: no"]
    block = "".join(f"web-1 | {line}\n" for line in lines)
    assert block in compact(NOISE + block + NOISE).text


def test_colours_and_progress_bars_go_but_not_a_failure_drawn_over():
    bar = "\r".join(f"{n}% done" for n in range(100))
    shown = compact(f"\x1b[32m{bar}\rretry failed\r100% done\x1b[0m\n").text
    assert shown.startswith("retry failed … 100% done\n")


def test_json_stays_json_with_its_numbers_as_spelled():
    row = '{"a": 1.10, "b": 12345678901234567890123, "c": 1E5, "a": -0.0}'
    result = compact(f'{{"rows": [{", ".join([row] * 500)}], "next_cursor": "{"Ab" * 200}"}}')
    assert row.replace(" ", "") in result.text
    value = json.loads(body(result))
    assert value["next_cursor"] == "Ab" * 200
    assert f"[… {500 - len(value['rows']) + 1} items]" in value["rows"]


@pytest.mark.parametrize("depth", [90, 500, 100_000])
def test_deep_json_is_no_trouble(depth):
    assert compact("[" * depth + '"%s"' % ("word " * 3000) + "]" * depth).handle


@pytest.mark.anyio
async def test_real_replies_keep_their_quotes_and_locators(demo):
    found = await demo.call("evidence_search", {"ticker": "ACME", "query": "the", "max_results": 50})
    matches = json.loads(body(compact(json.dumps(found, indent=4))))["matches"]
    assert [(m["text"], m["locator"]) for m in matches] == [
        (m["text"], m["locator"]) for m in found["matches"]
    ]
    chunk = await demo.call("evidence_read", {"ticker": "ACME", "path": found["matches"][0]["path"]})
    assert json.loads(body(compact(json.dumps(chunk)))) == chunk | {
        "base64": f"[… {len(chunk['base64'])} chars of base64]"
    }


def test_a_filing_keeps_its_items_and_both_forms_read_back(shared):
    page = (shared / "filings/AAPL/10-K/2024-11-01.htm").read_text("utf-8")
    result = compact(page)
    assert re.search(r"Item 1A\.\s+Risk Factors", result.text) and result.tokens_after < 3000
    original, visible = re.findall(r"hypa:\w+", result.text)
    assert read_back(original) == page and "<div" not in read_back(visible)


@pytest.mark.parametrize("options", ["", "--color=always", "--word-diff", "--graph", "-U0"])
def test_real_git_history_keeps_every_change(tmp_path, options):
    def git(line):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        return subprocess.run(
            ["git", *identity, *line.split()], capture_output=True, text=True, check=True
        ).stdout

    git("init")
    for version in (0, 1, 2):
        (tmp_path / "a.txt").write_text(
            "".join(f"  row {n} v{version * (n % 10 == 0)}x\n" for n in range(400))
        )
        git("add a.txt")
        git(f"commit -m step{version}")
    shown = compact(git(f"log -2 -p {options}")).text
    assert "step2" in shown and "step1" in shown
    assert shown.count("v2x") == 40 and shown.count("v1x") == 80


def test_any_part_reads_back():
    handle = save("one\r\ntwo é\nthree")
    assert [read_back(handle + part) for part in (":2", ":2-", ":1-99", ":c6-10")] == [
        "two é\n",
        "two é\nthree",
        "one\r\ntwo é\nthree",
        "two é",
    ]
    for bad in (f"{handle}:4", f"{handle}:0", f"{handle}:x", "hypa:../../store"):
        with pytest.raises(InputError):
            read_back(bad)


def test_originals_are_private_and_capped(home, monkeypatch):
    monkeypatch.setenv("KIT_COMPACT_MEGABYTES", "1")
    saved = [save(f"{n}" * 400_000) for n in range(3)]
    assert len(handles()) == 2 and read_back(saved[2])
    with pytest.raises(NotFoundError, match="run the command again"):
        read_back(*set(saved) - set(handles()))
    compact(NOISE)
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in [home, *home.rglob("*")]} == {0}


def test_nothing_is_left_out_that_could_not_be_saved(home):
    home.write_text("a file where the store should be")
    assert compact(NOISE).text == NOISE
    assert "could not be saved" in compact(NOISE, max_tokens=200).text


@pytest.mark.parametrize(
    "report",
    [
        "  ● sum › adds\n\n    expect(received).toBe(expected)\n\n    Expected: 4\n    Received: 5",
        "a.ts(3,5): error TS2322: Not assignable.\n  Types of property 'x' differ.",
        "/src/a.js\n 1:5 error 'x' is never used no-unused-vars",
        "a.py:1:1: F401 'os' imported but unused",
        "java.lang.IllegalStateException: no\n\tat a.B.c(B.java:7)\n\t... 3 more",
        "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: wanted 4",
        "Traceback (most recent call last):\n  File 'a', line 1\napp.Halt: 2 fields\n  age: too low",
    ],
)
def test_other_programs_failures_survive_amid_any_output(report):
    rows = [f"{'xyz'[n % 3] * (n % 50)} {'klmn'[n % 4] * (n // 50)}." for n in range(3000)]
    shown = compact("\n".join([*rows[:1500], "", report, "x", *rows[1500:]])).text
    assert [line for line in report.split("\n") if line not in shown] == []


def test_a_log_inside_a_json_string_keeps_its_failure():
    assert "the upload failed" in compact(json.dumps({"stdout": f"{NOISE}the upload failed\n{NOISE}"})).text


def test_under_a_limit_failures_come_before_their_details():
    details = "".join(f"____ test_{n} ____\n>   assert f({n})\nE   assert False\n" for n in range(40))
    summary = "".join(f"FAILED t.py::test_{n} - assert False\n" for n in range(40))
    result = compact(f"=== FAILURES ===\n{details}{summary}40 failed in 0.1s\n", max_tokens=600)
    assert result.omitted_failures == 0 and "t.py::test_39" in result.text and "f(39)" not in result.text


@pytest.mark.parametrize(
    "line",
    [
        "logs/loom{file}.txt:{n}:loom {file} stopped at bolt {n}",
        "src/part{file}.py:{n}:    total += price({n})",
        "Q3 calls/call {file} notes.txt:{n}:we expect tariffs of {n} percent",
        "runs/{file}:{n}:stopped at bolt {n}",
        "logs/day{file}.log:{n}:10:00:{n:02} INFO stopped at bolt {n}",
        "logs/day{file}.log:10:00:{n:02} INFO stopped at bolt {n}",
    ],
)
@pytest.mark.parametrize("files", [60, 400])
def test_grep_names_every_file(line, files):
    lines = [line.format(file=file, n=n) for file in range(files) for n in range(1, 12)]
    result = compact("\n".join(lines))
    assert result.tokens_after < result.tokens_before / 2
    assert {line.split(":")[0] for line in lines} <= {line.split(":")[0] for line in result.text.split("\n")}


def test_grep_with_context_names_every_file_and_a_limit_leaves_the_count():
    groups = [
        "".join(
            f"logs/loom{file}.txt{mark}{n}{mark}stopped at bolt {n}\n" for n, mark in enumerate("--:--", 1)
        )
        for file in range(90)
    ]
    shown = compact("--\n".join(groups))
    assert shown.reducer == "grep" and all(f"loom{file}.txt:3:" in shown.text for file in range(90))
    assert "[90 matches in 90 files]" in compact("--\n".join(groups), max_tokens=200).text
