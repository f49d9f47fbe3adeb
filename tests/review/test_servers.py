"""Skills and reviews over HTTP: on our server, and on one that is not ours."""

import httpx2
import pytest

import kit
from kit.errors import NotAllowedError
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.client.transport.serving import serving
from tests.plain_server import PlainServer
from tests.review.conftest import EVIDENCE

pytestmark = pytest.mark.anyio


async def test_a_server_pays_only_with_its_own_permission(provider, home):
    workspace = Workspace(Store(home))
    with serving(workspace, token=None) as server:
        async with kit.connect(server.url, allow_paid=True) as client:
            refused = await client.evaluate("jev-thesis", "A pitch.", evidence=EVIDENCE)
            assert (refused.status, provider.requests) == ("not_allowed", [])
            workspace.allow_paid = True
            assert await client.evaluate("jev-thesis", "A pitch.", evidence=EVIDENCE)
            assert (await client.jev_usage()).total_calls == len(provider.requests) == 1
            companion = await client.skills.read("evidence-kit")
        served = httpx2.get(f"{server.base}/skills/evidence-kit/SKILL.md", trust_env=False)
        assert served.text.splitlines() == companion.text.splitlines()
    workspace.close()


class Other(PlainServer):
    says = None

    def tool_skills_list(self):
        return self.says

    def tool_skill_read(self, skill, path="SKILL.md"):
        return {"content": f"Text of {path}"}

    def tool_jev_evaluate(self, kind, artifact, evidence=None, metadata=None):
        return self.says


@pytest.fixture(scope="module")
def other():
    with Other() as server:
        yield server


@pytest.fixture
async def remote(other, monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", other.token)
    async with kit.connect(other.url, token_env="OTHER_TOKEN", allow_paid=True) as client:
        yield client


@pytest.fixture
def project(tmp_path):
    (tmp_path / "outside/project").mkdir(parents=True)
    return tmp_path / "outside/project"


async def test_a_name_from_a_server_never_leaves_the_skills_folder(other, remote, project):
    paths = ["../a.md", "../../../../a.md", str(project.parent / "a.md"), r"..\a.md", ".hidden", "skill.md"]
    for name, path in [*(("cpe", path) for path in paths), ("..", "a.md"), ("a/b", "a.md"), ("", "a.md")]:
        other.says = {"skills": [{"name": name, "files": [path]}]}
        with pytest.raises(NotAllowedError, match="Nothing was installed"):
            await remote.skills.install(name, project=project)
    assert list(project.parent.rglob("*")) == [project]


@pytest.mark.parametrize(
    "skills",
    [
        [{"skill": "cpe", "files": ["references/a.md"]}],
        {"cpe": ["SKILL.md", "references/a.md"]},
        {"cpe": {"files": ["references/a.md"]}},
    ],
)
async def test_another_servers_skills_install(other, remote, project, skills):
    other.says = {"skills": skills}
    await remote.skills.install("cpe", project=project)
    assert (project / ".claude/skills/cpe/references/a.md").read_text() == "Text of references/a.md"


async def test_another_servers_review_passes_only_when_it_says_so(other, remote):
    for other.says, status, shown in [
        ({"pass": True, "stars": 5, "usage": "12 tokens"}, "passed", "passed"),
        ({"passed": "no"}, "unknown_reply", '"no"'),
        ({"findings": ["Thin on margins."]}, "unknown_reply", "Thin on margins."),
        ({"available": False, "reason": "Jev is down."}, "unavailable", "Jev is down."),
        ({"passed": True, "status": "unavailable"}, "unavailable", "not passed"),
    ]:
        result = await remote.evaluate("jev-claims", "A memo.", evidence=EVIDENCE)
        assert (result.passed, result.status, result.stars) == (status == "passed", status, None)
        assert shown in str(result)
