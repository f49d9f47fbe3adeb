import pytest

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
