import json
import random

import pytest

from kit.errors import InputError
from kit.tasks import statefile

STATE = {
    "tasks": [
        {
            "id": "task_000000000001",
            "description": "Reconcile the café segment",
            "from_agent": "opencode",
            "to_agent": "hermes",
            "status": "completed",
            "result": "It adds up.",
            "task_type": "handoff",
            "priority": "high",
        },
        {
            "id": "t2",
            "description": "Why?",
            "to_agent": "hermes",
            "status": "In Progress",
            "task_type": "research",
        },
        {"id": "t3", "description": "Both", "to_agent": "all", "status": "pending", "task_type": "parallel"},
    ],
    "agents": {"hermes": {"name": "hermes", "last_seen": "2026-01-05T10:00:00", "status": "busy"}},
}


def test_a_task_from_handoff_to_clear(command, tmp_path, database_url):
    task_id = command("tasks", "handoff", "-12% is text", "--to", "hermes", "--json").json["task_id"]
    assert command("tasks", "claim", "other", "--json").json == {"task": None}
    assert command("tasks", "claim", "hermes", "--json").json["task"]["description"] == "-12% is text"
    assert command("tasks", "ping", "hermes", "--json").json["renewed"] == [task_id]
    assert "hermes  busy    -12% is text" in command("tasks").out
    timed_out = command("tasks", "wait", task_id, "--timeout", "0")
    assert timed_out.status == 1 and "in progress, with hermes" in timed_out.err
    (tmp_path / "answer.md").write_text("No données", encoding="utf-8-sig")
    sent = command(
        "tasks", "submit", task_id, "--file", "answer.md", "--agent", "hermes", "--status", "failed"
    )
    assert sent.status == 0
    failed = command("tasks", "wait", task_id)
    assert failed.status == 1 and "\nNo données" in failed.out
    assert command("tasks", "resolve", task_id, "Done by hand").status == 0
    assert (
        command("tasks", "list", "--status", "completed", "--json").json["tasks"][0]["result"]
        == "Done by hand"
    )
    assert command("tasks", "clear").out == "Removed 1 finished task.\n"
    assert "no task" in command("tasks", "show", task_id).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_import_keeps_every_field_and_leaves_the_file(command, tmp_path, monkeypatch, database_url, encoding):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    path = tmp_path / ".heocode" / "state.json"
    path.parent.mkdir()
    path.write_bytes(saved := json.dumps(STATE, ensure_ascii=False).encode(encoding))
    assert command("tasks", "import", "--json").json == {"imported": 3, "skipped": 0}
    assert command("tasks", "submit", "t2", "Because", "--agent", "hermes").status == 0
    assert command("tasks", "import", path, "--json").json == {"imported": 0, "skipped": 3}
    assert path.read_bytes() == saved and list(path.parent.iterdir()) == [path]
    state = command("tasks", "export").json
    assert state["tasks"][0].items() >= STATE["tasks"][0].items()
    assert state["tasks"][1]["result"] == "Because"
    assert command("tasks", "claim", "hermes", "--json").json["task"]["id"] == "t3"


def test_an_export_imports_into_another_board(command, tmp_path, monkeypatch):
    task_id = command("tasks", "parallel", "Estimate", "--to", "a", "--to", "b", "--json").json["id"]
    command("tasks", "submit", task_id, "1", "--agent", "a")
    (tmp_path / "state.json").write_text(command("tasks", "export").out, encoding="utf-8")
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "other"))
    command("tasks", "import", "state.json")
    task = command("tasks", "submit", task_id, "2", "--agent", "b", "--json").json
    assert (task["status"], [answer["result"] for answer in task["results"]]) == ("completed", ["1", "2"])
    assert [event["event"] for event in task["history"]] == ["created", "completed", "imported", "completed"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"tasks": [', "not JSON"),
        ('{"agents": {}}', "tasks: Field required"),
        (
            json.dumps({"tasks": [*STATE["tasks"], {"id": "t4", "description": "x", "status": "odd"}]}),
            "t4 has the",
        ),
        (json.dumps({"tasks": [*STATE["tasks"], {"id": "t3", "description": "x"}]}), "Two different tasks"),
    ],
    ids=["cut", "no tasks", "status", "repeated id"],
)
def test_a_bad_file_imports_nothing(command, tmp_path, content, message):
    (tmp_path / "state.json").write_text(content)
    ran = command("tasks", "import", "state.json")
    assert ran.status == 1 and message in ran.err
    assert command("tasks", "export").json["tasks"] == []


