import re

import pytest

from kit.errors import ConflictError, InputError, NotFoundError

pytestmark = pytest.mark.anyio


async def test_a_users_skills_are_read_only_within_their_folders(client, home):
    for name, text in {"mine": "---\r\ndescription:\xa0Use when: é\r\n---\r\n", "broken": "# Bare"}.items():
        (home / "skills" / name).mkdir(parents=True)
        (home / "skills" / name / "SKILL.md").write_bytes(text.encode("utf-16"))
    (home / "skills/mine/.env").write_text("private")
    (home / "skills/mine/link.md").symlink_to(home / "skills/broken/SKILL.md")
    (home / "skills/mine/linked").symlink_to(home / "skills/broken")
    skills = await client.skills.list()
    assert {skill.name: skill.description for skill in skills}["mine"] == "Use when: é"
    assert [fault.path for fault in skills.skipped] == ["broken"]
    outside = ("link.md", "linked/SKILL.md", "../broken/SKILL.md", str(home / "skills/broken/SKILL.md"))
    for path in (".env", *outside):
        with pytest.raises((InputError, NotFoundError)):
            await client.skills.read("mine", path)


async def test_installing_never_overwrites(client, tmp_path):
    await client.skills.install("equity-research", agent="claude")
    edited = tmp_path / ".claude/skills/equity-research/references/lenses.md"
    assert edited.read_bytes() == (await client.skills.read("equity-research", "references/lenses.md")).data
    edited.write_text("Mine")
    with pytest.raises(ConflictError, match=r"lenses\.md"):
        await client.skills.install("equity-research")
    assert edited.read_text() == "Mine"
    assert not (tmp_path / ".agents").exists()


def test_the_command(command):
    assert "jev-rating" in command("skills", "list").out
    assert "# Lenses" in command("skills", "read", "equity-research", "references/lenses.md").out
    assert command("skills", "install", "--for", "codex").status == 0


async def test_every_tool_and_parameter_that_a_bundled_skill_names_exists(client):
    tools = await client.tools()
    named = set()
    for skill in await client.skills.list():
        for path in skill.files:
            text = (await client.skills.read(skill.name, path)).text
            for tool, parameters in re.findall(r"`(\w+)\(([^`]*)\)`", text):
                schema = tools[tool].input_schema
                given = set(re.findall(r"\w+", parameters))
                assert set(schema.get("required", ())) <= given <= set(schema["properties"]), (path, tool)
                named.add(tool)
    assert {"kit_read", "kit_verify", "jev_evaluate"} <= named


async def test_files_other_than_markdown_are_installed_byte_for_byte(client, home, tmp_path):
    files = {
        "SKILL.md": b"---\ndescription: Mine.\n---\n",
        "logo.png": bytes(range(256)),
        "guide.pdf": b"%PDF-1.4\r%\xe2\xe3\xcf\xd3\r\n",
        "peers.csv": "name\r\nNestlé\r\n".encode("utf-8-sig"),
        "empty.txt": b"",
    }
    (home / "skills/mine").mkdir(parents=True)
    for name, data in files.items():
        (home / "skills/mine" / name).write_bytes(data)
    await client.skills.install("mine", agent="codex")
    assert {path.name: path.read_bytes() for path in (tmp_path / ".agents/skills/mine").iterdir()} == files
    assert "binary file of 256 bytes" in str(await client.skills.read("mine", "logo.png"))
