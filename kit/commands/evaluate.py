import json
import re
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from kit.commands._session import DEFAULTS, FreeText, VerbSession
from kit.display import Result
from kit.errors import InputError

evaluate = App(
    help="Have TypeSafe's Jev review a memo. It costs money, and fails unless the memo passes.\n\n"
    "Example: `kit evaluate jev-claims memo.md --allow-paid`"
)


@evaluate.default
async def review(
    kind: str,
    memo: Path | None = None,
    /,
    *,
    text: FreeText | None = None,
    evidence: Path | None = None,
    verified_only: bool = False,
    metadata: str | None = None,
    inputs: Annotated[list[str] | None, Parameter(name="--set")] = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Have Jev review a memo.

    Example: `kit evaluate jev-claims memo.md --allow-paid`

    Args:
        kind: A review skill: jev-claims, jev-thesis, jev-rating or your own.
        memo: A Markdown file, or a structured artifact in a .json file.
        text: The memo itself, in place of a file.
        evidence: A JSON file of evidence records, in place of the memo's citations.
        verified_only: Go on without the citations that do not verify.
        metadata: The skill's inputs, as a JSON object.
        inputs: One input, as NAME=VALUE. Repeat it for more.
    """
    from kit.client.review.helpers import read_text

    if (memo is None) == (text is None):
        raise InputError("Give one memo: a file, as in `kit evaluate jev-claims memo.md`, or --text.")
    artifact: Any = read_text(memo) if memo else text
    if memo and memo.suffix.lower() == ".json":
        artifact = _from_json(artifact, str(memo))
    values = _from_json(metadata or "{}", "--metadata")
    if not isinstance(values, dict):
        raise InputError('--metadata is a JSON object, such as {"ticker": "ACME"}.')
    values.update(map(_input, inputs or ()))
    client = await session.client()
    records: Any = None
    if evidence:
        records = _from_json(read_text(evidence), str(evidence))
        records = records.get("evidence") if isinstance(records, dict) else records
        if not isinstance(records, list):
            raise InputError(f"{evidence} has no list of records. See `kit evaluate records --help`.")
    elif verified_only and isinstance(artifact, str):
        records = await client.evidence_records(artifact)
    return await client.evaluate(kind, artifact, evidence=records, metadata=values or None)


@evaluate.command
async def records(memo: Path, /, *, session: VerbSession = DEFAULTS) -> Result:
    """Show the evidence records that a memo's verified citations give. It is free, and calls no provider.

    Example: `kit evaluate records memo.md --json`

    Args:
        memo: A Markdown file.
    """
    return await (await session.client()).evidence_records(memo)


@evaluate.command
async def usage(*, limit: int | None = None, session: VerbSession = DEFAULTS) -> Result:
    """List the paid calls that were made, and the tokens that they used.

    Example: `kit evaluate usage`

    Args:
        limit: How many of the newest calls to list. By default 50.
    """
    return await (await session.client()).jev_usage(limit=limit)


def _from_json(text: str, source: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not JSON: {error}. Correct it.") from None


def _input(pair: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in pair.partition("="))
    if not (name and equals):
        raise InputError(f"--set takes NAME=VALUE, such as price=182.5, not {pair!r}.")
    # A ticker such as 7203 is not a number.
    if name != "ticker" and re.fullmatch(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?|true|false", value):
        return name, json.loads(value)
    return name, value
