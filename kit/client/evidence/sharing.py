"""Verifying a file of any kind, and bundling a memo."""

import asyncio
import os
from pathlib import Path

from kit import analysis
from kit.client.evidence import citing
from kit.client.evidence.mirror import Mirror
from kit.errors import InputError

WORKBOOKS, OTHER_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")


async def verify(mirror: Mirror, memo: str | os.PathLike[str], *, strict: bool) -> "analysis.Verdict":
    path = Path(memo).expanduser() if isinstance(memo, os.PathLike) else Path()
    if path.suffix.lower() == ".zip":
        from kit.analysis.export.bundles.checking import verify_bundle

        return await verify_bundle(path, strict=strict)
    if path.suffix.lower() in WORKBOOKS:
        from kit.analysis.export.excel.checking import verify_workbook

        return await verify_workbook(path, citing.ServerSources(mirror), strict=strict)
    if path.suffix.lower() in OTHER_WORKBOOKS:
        raise InputError(f"Only .xlsx workbooks can be verified. Save {path} as one.")
    return await citing.verify(mirror, memo, strict=strict)


async def bundle(
    mirror: Mirror, memo: str | os.PathLike[str], to: str | os.PathLike[str]
) -> "analysis.Bundle":
    from kit.analysis.export.bundles.writing import make_bundle
    from kit.analysis.memos.memo import Memo

    if not isinstance(memo, str | os.PathLike):
        raise InputError(f"A memo is Markdown text or a Path, not {type(memo).__name__}.")
    origin = None if isinstance(memo, str) else Path(memo).expanduser()
    parsed = await asyncio.to_thread(lambda: Memo.read(origin) if origin else Memo(str(memo)))
    return await make_bundle(parsed, origin, citing.ServerSources(mirror), Path(to).expanduser())
