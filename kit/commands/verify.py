import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from kit.commands._session import DEFAULTS, FreeText, VerbSession
from kit.display import Result
from kit.errors import InputError

if TYPE_CHECKING:
    from kit.analysis.memos.verdict import Verdict


async def verify(
    memo: Path | None = None,
    /,
    *,
    text: FreeText | None = None,
    strict: bool = False,
    html: Path | None = None,
    fill: Path | None = None,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Check every quote and number in a memo, notebook, workbook or bundle. Fails unless all are borne out.

    Example: `kit verify memo.md --html memo.html`

    Args:
        memo: A Markdown file, an .ipynb notebook, an exported .xlsx workbook or a .zip bundle.
        text: The memo's Markdown, in place of a file.
        strict: Also fail if a number has no citation.
        html: Also write the marked-up memo to this self-contained page.
        fill: Also write the memo to this new file, with each suggested link in place of its number.
    """
    source = text if memo is None else memo
    if source is None or (memo is not None and text is not None):
        raise InputError("Give one memo: a file, as in `kit verify memo.md`, or --text.")
    verdict: Verdict
    if memo and memo.suffix.lower() == ".zip":
        from kit.analysis.export.bundles.checking import verify_bundle

        # With no client, so that no server, lock file or store has a say, or is touched.
        verdict = await verify_bundle(memo.expanduser(), strict=strict)
    else:
        verdict = await (await session.client()).verify(source, strict=strict)
    if html:
        await asyncio.to_thread(verdict.export, html)
    if fill:
        await asyncio.to_thread(_write_new, fill.expanduser(), verdict.with_suggestions())
        verdict.remarks.append(f"Wrote {fill} with the suggested links. Read them, and verify that file.")
    return verdict


def _write_new(path: Path, text: str) -> None:
    try:
        with path.open("xb") as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise InputError(
            f"Could not write {path}: {error.strerror}. Give --fill a new file's name."
        ) from None
