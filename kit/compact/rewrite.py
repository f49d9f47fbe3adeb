"""Routing a command's output through `kit shell`, only where that cannot change what the command does.

A line is rewritten when it is nothing but simple commands joined by &&, || or ;, each of them a known
program or harmless beside one. Anything that this small grammar does not cover passes through.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from shutil import which

from kit import settings
from kit.compact import ledger
from kit.errors import KitError, ServerError, ServerTimeoutError, UnreachableError

REWRITTEN, WRAPPED, PASSTHROUGH, ERROR = "Rewritten", "GenericWrapper", "Passthrough", "Error"
MAX_LENGTH = 10_000

_DOUBLE_QUOTED = r'"(?:[^"\\`$]|\\.|\$(?![(\[{])|\$\{\w+\})*+"'
_UNQUOTED = r"""\\.|\$\{\w+\}|\$(?![('"\[{])|[^\s'"\\`$|&;<>()]"""
_WORD = f"(?:'[^']*'|{_DOUBLE_QUOTED}|{_UNQUOTED})++"
_COMMAND = re.compile(
    rf"(?P<lead>[ \t]*)(?P<core>{_WORD}(?:[ \t]+(?!\d+>){_WORD})*+)"
    r"(?P<tail>(?:[ \t]+2>(?:&1|[ \t]*/dev/null))?[ \t]*(?:&&|\|\||;|\Z))"
)
_LITERAL = r"""(?:'[^']*'|"[^"\\`$!]*"|[\w \t@%+=:,./-])*"""
_RUNNER = (
    r"(?:\w+=\S* )*(?:(?:uv|poetry|pdm|hatch|pipenv) run |uvx |npx |pnpm exec )?"
    r"(?:[^\s=]*/)?(?:python[\d.]* -m )?"
)
# Programs with a reducer of their own, and then those whose output is only often long.
_SPECIFIC = (
    r"git(?: -C \S+| --no-pager)* (?:status|diff|log|show|blame|grep|ls-files)|pytest|ruff|mypy|pyright"
    r"|flake8|pylint|eslint|tsc|diff|[ef]?grep|rg"
    r"|(?:uv )?pip[\d.]* (?:install|download|list|freeze|check)|uv (?:sync|lock)"
)
_GENERIC = (
    r"(?:npm|pnpm|yarn) (?:install|i|ci|test|t|ls|list|audit|outdated|run \S+)|ls|find|tree|du"
    r"|make|tox|nox|jest|vitest run|unittest"
    r"|(?:cargo|go|dotnet) (?:build|test|check|clippy|vet)|mvn|gradlew?|gcc|g\+\+|clang"
    r"|(?:docker|kubectl) (?:logs|ps|get|describe|images)|jq|python[\d.]* \S+\.py|node \S+\.[cm]?js"
    r"|cat(?: \S+\.(?:log|jsonl?|ndjson|[ct]sv))+$|kit (?:search|retrieve|facts|ls|call|changes)"
)
_WAITS_OR_DESTROYS = (
    r" (?:--(?:watch\w*|interactive|pdb|trace|follow|looponfail|ui)\b|-(?:delete|exec\w*|ok\w*)\b)"
    r"|\b(?:npm|pnpm|yarn|tsc|docker|kubectl|pytest)\b.* -[fw]\b"
    r"|\b(?:run|make) (?:\S*:)?(?:dev|start|serve|server|watch|preview|run|shell|console|menuconfig)\b"
    r"|\b(?:python[\d.]*|node) .*(?:serve|repl\b|shell\b|\bapp\.)"
)
_HARMLESS = ("cd", "pwd", "echo", "true", "false")
_SHELLS_OWN = (
    r"(?:\w+=\S*(?: |$))*(?:[.:!{}]|\[\[?|alias|unalias|export|source|eval|exec|exit"
    r"|set|unset|shopt|trap|read|time"
    r"|declare|typeset|local|readonly|pushd|popd|umask|ulimit|wait|jobs|fg|bg|hash|type|command|builtin|function"
    r"|if|for|while|until|case|select"
    r"|sudo|su|ssh|vim?|nvim|nano|emacs|less|more|man|h?top|tmux|screen|watch|hypa)?(?: |$)"
)


def rewrite(command: str) -> dict[str, str]:
    """`input`, `outcome` and `command`. On an Error the command is the input, and `error` says why."""
    try:
        outcome, rewritten = _rewrite(command, _wrap_with_binary if settings.text("HYPA_BIN") else _wrap)
    except KitError as error:
        return {"input": command, "outcome": ERROR, "command": command, "error": str(error)}
    return {"input": command, "outcome": outcome, "command": rewritten}


def is_worth_compacting(command: str) -> bool:
    """Other output, such as a source file or what a pipe has picked out, is wanted as it is."""
    return _rewrite(command, _wrap)[0] != PASSTHROUGH


def _rewrite(command: str, wrap: Callable[[str], tuple[str, str]]) -> tuple[str, str]:
    outcomes, parts = set(), []
    for found in _simple_commands(command.strip("\n")):
        core = found["core"]
        if core.split()[0] not in _HARMLESS:
            outcome, core = wrap(core)
            outcomes.add(outcome)
        parts.append(found["lead"] + core + found["tail"])
    # A command that is not known may be a function that changes the shell for those after it.
    if not outcomes or PASSTHROUGH in outcomes:
        return PASSTHROUGH, command
    return WRAPPED if WRAPPED in outcomes else REWRITTEN, "".join(parts)


def _simple_commands(line: str) -> list[re.Match[str]]:
    """None at all, unless the whole line is made of them."""
    if len(line) > MAX_LENGTH or re.search(r"[\0\r\n]|(?:^|[\s;&|])#|\$\{?_\b", line):
        return []
    commands, position = [], 0
    while line[position:].strip():
        if not (found := _COMMAND.match(line, position)):
            return []
        commands.append(found)
        position = found.end()
    return commands


def _wrap(core: str) -> tuple[str, str]:
    # An assignment's quoted value must not pass for the program.
    words = re.findall(_WORD, core)
    plain = " ".join(re.sub(r"\s", "_", word) for word in words)
    known = re.match(f"{_RUNNER}(?:({_SPECIFIC})|{_GENERIC})(?: |$)", plain)
    assigns = re.match(r"\w+\+?=", core)
    literal = re.fullmatch(_LITERAL, core)
    if not known or _must_be_left_alone(plain) or (assigns and not literal):
        return PASSTHROUGH, core
    # Words with something to expand stay in the caller's shell, which alone knows its variables and options.
    quoted = literal and (assigns or not known[1])
    wrapped = f"{_own_name()} shell {f'-c {shlex.quote(core)}' if quoted else core}"
    return REWRITTEN if known[1] else WRAPPED, wrapped


def _must_be_left_alone(core: str) -> bool:
    is_function = f"BASH_FUNC_{core.split()[0]}%%" in settings.environment()
    return is_function or bool(re.search(_WAITS_OR_DESTROYS, core))


def _own_name() -> str:
    """A full path, since the shell that runs the line may have another PATH than the hook."""
    found = which("kit", path=os.path.dirname(sys.executable))  # noqa: PTH120
    return shlex.quote(found) if found else f"{shlex.quote(sys.executable)} -P -m kit"


def _wrap_with_binary(core: str) -> tuple[str, str]:
    # The binary puts the command in double quotes, where $, \ and " would be read a second time.
    if re.match(_SHELLS_OWN, core) or re.search(r"[$`\\]|kit'? shell ", core) or _must_be_left_alone(core):
        return PASSTHROUGH, core
    try:
        reply = json.loads(ask_binary("rewrite", core, "--json"))
        outcome = reply["outcome"]
        rewritten = reply["command"] if outcome in (REWRITTEN, WRAPPED) else core
        if outcome not in (REWRITTEN, WRAPPED, PASSTHROUGH) or not rewritten.strip():
            raise ValueError(outcome)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ServerError("HYPA_BIN did not answer with a rewrite. Point it at Hypa, or unset it.") from None
    if rewritten.startswith("hypa ") and (binary := which(settings.text("HYPA_BIN"))):
        rewritten = shlex.quote(os.path.abspath(binary)) + rewritten.removeprefix("hypa")  # noqa: PTH100
    return outcome, rewritten


def ask_binary(*words: str) -> str:
    """What the program in HYPA_BIN prints. Its exit status says nothing: it is 1 for a Passthrough."""
    import subprocess
    import tempfile

    environment = dict(settings.environment())
    binary = environment.pop("HYPA_BIN")
    seconds = settings.whole_number("HYPA_LETTA_REWRITE_TIMEOUT_MS", 5000) / 1000
    try:
        with tempfile.TemporaryFile() as output:
            quiet = subprocess.DEVNULL
            subprocess.run(
                [binary, *words], stdin=quiet, stdout=output, stderr=quiet, env=environment, timeout=seconds
            )
            output.seek(0)
            return output.read(1 << 20).decode("utf-8", "replace")
    except subprocess.TimeoutExpired:
        raise ServerTimeoutError(
            f"{binary} gave no answer in {seconds:g} s. Raise HYPA_LETTA_REWRITE_TIMEOUT_MS."
        ) from None
    except OSError as error:
        raise UnreachableError(
            f"HYPA_BIN is {binary}, which cannot be run: {error.strerror}. "
            "Install it with `pip install hypa`, or unset HYPA_BIN to use the kit's own reducers."
        ) from None


def rewrite_and_record(command: str) -> dict[str, str]:
    result = rewrite(command)
    outcome, error = result["outcome"], result.get("error")
    ledger.record(None, event="rewrite", program=_program(command), outcome=outcome, error=error)
    return result


def _program(command: str) -> str:
    """All that the ledger keeps of a command, since any other word may be a secret."""
    found = re.match(rf"\s*(?:\w+=(?:{_WORD})? +)*+([\w./+-]+)(?:\s|$)", command[:MAX_LENGTH])
    return found[1] if found and (found[1] in _HARMLESS or which(found[1])) else ""
