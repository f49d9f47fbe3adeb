"""`client.skills`."""

import asyncio
import base64
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from kit.client.review.results import Installed, PlacedFile, SkillFile, Skills
from kit.client.transport.caller import Caller
from kit.client.transport.loop import gather, helper
from kit.errors import ConflictError, InputError, NotAllowedError, NotFoundError, ServerError, nearest
from kit.store.names import check_path
from kit.store.storage import disk_errors
from kit.wire.review import MAIN_FILE, SkillList, SkillText

COMPANION = "evidence-kit"
AGENT_FOLDERS = {"codex": ".agents/skills", "claude": ".claude/skills"}


class SkillsClient:
    """The server's skills for agents."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    @helper("Listing skills")
    async def list(self) -> Skills:
        """The server's skills. Broken ones are named under `.skipped`."""
        return Skills(await self._caller.ask(SkillList, "skills_list"))

    @helper("Reading the skill")
    async def read(self, skill: str, path: str | None = None) -> SkillFile:
        """A skill's SKILL.md, or another of its files."""
        reply = await self._caller.ask(SkillText, "skill_read", skill=skill, path=path)
        path = path or MAIN_FILE
        if reply.base64:
            try:
                return SkillFile(skill, path, reply, base64.b64decode(reply.base64, validate=True))
            except ValueError:
                raise ServerError(f"The server garbled {skill}/{path}. Tell its operator.") from None
        if reply.text is None:
            raise ServerError(f"The server sent no content for {skill}/{path}. Tell its operator.")
        return SkillFile(skill, path, reply, reply.text.encode())

    @helper("Installing")
    async def install(
        self,
        skill: str = COMPANION,
        *,
        agent: str | None = None,
        project: str | os.PathLike[str] = ".",
    ) -> Installed:
        """Copy a skill to where a coding agent finds it. If any file there differs, nothing is written.

        Args:
            agent: "codex" or "claude". By default both.
            project: The project's folder. Your home folder serves every project.
        """
        if agent is not None and agent.lower() not in AGENT_FOLDERS:
            raise InputError(f"Skills cannot be installed for {agent!r}. Choose codex or claude.")
        skills = await self.list()
        chosen = next((found for found in skills if found.name.lower() == skill.lower()), None)
        if chosen is None:
            broken = [fault.reason for fault in skills.skipped if fault.path.lower() == skill.lower()]
            others = nearest(skill, (found.name for found in skills))
            raise NotFoundError(broken[0] if broken else f"There is no skill {skill!r}. {others}")
        paths = [*dict.fromkeys([MAIN_FILE, *chosen.files])]
        _check_names(chosen.name, paths)
        files = await gather(*(self.read(chosen.name, path) for path in paths), limit=8)
        if cut := [file.path for file in files if file.truncated]:
            raise ServerError(f"The server cut {cut[0]} short, so nothing was installed. Tell its operator.")
        folders = [AGENT_FOLDERS[agent.lower()]] if agent else AGENT_FOLDERS.values()
        wanted = {f"{folder}/{chosen.name}/{file.path}": file.data for folder in folders for file in files}
        return Installed(chosen.name, await asyncio.to_thread(_place, Path(project).expanduser(), wanted))


def _check_names(skill: str, paths: Sequence[str]) -> None:
    """A server chose these names, so each must be a plain, visible file with a place of its own."""
    from kit.client.download.folder import Names

    names = Names()
    for path in (f"{skill}/{path}" for path in paths):
        try:
            plain = "/" not in skill and names.claim(check_path(path)) == path
        except InputError:
            plain = False
        if not plain or re.search(r"(^|/)\.", path):
            raise NotAllowedError(
                f"The server lists {path[:200]!r}, which is not a safe place for a skill's file. "
                "Nothing was installed. Tell the server's operator."
            )


def _place(project: Path, wanted: Mapping[str, bytes]) -> Iterable[PlacedFile]:
    if not project.is_dir():
        raise InputError(f"{project} is not a folder. Name the project in which the agent works.")
    with disk_errors(f"install into {project}"):
        for name in wanted:
            if not Path(os.path.realpath((project / name).parent)).is_relative_to(project.resolve()):
                raise NotAllowedError(
                    f"A link leads {project / name} out of the project, so nothing was installed. "
                    "Remove the link, or install into the folder that holds its target."
                )
        present = {name for name in wanted if os.path.lexists(project / name)}
        if differing := sorted(name for name in present if not _same(project / name, wanted[name])):
            raise ConflictError(
                f"Nothing was installed, since these files differ from the server's: {', '.join(differing)}. "
                "Compare them with `kit skills read`, move them away, and install again."
            )
        for name, data in wanted.items():
            # One agent's folder is often a link to the other's, so this very file may have just been written.
            if not _same(project / name, data):
                _create(project / name, data)
    return [PlacedFile(str(project / name), "unchanged" if name in present else "written") for name in wanted]


def _same(path: Path, data: bytes) -> bool:
    """Git on Windows changes line ends, which is no edit."""
    return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n")


def _create(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            file.write(data)
    except BaseException:
        path.unlink()
        raise
