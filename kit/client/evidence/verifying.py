"""Verifying a file of any kind, and bundling a memo."""

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from kit import analysis
from kit.client.evidence.mirror import Mirror
from kit.client.evidence.sources import ServerSources
from kit.errors import InputError

if TYPE_CHECKING:
    from kit.analysis.memos.memo import Memo

WORKBOOKS, OTHER_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")


async def verify(mirror: Mirror, memo: str | os.PathLike[str], *, strict: bool = False) -> "analysis.Verdict":
    path = Path(memo).expanduser() if isinstance(memo, os.PathLike) else Path()
    if path.suffix.lower() == ".zip":
        from kit.analysis.export.bundles.checking import verify_bundle

        return await verify_bundle(path, strict=strict)
    if path.suffix.lower() in WORKBOOKS:
        from kit.analysis.export.excel.checking import verify_workbook

        return await verify_workbook(path, ServerSources(mirror), strict=strict)
    if path.suffix.lower() in OTHER_WORKBOOKS:
        raise InputError(f"Only .xlsx workbooks can be verified. Save {path} as one.")
    from kit.analysis.memos import checking

    verdict = await checking.verify(await _parsed(memo), ServerSources(mirror), strict=strict)
    if isinstance(memo, str) and not len(verdict) and memo.lower().endswith((".md", ".ipynb")):
        verdict.remarks.append("A string is read as the memo's text. To verify a file, pass a pathlib.Path.")
    return verdict


async def bundle(
    mirror: Mirror, memo: str | os.PathLike[str], to: str | os.PathLike[str]
) -> "analysis.Bundle":
    from kit.analysis.export.bundles.writing import make_bundle

    parsed = await _parsed(memo)
    origin = None if isinstance(memo, str) else Path(memo).expanduser()
    return await make_bundle(parsed, origin, ServerSources(mirror), Path(to).expanduser())


async def _parsed(memo: str | os.PathLike[str]) -> "Memo":
    from kit.analysis.memos.memo import Memo

    if isinstance(memo, str):
        return await asyncio.to_thread(Memo, memo)
    if isinstance(memo, os.PathLike):
        return await asyncio.to_thread(Memo.read, Path(memo).expanduser())
    raise InputError(f"A memo is Markdown text or a Path, not {type(memo).__name__}.")
