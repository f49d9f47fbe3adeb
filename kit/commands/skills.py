from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result

skills = App(help="List, read and install skills for agents.\n\nExample: `kit skills list`")


@skills.default
@skills.command(name="list")
async def list_(*, session: VerbSession = DEFAULTS) -> Result:
    """List the bundled skills and your own.

    Example: `kit skills list`
    """
    return await (await session.client()).skills.list()


@skills.command
async def read(skill: str, path: str | None = None, /, *, session: VerbSession = DEFAULTS) -> Result:
    """Show one of a skill's files.

    Example: `kit skills read equity-research references/lenses.md`

    Args:
        skill: A name from `kit skills list`.
        path: The file. By default SKILL.md.
    """
    return await (await session.client()).skills.read(skill, path)


@skills.command
async def install(
    skill: str = "evidence-kit",
    /,
    *,
    agent: Annotated[Literal["codex", "claude"] | None, Parameter(name=["--for", "--agent"])] = None,
    project: Path = Path(),
    session: VerbSession = DEFAULTS,
) -> Result:
    """Copy a skill to .agents/skills for Codex and .claude/skills for Claude Code. It never overwrites.

    Example: `kit skills install equity-research --for claude`

    Args:
        skill: A name from `kit skills list`.
        agent: Only this agent.
        project: The project's folder. Your home folder serves every project.
    """
    return await (await session.client()).skills.install(skill, agent=agent, project=project)
