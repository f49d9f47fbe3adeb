"""The hook, given the events that Claude Code and Codex send."""

import json
import re
import subprocess
import sys

import pytest

from kit.compact.hook import answer
from kit.compact.saved import read_back
from tests.server.test_entries import blocks

LONG = "".join(f"row {n} done\n" for n in range(2000)) + "error: no disk\n"
BASH_OUTPUT = {"stdout": LONG, "stderr": "", "interrupted": False, "isImage": False}


def event(command, output, stage="PostToolUse", **more):
    fields = {"hook_event_name": stage, "tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps({**fields, "tool_response": output, **more})


@pytest.mark.parametrize("command", ["grep KEY .env", "ls", "git status", "cd a && pytest 2>&1"])
def test_the_harness_judges_the_command_that_the_agent_wrote(command):
    assert answer(event(command, None, "PreToolUse")) is None


def test_the_documented_hook_compacts_in_the_shape_that_claude_code_demands():
    (settings,) = (json.loads(text) for text in blocks("compaction.md", "json") if "hooks" in text)
    ((stage, [entry]),) = settings["hooks"].items()
    words = [sys.executable, "-m", *entry["hooks"][0]["command"].split()]
    ran = subprocess.run(words, input=event("make", BASH_OUTPUT, stage), capture_output=True, text=True)
    reply = json.loads(ran.stdout)
    shown = reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
    updated = {"hookEventName": "PostToolUse", "updatedToolOutput": BASH_OUTPUT | {"stdout": shown}}
    assert reply == {"hookSpecificOutput": updated}
    assert "error: no disk" in shown and len(shown) < 500
    assert read_back(re.search(r"hypa:\w+", shown)[0]) == LONG


def test_codex_gets_feedback_that_admits_to_having_no_exit_status():
    reply = answer(event("make", LONG, turn_id="t1"))
    assert reply["continue"] is False and "decision" not in reply
    assert "error: no disk" in reply["reason"] and "exit status" in reply["reason"]
    assert len(reply["reason"]) < 500


def test_other_output_is_left_alone():
    for given in (
        event("cat model.py", BASH_OUTPUT),
        event("kit hypa read hypa:3f9a1c2b7d", BASH_OUTPUT),
        event("make", BASH_OUTPUT | {"stdout": "done"}),
        event("make", BASH_OUTPUT | {"isImage": True}),
        event("make", BASH_OUTPUT | {"persistedOutputPath": "out.txt"}),
        event("make", "done", turn_id="t1"),
        event("make", LONG),
    ):
        assert answer(given) is None
