import random
import sys

import pytest

from kit.commands._words import split_words
from kit.errors import InputError
from kit.notebook.arguments import expand
from tests.kernel import wait_until


def test_one_client_serves_magics_and_top_level_await(kernel):
    kernel.run("%kit connect demo")
    kernel.run("hits = %kit search ACME single supplier --form 10-K --year 2025")
    kernel.run("snapshot = await kit.current().evidence.snapshot('ACME')")
    assert kernel.run("len(hits), hits.version == snapshot.version").text == "(4, True)"
    assert kernel.run("len(await snapshot.search('single supplier', form='10-K'))").text == "8"


def test_a_cell_is_literal_text(kernel, tmp_path):
    text = 'NVIDIA\'s {x} "$130,497" --json fell -12%?'
    (tmp_path / "a.txt").write_text(text)
    kernel.run("x = 1\n%kit add ONE a.txt\n%kit add TWO a.txt")
    assert kernel.run(f"%%evidence ONE,two --out hits\n{text}\n").text.startswith("2 matches")
    assert kernel.run("[hit.ticker for hit in hits]").text == "['ONE', 'TWO']"
    for words in ["NVIDIA's", '"$130,497"', "$130,497", "-12%", '"{x}"', "fell -12%?"]:
        assert kernel.run(f"%kit search ONE {words}").text.startswith("1 match"), words


def test_mcp_magic_calls_any_tool(kernel):
    kernel.run('%%mcp evidence_snapshot --server demo --out reply\n{"ticker": "ACME", "limit": 2}')
    assert kernel.run("len(reply['files'])").text == "2"
    assert '"available": true' in kernel.run('%kit call raw_list {"ticker": "ACME"} --server demo').text


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("%kit search NOPE x", "NotFoundError: There is no evidence for NOPE"),
        ("%kit serch ACME x", 'Did you mean "search"'),
        ("%kit search ACME x --frm 10-K", "Unknown option: --frm"),
        ("%%mcp raw_list\n{'ticker': 1}", "not JSON"),
        ("%kit tasks research Who makes it?", "Too many words: makes it?. Put text in quotes"),
        ("%kit serve", "terminal"),
        ("await kit.connect(['no-such-program'])", "no-such-program"),
    ],
)
def test_a_failure_fails_the_cell_with_a_short_message(kernel, cell, message):
    shown = kernel.fail(cell)
    assert message in shown
    assert "Traceback" not in shown


SLOW_SERVER = """
import anyio
from mcp.server import MCPServer
server = MCPServer("slow")
@server.tool()
async def nap(seconds: float) -> str:
    open("napping", "w").close()
    await anyio.sleep(seconds)
    return "awake"
server.run()
"""


def test_an_interrupt_cancels_the_call_and_leaves_the_client_usable(kernel, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_SERVER)
    kernel.run(f"%kit connect \"'{sys.executable}' slow.py\"")
    for cell in ('%kit call nap {"seconds": 600}', "await kit.current().call('nap', {'seconds': 600})"):
        (tmp_path / "napping").unlink(missing_ok=True)
        request = kernel.start(cell)
        wait_until((tmp_path / "napping").exists)
        kernel.manager.interrupt_kernel()
        assert kernel.finish(request).error["ename"] in ("KeyboardInterrupt", "CancelledError")
        assert kernel.run('%kit call nap {"seconds": 0}').text == "'awake'"


def test_variables_fill_in_outside_quotes_and_stay_one_word():
    variables = {"name": "two words", "items": [1j]}
    line = r'{name} $name "{name}" $5 $NVDA a/{items[0].imag}.htm C:\new\x.htm --form="10 K" {"a": "b c"}'
    assert expand(line, variables) == [
        *("two words", "two words", "{name}", "$5", "$NVDA", "a/1.0.htm"),
        *(r"C:\new\x.htm", "--form=10 K", '{"a": "b c"}'),
    ]
    with pytest.raises(InputError, match="not defined"):
        expand("{missing}", variables)
    with pytest.raises(InputError, match="not closed"):
        expand('ACME "single supplier', variables)


def test_any_quoted_words_come_back_as_typed():
    chance = random.Random(0)
    for _ in range(500):
        words = ["".join(chance.choices("ab '\\${}-%?é", k=chance.randint(0, 8))) for _ in range(4)]
        assert [word.text for word in split_words(" ".join(f'"{word}"' for word in words))] == words
