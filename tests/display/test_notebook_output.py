"""What a notebook is sent, and what it shows when a magic is stopped or waits."""

import re

import pytest

from kit.display.exported import for_export


@pytest.mark.parametrize(
    ("html", "exported"),
    [
        ("<style>.kit{a:b}</style><svg><text>x</text></svg>&lt;b&gt; &amp;", "&lt;b&gt; &amp;"),
        ("<pre>a\n b &lt;</pre>", "<div>a<div></div>\xa0b &lt;</div>"),
        ("<del>5</del> <ins>6</ins> <mark>7</mark>", "[-5-] {+<b>6</b>+} «<b>7</b>»"),
        ('<img src="data:," alt="A &lt;graph&gt;">', "<i>[Picture: A &lt;graph&gt;]</i>"),
        (
            "<details><summary>a</summary>b<br>c</details>",
            "<blockquote><div>a</div>b<div></div>c</blockquote>",
        ),
        (
            '<table><caption>USD</caption><thead><tr><th colspan="2">Year</th></tr></thead></table>',
            "<div><i>USD</i></div><table><tr><td><b>Year</b></td><td></td></tr></table>",
        ),
        ("<td><details><summary>12</summary><p>Source</p></details></td>", "<td><div>12</div></td>"),
    ],
)
def test_the_copy_for_an_export_uses_only_the_tags_that_it_keeps(html, exported):
    assert for_export(html) == exported


@pytest.mark.slow
def test_an_interrupted_wait_ends_in_one_line_and_keeps_its_task(kernel):
    kernel.run("%kit connect demo\nfrom kit.client.tasks.helpers import TaskClient\nwait = TaskClient.wait")
    # Once the wait has begun, the task exists.
    kernel.run("async def told(*a): print('waiting', flush=True); await wait(*a)\nTaskClient.wait = told")
    request = kernel.start("%%research --wait --out t\nAnyone?")
    error = kernel.finish(request, on_stdout=lambda _: kernel.manager.interrupt_kernel()).error
    task_id = kernel.run("TaskClient.wait = wait\nprint(t.id)").stdout.strip()
    (line,) = error["traceback"]
    assert re.match(rf"KeyboardInterrupt: Stopped\. {task_id} is still on the board", line)


def test_csv_shows_as_text(kernel):
    shown = kernel.run("%kit tables ACME --path data/shipments.csv --csv --server demo").text
    assert "b'" not in shown and len(shown.splitlines()) > 2


@pytest.mark.slow
def test_an_idle_worker_says_that_it_waits(command):
    ran = command("agent", "work", "--model", "scripted", "--name", "hermes", "--idle", "0")
    assert "hermes is waiting for tasks" in ran.err


@pytest.mark.anyio
async def test_a_statement_of_a_page_is_not_cut(client, tmp_path):
    (tmp_path / "lines.csv").write_text("line,value\n" + "".join(f"Line {n},{n}\n" for n in range(22)))
    await client.evidence.add("WOOL", tmp_path / "lines.csv")
    table = (await (await client.evidence.snapshot("WOOL")).tables())[0]
    assert "Line 21" in repr(table) and "Showing" not in repr(table)
