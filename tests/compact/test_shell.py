"""`kit shell`, `kit rewrite` and `kit hook`, as real processes under a real shell."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from kit.compact.hook import answer
from kit.compact.rewrite import rewrite
from kit.compact.saved import read_back
from kit.compact.search import search
from kit.compact.tokens import estimate_tokens

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")
KIT = [sys.executable, "-m", "kit"]
FULL_NAME = shlex.quote(str(Path(sys.executable).with_name("kit")))


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """Stand-ins for programs that get wrapped, which show all that they were given."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("make", "mypy"):
        script(
            folder / name, 'printf "[%s]" "$@" "$V" "${PWD##*/}" "$LC_CTYPE"; echo; echo said >&2; exit $#'
        )
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])
    )
    monkeypatch.setenv("SHELL", shutil.which("bash"))


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def kit(*words, **options):
    return subprocess.run([*KIT, *words], capture_output=True, timeout=30, **options)


def started(command):
    """Its input stays open, so a `cat` waits for the test's signal."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([*KIT, "shell", "-c", command], start_new_session=True, **pipes)


def test_status_streams_input_and_shell_are_kept():
    ran = kit("shell", "-c", "[[ 1 ]] && cat; echo {a,b} >&2; exit 7", input=b"typed")
    assert (ran.returncode, ran.stdout, ran.stderr) == (7, b"typed", b"a b\n")
    assert kit("shell", "no-such-program").returncode == 127
    assert kit("shell", "-c", "kill -TERM $$").returncode == -signal.SIGTERM


def test_the_common_options_change_nothing():
    ran = kit(
        "shell", "--server", "demo", "-c", "echo a; echo b >&2; exit 7", "--max-tokens=99", "--allow-paid"
    )
    assert (ran.returncode, ran.stdout, ran.stderr) == (7, b"a\n", b"b\n")


def test_long_output_is_compacted_and_read_back_by_the_command_it_names():
    shown = kit("shell", "-c", "seq -f 'row %g done' 5000; echo 'error: no disk'").stdout.decode()
    *_, failure, source, footer = shown.splitlines()
    assert failure == "error: no disk" and footer.startswith("[hypa: ")
    assert kit(*source.strip("[]").split()[2:-1], f"{source.split()[-1][:-1]}:77").stdout == b"row 77 done\n"


def test_max_tokens_covers_both_streams():
    ran = kit("shell", "--max-tokens", "300", "-c", "seq -f 'error: a %g' 900 | tee /dev/stderr")
    assert estimate_tokens((ran.stdout + ran.stderr).decode()) <= 300
    assert b"failures or changes omitted" in ran.stdout


def test_binary_and_badly_encoded_output_survive():
    data = bytes(range(256)) * 999
    assert kit("shell", "cat", input=data).stdout == data
    assert b"error: caf\xe9\n" in kit("shell", "cat", input=b"fine 1\n" * 999 + b"error: caf\xe9\n").stdout


def test_huge_output_comes_in_parts_that_add_up():
    text = ("x" * 999 + "\n") * 9000 + "error: last\n"
    shown = kit("shell", "cat", input=text.encode()).stdout.decode()
    parts = [line.split()[-1][:-1] for line in shown.splitlines() if line.startswith("[full:")]
    assert len(parts) == 2 and "".join(map(read_back, parts)) == text


@pytest.mark.parametrize(("number", "send"), [(signal.SIGTERM, os.kill), (signal.SIGINT, os.killpg)])
def test_an_interrupt_loses_no_output(tmp_path, number, send):
    os.mkfifo(tmp_path / "ready")
    with started("seq -f 'row %g' 3000; echo 'error: stuck'; echo >ready; exec cat") as process:
        (tmp_path / "ready").read_text()
        send(process.pid, number)
        assert b"error: stuck" in process.stdout.read()
    assert process.returncode == -number


def test_a_prompt_shows_while_the_command_waits():
    with started("printf 'Go on? '; cat") as process:
        assert process.stdout.read(7) == b"Go on? "
        os.killpg(process.pid, signal.SIGKILL)


def test_a_command_that_hangs_has_shown_its_output_before_it_is_killed():
    with started("seq -f 'row %g' 3000; cat") as process:
        assert process.stdout.readline() == "row 1 [×2999 alike]\n".encode()
        os.killpg(process.pid, signal.SIGKILL)


def test_a_pause_splits_neither_a_number_nor_a_hunk():
    first = "seq -f 'row %g' 3000; printf -- '@@ -1,0 +1,900 @@\\n+price 12'"
    with subprocess.Popen(
        [*KIT, "shell", "-c", f"{first}; read go; echo 34.5; seq -f '+new %g' 899"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        shown = b""
        while b"+price 12" not in shown:
            shown += process.stdout.read1()
        shown += process.communicate(b"\n")[0]
    assert b"\n+price 1234.5\n" in shown and shown.count(b"\n+new ") == 899


def test_a_rewritten_line_runs_where_kit_is_not_on_the_path(tmp_path):
    line = f"PATH={shlex.quote(str(tmp_path / 'bin'))}; {rewrite('mypy a')['command']}"
    assert subprocess.run(["bash", "-c", line], capture_output=True).stdout.startswith(b"[a]")


def test_a_background_job_neither_blocks_nor_loses_its_output(tmp_path):
    os.mkfifo(tmp_path / "go")
    with started("(cat go) & echo first") as process:
        assert process.wait(10) == 0
        (tmp_path / "go").write_text("later\n")
        assert process.stdout.read() == b"first\nlater\n"


def test_an_unwritable_store_never_breaks_the_command(home):
    home.write_text("a file")
    assert kit("shell", "-c", "seq 3000").stdout.count(b"\n") == 3000
    assert json.loads(kit("rewrite", "--json", "git status").stdout)["outcome"] == "Rewritten"


def test_the_quick_path_loads_no_parser():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", *KIT[1:], "shell", "-c", "seq 999"], capture_output=True
    )
    assert b"kit.compact.engine" in ran.stderr
    assert not [name for name in (b"cyclopts", b"asyncio", b"pydantic", b"numpy") if name in ran.stderr]


def test_the_verbs_give_the_same_answers(command):
    ran = command("shell", "-c", "echo hi; exit 3", "--json")
    assert (ran.status, ran.json["text"]) == (3, "hi\n")
    assert command("rewrite", "--json", "git diff").json == json.loads(
        kit("rewrite", "--json", "git diff").stdout
    )


@pytest.mark.parametrize(
    ("line", "outcome", "rewritten"),
    [
        ("git status", "Rewritten", "kit shell git status"),
        ("cd /repo && npm run ci 2>&1", "GenericWrapper", "cd /repo && kit shell -c 'npm run ci' 2>&1"),
        ("ruff check && mypy $DIR", "Rewritten", "kit shell ruff check && kit shell mypy $DIR"),
        ("A=1 python -m pytest", "Rewritten", "kit shell -c 'A=1 python -m pytest'"),
    ],
)
def test_outcomes(line, outcome, rewritten):
    rewritten = rewritten.replace("kit", FULL_NAME)
    assert rewrite(line) == {"input": line, "outcome": outcome, "command": rewritten}
    assert rewrite(rewritten)["outcome"] == "Passthrough"


@pytest.mark.parametrize(
    "line",
    [
        *("", "cd x", "git log | wc -l", "git diff > a.patch", "git diff 1>a", "x=$(git status)", "ls `pwd`"),
        *("make &", "ls\nls", "python a.py <<EOF", "export A=1; make", ". env/bin/activate && pytest"),
        *(
            "alias ls=x; ls",
            "ls() { :; }; ls",
            "exec >log; make",
            "A='b ls'",
            "A=/bin/ls",
            "ls 'open",
            "ls ${A:=1}",
        ),
        *("vim a", "python", "pytest --pdb", "npm run dev", "docker logs -f a", "git commit", "git push"),
        *("rm -r a", "ls && rm a", "find . -delete", "ls # a", "cat main.py", "sudo make"),
    ],
)
def test_what_is_left_alone(line):
    assert rewrite(line) == {"input": line, "outcome": "Passthrough", "command": line}


def test_rewriting_never_changes_what_a_line_does(tmp_path):
    random = Random(3)
    words = [
        "a",
        "'$L'",
        '"$L"',
        "$L",
        "${L}x",
        r"\$L",
        "'a  b'",
        r'"q\"q"',
        '"it\'s"',
        "''",
        "*.txt",
        "~",
        "{1,2}",
    ]
    words += ["-c", "--json", "--help", "'|'", '";"', r"a\ b", "$?", "é", "2", "$1", "--max-tokens 99", "--"]
    rare = ["| wc -c", "> out", "2>> out", "< x.txt", "$(echo s)", "`echo s`", "# c", ">&2", "$'a\\tb'"]

    def simple():
        if random.random() < 0.2:
            return random.choice(["cd sub", "echo $L", "false", "export V=2", "L=new", "cd nowhere"])
        parts = [
            random.choice(["make", "mypy", "V='1 2' make", "V=$L mypy"]),
            *random.sample(words, random.randrange(4)),
        ]
        return " ".join([*parts, random.choice([*[""] * 20, *["2>&1", "2>/dev/null"] * 4, *rare])])

    def effects(line):
        setup = "rm -f out sub/out; L='un  exported'; set -- one; unset LC_CTYPE LC_ALL LANG"
        report = 'echo "$? $PWD $L $V"; cat out 2>&1'
        ran = subprocess.run(["bash", "-c", f"{setup}; {line}\n{report}"], capture_output=True)
        return ran.stdout, ran.stderr

    (tmp_path / "sub").mkdir()
    (tmp_path / "x.txt").write_text("x")
    lines = [
        random.choice([" && ", "; ", " || "]).join(simple() for _ in range(random.randint(1, 2)))
        for _ in range(90)
    ]
    changed = {line: new for line in lines if (new := rewrite(line)["command"]) != line}
    assert len(changed) > 20
    for line, new in changed.items():
        assert effects(new) == effects(line), line


@pytest.mark.parametrize(("tool", "key"), [("Bash", "command"), ("exec_command", "cmd")])
def test_asked_to_the_hook_rewrites_and_decides_nothing(tool, key):
    event = {"tool_name": tool, "tool_input": {key: "cd 'a b' && git diff 2>&1", "timeout": 5}}
    assert json.loads(kit("hook", "--rewrite", input=json.dumps(event).encode()).stdout) == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "updatedInput": {key: f"cd 'a b' && {FULL_NAME} shell git diff 2>&1", "timeout": 5},
        }
    }


def test_the_hook_fails_open():
    ran = kit("hook", input=b"\xff{")
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
    for event in (
        [],
        {"tool_name": "Read", "tool_input": {"command": "ls"}},
        {"tool_name": "Bash", "tool_input": {"command": ["ls"]}},
        {"tool_name": "Bash", "tool_input": {"command": "ls", "run_in_background": True}},
        {"tool_name": "Bash", "tool_input": {"command": "ls"}, "hook_event_name": "PostToolUse"},
    ):
        assert answer(json.dumps(event), rewrite=True) is None


def test_a_named_binary_does_the_rewriting(tmp_path, monkeypatch):
    reply = """printf '{"outcome": "Rewritten", "command": "hypa %s"}' "$2"; exit 1"""
    monkeypatch.setenv("HYPA_BIN", binary := script(tmp_path / "their hypa", reply))
    name = shlex.quote(binary)
    assert rewrite("cd x && anything 2>&1")["command"] == f"cd x && {name} anything 2>&1"
    for line in ("git log | wc -l", "grep '$FOO' a", "vim a", "export A=1", "A=1"):
        assert rewrite(line)["outcome"] == "Passthrough"


@pytest.mark.parametrize(
    "body", [None, "echo nonsense", "mkfifo never; read line <never", """echo '{"outcome": "Deny"}'"""]
)
def test_a_broken_binary_leaves_the_command_as_it_is(tmp_path, monkeypatch, command, body):
    monkeypatch.setenv("HYPA_BIN", script(tmp_path / "hypa", body) if body else "missing")
    monkeypatch.setenv("HYPA_LETTA_REWRITE_TIMEOUT_MS", "100")
    result = rewrite("ls")
    assert (result["outcome"], result["command"]) == ("Error", "ls") and "HYPA_" in result["error"]
    assert body or "pip install hypa" in command("hypa").out


def test_diagnostics_count_the_session_and_hold_no_secret(command, home, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "s3cret-value")
    secrets = "s3cret-value -H 'Authorization: Bearer s3cret1' "
    secrets += "https://me:s3cret2@a.example/?sig=s3cret3 API_KEY=s3cret4"
    for tool, line in [("Read", ""), ("Bash", "ls"), ("Bash", f"cp {secrets}")]:
        answer(json.dumps({"tool_name": tool, "tool_input": {"command": line}}), rewrite=True)
    kit("shell", "seq", "9000")
    report = command("hypa", "--json").json
    assert [report[name] for name in ("rewrites", "passthroughs", "errors", "tool_calls")] == [1, 1, 0, 1]
    assert report["tokens_saved"] > 10_000 and report["observed_tools"] == ["Bash", "Read"]
    assert report["last_rewrite"]["input"] == "cp …"
    assert b"s3cret" not in next(home.rglob("ledger.jsonl")).read_bytes()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_with_json_a_signal_ends_the_command_and_keeps_its_output(tmp_path, number):
    os.mkfifo(tmp_path / "ready")
    words = [*KIT, "shell", "--json", "-c", "echo begun; echo $$ >ready; exec cat"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        child = int((tmp_path / "ready").read_text())
        process.send_signal(number)
        reply = json.loads(process.stdout.read())
        assert (reply["text"], reply["status"], process.wait()) == ("begun\n", -number, 128 + number)
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps the first environment")
@pytest.mark.parametrize(
    ("given", "options"),
    [
        ({"LC_CTYPE": "C", "LANG": "C.UTF-8"}, []),
        ({"LC_CTYPE": "POSIX"}, []),
        ({"LC_CTYPE": "C.UTF-8"}, []),
        ({"PYTHONUTF8": "1"}, []),
        ({}, ["--json"]),
    ],
)
def test_the_command_gets_the_users_locale(given, options):
    others = {name: value for name, value in os.environ.items() if not name.startswith(("LC_", "LANG"))}
    ran = kit("shell", *options, "-c", "echo [$LC_CTYPE]", env=others | given)
    assert f"[{given.get('LC_CTYPE', '')}]" in ran.stdout.decode()


def test_the_users_modules_replace_none_of_pythons_and_reach_the_command(tmp_path, monkeypatch):
    (library := tmp_path / "library").mkdir()
    for module in (library / "select.py", library / "json.py", tmp_path / "signal.py"):
        module.write_text("raise SystemExit('the wrong module')")
    monkeypatch.setenv("PYTHONPATH", str(library))
    assert kit("shell", "-c", "echo $PYTHONPATH").stdout.decode() == f"{library}\n"
    assert search("wrong m.dule", "project", "regex", 5, root=tmp_path, home=None)["matches"]
