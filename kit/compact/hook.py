"""`kit hook`: a harness's tool event in, the same call with its command rewritten out.

The reply never holds a permission decision, so the harness goes on to apply its own rules.
"""

import json

from kit.compact import ledger
from kit.compact.rewrite import rewrite_and_record

ARGUMENTS = {"Bash": "command", "exec_command": "cmd"}
# With these the harness shows output as it comes, or reads the command in another shell.
_LEAVE_ALONE = ("run_in_background", "tty", "shell")


def answer(event_json: bytes | str) -> dict[str, object] | None:
    """None leaves the call as it is, and is the answer to anything that goes wrong."""
    try:
        return _answer(json.loads(event_json))
    except Exception:
        return None


def _answer(event: dict[str, object]) -> dict[str, object] | None:
    tool, arguments = str(event["tool_name"])[:100], event["tool_input"]
    if event.get("hook_event_name", event.get("event_type", "PreToolUse")) != "PreToolUse":
        return None
    key = ARGUMENTS.get(tool, "")
    if not (isinstance(arguments, dict) and isinstance(arguments.get(key), str)) or any(
        map(arguments.get, _LEAVE_ALONE)
    ):
        ledger.record(None, event="tool", tool=tool)
        return None
    command = rewrite_and_record(arguments[key], tool)["command"]
    if command == arguments[key]:
        return None
    return {
        "hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {**arguments, key: command}}
    }
