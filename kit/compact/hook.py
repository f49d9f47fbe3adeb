"""`kit hook`: a harness's tool event in, the tool's output compacted out.

The output is replaced after the command has run, so the harness judges the command that the agent wrote.
"""

import json

from kit.compact import ledger
from kit.compact.rewrite import is_worth_compacting, rewrite_and_record

Reply = dict[str, object]

ARGUMENTS = {"Bash": "command", "exec_command": "cmd"}
# With these the harness shows output as it comes, or reads the command in another shell.
_LEAVE_ALONE = ("run_in_background", "tty", "shell")
# Claude Code's marks of an output that is no plain text, or of which the event has only a part.
_NOT_WHOLE_TEXT = ("isImage", "persistedOutputPath", "backgroundTaskId")
# Most output is this short, and need not wait for the reducers to load.
_SHORT_CHARACTERS = 500
_NO_STATUS = "[The command has ended. Its exit status is not known here: do not assume 0.]"


def answer(event_json: bytes | str, *, rewrite: bool = False) -> Reply | None:
    """None leaves the call as it is, and is the answer to anything that goes wrong."""
    try:
        return _answer(json.loads(event_json), rewrite)
    except Exception:
        return None


def _answer(event: dict[str, object], rewrite: bool) -> Reply | None:
    tool, arguments = str(event["tool_name"])[:100], event["tool_input"]
    stage = event.get("hook_event_name", event.get("event_type", "PreToolUse"))
    key = ARGUMENTS.get(tool, "")
    ledger.record(None, event="tool", tool=tool)
    if not (isinstance(arguments, dict) and isinstance(command := arguments.get(key), str)):
        return None
    if any(map(arguments.get, _LEAVE_ALONE)):
        return None
    if stage == "PostToolUse" and is_worth_compacting(command):
        return _with_output_compacted(event)
    if stage == "PreToolUse" and rewrite and (new := rewrite_and_record(command)["command"]) != command:
        return {"hookSpecificOutput": {"hookEventName": stage, "updatedInput": {**arguments, key: new}}}
    return None


def _with_output_compacted(event: dict[str, object]) -> Reply | None:
    output = event["tool_response"]
    if isinstance(output, dict) and not any(map(output.get, _NOT_WHOLE_TEXT)):
        # Claude Code ignores a replacement that lacks any of the original's fields.
        updated = output | {
            name: _compacted(output[name]) for name in ("stdout", "stderr") if output.get(name)
        }
        if updated != output:
            return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": updated}}
    # Codex, known by its turn_id, shows the reason in place of the result and goes on. Others would stop.
    elif isinstance(output, str) and "turn_id" in event:
        shown = f"{_compacted(output)}\n{_NO_STATUS}"
        if len(shown) < len(output):
            return {"continue": False, "stopReason": "Output compacted.", "reason": shown}
    return None


def _compacted(text: str) -> str:
    if len(text) < _SHORT_CHARACTERS:
        return text
    from kit.compact.engine import compact
    from kit.compact.shell import READER

    return compact(text, reader=READER).text
