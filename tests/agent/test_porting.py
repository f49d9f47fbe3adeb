"""Slips in declaring a tool either work, or say what to change."""

import inspect
import pydoc
import typing

import pytest

import kit
from kit.agent import ScriptedModel, call, define_connection, run, tool
from kit.agent.foreground import find_agent
from tests.agent.model_server import Raw
from tests.agent.test_authoring import using

pytestmark = pytest.mark.anyio
LIMIT = {"type": "object", "properties": {"limit": {"type": "integer"}}}


async def calling(execute):
    model = ScriptedModel(call("ported", limit=2), "done")
    return await run(using(tool(id="ported", input=LIMIT, execute=execute)), "go", model=model)


@pytest.mark.parametrize("name", kit.agent.__all__)
def test_help_and_type_hints_work_on_every_public_name(name):
    public = getattr(kit.agent, name)
    assert inspect.getdoc(public).splitlines()[0] in pydoc.render_doc(public, renderer=pydoc.plaintext)
    members = vars(public).items() if inspect.isclass(public) else ()
    methods = [getattr(m, "fget", m) for key, m in members if key == "__init__" or not key.startswith("_")]
    for each in filter(callable, [public, *methods]):
        assert not any(isinstance(hint, str) for hint in typing.get_type_hints(each).values())


@pytest.mark.parametrize(
    ("declare", "said"),
    [
        (lambda: tool(id="a", input=LIMIT, execute=lambda args, ctx: 1), "named context"),
        (lambda: tool(id="a", input=LIMIT, execute=lambda count=5: 1), r"takes \(count\).*\(limit\)"),
        (lambda: tool(id="a", input=LIMIT["properties"], execute=lambda limit=5: 1), '"properties"'),
        (lambda: tool(id="a", input=int, execute=lambda: 1), "as a dict"),
        (lambda: tool(id="a", execute=lambda limit, /: 1), "by name"),
    ],
)
def test_a_wrong_declaration_says_what_to_change(declare, said):
    with pytest.raises(kit.KitError, match=said):
        declare()


@pytest.mark.parametrize("execute", [lambda args: args, lambda args=None: args, lambda args, context: args])
async def test_a_function_may_take_one_dict(execute):
    assert (await calling(execute)).calls[0].result == '{"limit": 2}'


async def test_slips_with_a_response_reach_the_author(server):
    api = define_connection(id="api", origin=server.origin)
    server.will(Raw(b'{"a": 1}'), Raw(b'{"a": 1}'))

    async def awaits_json(limit):
        return await (await api.fetch("/")).json()

    assert "`response.json()` does not" in str(await calling(awaits_json))
    assert (await calling(lambda limit: api.fetch("/"))).calls[0].result == 'HTTP 200\n{"a": 1}'
    assert "json, content" in (await calling(lambda limit: api.fetch("/", body="x"))).calls[0].result


def test_a_file_may_name_its_agent_as_the_examples_do(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text("def Agent():\n    return 'Help.'\n")
    assert find_agent(str(tmp_path / "mine.py"))() == "Help."
