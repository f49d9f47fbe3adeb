import pytest

import kit

HYPERDD = """
get_coverage ticker
gather ticker source? force?
status
raw_list ticker revision? prefix?
raw_manifest ticker revision? prefix? expires_in?
evidence_snapshot ticker version? download? cursor? limit?
evidence_read ticker path version? max_bytes? start?
evidence_search ticker query version? max_results? context_chars? prefix? cursor? max_scan_bytes?
evidence_changes ticker from_version to_version? cursor? limit?
wiki_read ticker full?
wiki_neighbors ticker min_confidence?
wiki_search query
skills_list
skill_read skill path?
jev_evaluate kind artifact evidence? metadata?
"""


@pytest.mark.anyio
async def test_the_fifteen_hyperdd_tools_have_exactly_its_parameters(client):
    tools = await client.tools()
    for name, *parameters in map(str.split, HYPERDD.strip().splitlines()):
        schema = tools[name].input_schema
        required = schema.get("required", [])
        assert [p if p in required else f"{p}?" for p in schema["properties"]] == parameters, name
    assert all(tool.description for tool in tools.values())


@pytest.mark.anyio
async def test_every_tool_declares_all_its_effects(monkeypatch):
    monkeypatch.setenv("HYPA_LETTA_ENABLE_MCP_PROXY", "1")
    async with kit.connect() as client:
        hints = {name: tool.annotations for name, tool in (await client.tools()).items()}

    def those(hint, value):
        assert all(isinstance(getattr(given, hint), bool) for given in hints.values())
        return {name for name, given in hints.items() if getattr(given, hint) is value}

    destructive = {"heocode_clear", "heocode_resolve", "wiki_write", "hypa_mcp_proxy"}
    outside = {"gather", "jev_evaluate", "hypa_mcp_proxy"}
    adds_each_time = {"heocode_handoff", "heocode_research", "heocode_parallel", "heocode_claim"}
    assert those("destructive_hint", True) == destructive
    assert those("open_world_hint", True) == outside
    assert those("idempotent_hint", False) == {*outside, *adds_each_time, "heocode_clear"}
    assert those("read_only_hint", False) >= destructive | outside | adds_each_time
