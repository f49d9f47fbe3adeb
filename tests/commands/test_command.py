import subprocess
import sys

import pytest

from kit.commands import verb_names
from tests.documents.samples import make_pdf


def test_the_verbs_print_the_documented_json(command, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"one wafer\r\n")
    first = command("add", "x", "a.txt", "--json").json["version"]
    (tmp_path / "a.txt").write_bytes(b"two wafers")
    refused = command("add", "x", "a.txt")
    assert (refused.status, refused.out) == (1, "")
    assert "--replace" in refused.err
    second = command("add", "x", "a.txt", "--replace", "--json").json["version"]

    listed = command("ls", "X", "--json").json
    assert (listed["version"], listed["files"][0]["size"]) == (second, 10)
    assert [row["version"] for row in command("ls", "X", "--history", "--json").json["snapshots"]] == [
        first,
        second,
    ]
    found = command("search", "X", "wafer", "--version", first, "--json").json
    assert (found["version"], found["truncated"]) == (first, False)
    assert {"path": "a.txt", "start": 4, "end": 9, "page": None}.items() <= found["matches"][0].items()
    assert command("changes", "X", "--json").json["changes"] == [{"path": "a.txt", "change": "modified"}]
    assert command("read", "X", "a.txt", "--version", first, "--raw").out == "one wafer\r\n"
    assert command("call", "raw_list", '{"ticker": "X"}').json["revision"] == second


def test_adding_says_when_the_lock_file_keeps_an_older_version(command, tmp_path):
    (tmp_path / "a.txt").write_text("one wafer")
    first = command("add", "x", "a.txt", "--json").json["version"]
    command("pin", "X")
    assert command("add", "x", "a.txt", "--path", "again", "--json").json["pinned"] == first


def test_common_options_may_come_before_the_verb(command):
    assert command("--server", "demo", "--json", "wiki", "read", "ACME").json["ticker"] == "ACME"
    assert "lss" in command("--json", "lss").err


def test_the_demo_runs_and_leaves_the_store_alone(command, home):
    ran = command("demo")
    assert ran.status == 0
    assert "«single supplier»" in ran.out
    assert not home.exists()


@pytest.mark.parametrize("verb", verb_names())
def test_every_verb_has_help_with_an_example(command, verb):
    assert "Example" in command(verb, "--help").out


@pytest.mark.parametrize(
    "code",
    [
        "from kit.cli import run_verb; run_verb(['--help'])",
        "import IPython; IPython.InteractiveShell.instance().run_line_magic('load_ext', 'kit')",
    ],
)
def test_starting_up_loads_nothing_heavy(code):
    heavy = {"pandas", "mcp", "numpy", "sqlalchemy", "httpx"}
    check = f"; import sys; sys.exit(str({heavy} & set(sys.modules) or ''))"
    assert (
        subprocess.run([sys.executable, "-c", code + check], capture_output=True, text=True).stderr.strip()
        == ""
    )


def test_adding_a_pdf_loads_neither_the_sdk_nor_its_reader(tmp_path):
    (tmp_path / "a.pdf").write_bytes(make_pdf(["Tariffs rose."]))
    code = "import sys, kit.cli; kit.cli.run_verb(sys.argv[1:]); print({'mcp', 'numpy'} & set(sys.modules))"
    ran = subprocess.run([sys.executable, "-c", code, "add", "X", tmp_path / "a.pdf"], capture_output=True)
    assert ran.stdout.split()[-3:] == [b"a.pdf", b"added", b"set()"]
