"""A document's stale and failed citations, and its task."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from kit.analysis.memos.check import Check
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.locator import one_line
from kit.client.tasks.helpers import TaskClient
from kit.client.watch.documents import Watched
from kit.client.watch.report import News
from kit.client.watch.state import DocumentState, digest
from kit.display import count, shortened
from kit.errors import ConflictError

SENDER = "watch"
CLAIMS_IN_A_TASK = 20
LONGEST_CLAIM = 400


def claims_of(document: Watched, verdict: Verdict, state: DocumentState, *, unsure: bool) -> list[News]:
    """Every stale or failed citation, with `is_new` set by `state`, which is brought up to date.

    With `unsure`, a source could not be reached, so a citation that is unavailable has not failed.
    """
    before, items = state.reported, []
    # A filing that is out of reach today does not make a claim fresh, so only a failure is forgotten.
    state.reported = {
        key: [said for said in before.get(key, ()) if said != "failed" or unsure]
        for key in map(key_of, verdict)
    }
    for claim, check in zip(_claim_texts(document, verdict), verdict, strict=True):
        said = check.stale or ("gone" if check.gone else None) if check.status == "verified" else "failed"
        if said is None or (unsure and check.status == "unavailable"):
            continue
        key, newer = key_of(check), check.newer
        state.reported[key] = sorted({*state.reported[key], said})
        items.append(
            News(
                "failed" if said == "failed" else "stale",
                shortened(one_line(claim), LONGEST_CLAIM),
                document=document.name,
                where=check.where.rpartition(", line")[0] if document.subject else check.where,
                status=check.status if said == "failed" else said,
                quote=check.quote,
                locator=check.locator,
                note=newer.note if newer else check.reason,
                markdown=(newer and newer.markdown) or None,
                is_new=said not in before.get(key, ()),
            )
        )
    state.reported = {key: said for key, said in state.reported.items() if said}
    return items


def _claim_texts(document: Watched, verdict: Verdict) -> list[str]:
    """For each citation, its sentence, or its cell's labels and value."""
    if not isinstance(document.content, Memo):
        return [": ".join(filter(None, [check.description, check.quote])) for check in verdict]
    memo = verdict._memo
    sentences = {id(link): claim.text for claim in memo.claims for link in claim.links}
    return [sentences.get(id(link), link.locator) for link in memo.links]


def key_of(cited: Check | News) -> str:
    """It does not change when the citation moves to another line."""
    return digest(cited.quote or "", cited.locator or "")


async def task_for(
    document: Watched,
    stale: Collection[News],
    state: DocumentState,
    board: TaskClient,
    pins: Mapping[str, str],
) -> News | None:
    """None while any citation that its last task was about is still in it."""
    if not stale or set(state.tasked) & set(state.reported):
        return None
    title = f"Update {document.key}: {count(len(stale), 'citation')} went stale."
    lines = [
        f"- {item.where}: “{item.text}” is {item.status}. {item.note} {item.markdown or ''}".rstrip()
        for item in list(stale)[:CLAIMS_IN_A_TASK]
    ]
    # If a run is killed just after this call, the next sends the same id and the board makes no second task.
    request = {"request_id": digest(SENDER, document.key, str(state.tasks))}
    news = None
    with suppress(ConflictError):
        task = await board._create("handoff", "\n".join([title, "", *lines]), SENDER, pins, request)
        news = News("task", f"{task.id} asks for an update.", document=document.name, quote=task.id)
    state.tasked, state.tasks = sorted(map(key_of, stale)), state.tasks + 1
    return news
