"""Skills, and paid reviews by Jev."""

import asyncio
import base64
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from kit import settings
from kit.errors import InputError, KitError, NotFoundError, StoreError
from kit.server.tool import tool
from kit.server.workspace import Call, Workspace
from kit.wire.review import MAIN_FILE, EvaluationReply

if TYPE_CHECKING:
    from kit.review.evaluation import Review
    from kit.review.jev import Jev
    from kit.review.skills import Library
    from kit.review.usage import Ledger


def _library(workspace: Workspace) -> "Library":
    from kit.review.skills import Library

    home = workspace.store.home
    chosen = settings.for_own_store("KIT_SKILLS", home)
    own = Path(chosen).expanduser().absolute() if chosen else home / "skills"
    return Library(settings.bundled_data() / "skills", own, own_must_exist=bool(chosen))


def _ledger(workspace: Workspace) -> "Ledger":
    from kit.database import Database
    from kit.review.usage import Ledger
    from kit.store.storage import disk_errors

    # Money spent from the demo is real, so its record must outlast the demo's store.
    home = settings.home()
    with disk_errors(f"create {home}"):
        home.mkdir(parents=True, exist_ok=True)
    return Ledger(Database(home, workspace.database or settings.text("KIT_DATABASE")))


@tool(read_only=True)
def skills_list(call: Call) -> dict[str, Any]:
    """The guides to research and review on this server, each with its description and files. One with
    `review` true is a kind for jev_evaluate. Those under `skipped` are broken."""
    skills, skipped = _library(call.workspace).listing()
    return {"available": True, "skills": skills, "skipped": skipped}


@tool(read_only=True)
def skill_read(
    call: Call,
    skill: Annotated[str, Field(description="A name that skills_list gave.", max_length=255)],
    path: Annotated[str, Field(description="One of the skill's files.")] = MAIN_FILE,
) -> dict[str, Any]:
    """The whole text of a skill's file. Begin with its SKILL.md, which says when to open the others."""
    from kit.review.skills import as_text

    folder, path = _library(call.workspace).find(skill), path or MAIN_FILE
    data = folder.read(path)
    text = as_text(data)
    reply = {"available": True, "skill": folder.name, "path": path, "text": text}
    # Agents want Markdown in UTF-8. Any other file may depend on its exact bytes, as a PDF does.
    if text is None or (text.encode() != data and not path.lower().endswith(".md")):
        reply["base64"] = base64.b64encode(data).decode()
    return reply


def _prepare(workspace: Workspace, kind: str, *given: Any) -> tuple["Review", "Jev", "Ledger"]:
    """All that can go wrong before money is spent. The request is checked first, for free."""
    from kit.review.evaluation import Review
    from kit.review.jev import Jev, NoVerdict

    try:
        folder = _library(workspace).find(kind, review=True)
        rubric = folder.rubric()
    except KitError as error:
        status = "unknown_kind" if isinstance(error, NotFoundError) else "broken_skill"
        raise NoVerdict(status, str(error)) from None
    review = Review(folder.name, rubric, *given)
    if workspace.offline:
        raise NoVerdict("offline", "Jev needs the network, and this server is offline. Drop `offline`.")
    if not workspace.allow_paid:
        raise NoVerdict("not_allowed", "This server makes no paid calls. Start it with --allow-paid.")
    return review, Jev(), workspace.service(_ledger)


@tool(read_only=False, destructive=False, open_world=True)
async def jev_evaluate(
    call: Call,
    kind: Annotated[str, Field(description="A review skill's name, such as jev-claims.", max_length=255)],
    artifact: Annotated[
        str | dict[str, Any] | list[Any], Field(description="What to review. A rating takes only memo text.")
    ],
    evidence: Annotated[
        list[dict[str, Any] | str] | None,
        Field(
            description="Its sources. Each is a record with a quote and a locator, or a Markdown citation."
        ),
    ] = None,
    metadata: Annotated[
        dict[str, Any] | None, Field(description="The inputs that the skill asks for, such as a price.")
    ] = None,
) -> dict[str, Any]:
    """Have TypeSafe's Jev model answer a review skill's questions about your work. It costs money and sends
    the work to TypeSafe, so call it only when the user asks, after reading the skill. Never repeat a call
    unless `reason` says that nothing was sent. Only `passed` true is a pass; otherwise `status` and `reason`
    say why. jev-rating alone gives stars."""
    from kit.review.jev import NoVerdict

    try:
        given = artifact, evidence or [], metadata or {}
        review, jev, ledger = await asyncio.to_thread(_prepare, call.workspace, kind, *given)
        outcome = await review.run(jev, ledger, call.caller)
    except NoVerdict as refusal:
        known = refusal.status != "unknown_kind"
        reason = f"{refusal} Nothing was sent."
        outcome = EvaluationReply(available=known, passed=False, status=refusal.status, reason=reason)
    except (StoreError, InputError) as error:
        reason = f"Nothing was sent, since its usage could not be recorded. {error}"
        outcome = EvaluationReply(passed=False, status="not_configured", reason=reason)
    return {"kind": kind, **outcome.model_dump()}


@tool(read_only=True)
def jev_usage(
    call: Call, limit: Annotated[int, Field(description="How many calls to list.", ge=1, le=10_000)] = 50
) -> dict[str, Any]:
    """The paid calls that jev_evaluate has made, newest first, with token totals over all of them. A call
    whose status is still `sent` is under way, or was cut off and may have been charged."""
    return {"available": True, **call.workspace.service(_ledger).report(limit)}