def test_an_import_reads_each_kind_of_time_or_says_so(command, tmp_path):
    times = ["2026-01-05 10:00:00+00:00", 1767607200.0, 1767607200000, "Mon Jan  5 10:00:00 2026", "01/05/26"]
    agents = {f"a{number}": {"last_seen": time} for number, time in enumerate(times)}
    (tmp_path / "state.json").write_text(json.dumps({"tasks": [], "agents": agents}))
    assert "last_seen of a4 ('01/05/26')" in command("tasks", "import", "state.json").out
    seen = [agent["last_seen"] for agent in command("tasks", "export").json["agents"].values()]
    assert seen == [*["2026-01-05T10:00:00.000+00:00"] * 4, None]


def test_a_parallel_task_keeps_its_roster_through_an_export(command, tmp_path, monkeypatch):
    command("tasks", "parallel", "Estimate", "--to", "bull", "--to", "bear")
    (tmp_path / "state.json").write_text(command("tasks", "export").out)
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "other"))
    assert command("tasks", "import", "state.json", "--json").json["imported"] == 1
    assert command("tasks", "claim", "stranger", "--json").json["task"] is None
    assert command("tasks", "claim", "bear", "--json").json["task"]


def test_any_state_is_read_or_refused_clearly(tmp_path):
    dice = random.Random(6)
    values = [
        None,
        "",
        "a\nb",
        "\ud800",
        7,
        -1.5,
        True,
        [],
        [1],
        {},
        {"a": 1},
        {"a": {"result": 2}},
        [{"agent": ""}],
    ]
    fields = [*statefile.TaskFields.model_fields, "unknown"]
    read = 0
    for _ in range(400):
        state = json.loads(json.dumps(STATE))
        dice.choice(state["tasks"])[dice.choice(fields)] = dice.choice(values)
        if dice.random() < 0.2:
            state["agents"]["hermes"][dice.choice(["name", "last_seen"])] = dice.choice(values)
        (tmp_path / "state.json").write_text(json.dumps(state))
        try:
            parsed = statefile.read(tmp_path / "state.json")
        except InputError:
            continue
        [batch] = statefile.batches(parsed, 10**6)
        assert len([record.model_dump_json() for record in statefile.records(statefile.parse(batch))]) == 3
        read += 1
    assert 50 < read < 400


def test_the_magics_send_literal_text_and_a_wait_can_be_interrupted(kernel):
    kernel.run("%kit connect demo")
    kernel.run("%%handoff --to hermes --out first\n--Keep {braces} and $5")
    kernel.run("%%research --evidence acme --out question\nWho makes its wafers?")
    assert "from kit to bull, bear" in kernel.run("%%parallel --to bull --to bear\nEstimate").html
    assert (
        kernel.run("print(first.description, *question.evidence)").stdout == "--Keep {braces} and $5 ACME\n"
    )
    assert "not finished after 0.1 s" in kernel.fail("%kit tasks wait {question.id} --timeout 0.1")

    request = kernel.start("print('waiting', flush=True)\nawait kit.current().tasks.wait(question)")
    assert kernel.finish(request, on_stdout=lambda _: kernel.manager.interrupt_kernel()).error
    assert "3 pending" in kernel.run("%kit tasks").html
