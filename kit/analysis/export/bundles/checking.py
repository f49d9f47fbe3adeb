"""Verifying a bundle by nothing but itself."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from kit.analysis.export.bundles.archive import opened
from kit.analysis.export.bundles.manifest import MANIFEST, BundleManifest
from kit.analysis.export.bundles.unpacking import BundleSources
from kit.analysis.memos import checking
from kit.analysis.memos.check import Newer
from kit.analysis.memos.memo import MAX_FILE_BYTES, Memo
from kit.analysis.memos.verdict import Verdict
from kit.display import count
from kit.documents import decode_text
from kit.version import __version__

NAMES_SHOWN = 5
SENDERS_WORD = (
    "Checked against the bundle's own files. Where they came from, any period that they do not state, and "
    "what later filings say are the sender's word. To check those, unzip it and verify the memo with your "
    "own evidence."
)
_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")


class BundleVerdict(Verdict):
    """A memo's verdict. `faults` says how the bundle was altered, and any of them makes `ok` false."""

    def __init__(self, verdict: Verdict, faults: Sequence[str], remarks: Sequence[str]) -> None:
        notes = [*faults, *remarks, *verdict.remarks]
        super().__init__(verdict._memo, verdict.citations, verdict._unlinked, notes, strict=verdict.strict)
        self.faults = list(faults)

    @property
    def ok(self) -> bool:
        """Whether the memo is verified, and the bundle is whole."""
        return not self.faults and super().ok

    def _title(self) -> str:
        return super()._title() + (", and the bundle was altered" if self.faults else "")


async def verify_bundle(path: Path, *, strict: bool = False) -> BundleVerdict:
    manifest, memo, sources, page, strays = await asyncio.to_thread(_unpack, path)
    verdict = await verdict_in(memo, manifest, sources)
    faults, remarks = list(dict.fromkeys(sources.faults.values())), list(sources.remarks)
    if page is None:
        remarks.append(f"The bundle no longer has {manifest.html}.")
    elif not faults and _words(page) != _words(await asyncio.to_thread(verdict.to_html)):
        distrust = "Do not rely on it. --html writes a page that you can."
        if manifest.release == __version__:
            faults.append(f"{manifest.html} is not the page that {manifest.memo} gives. {distrust}")
        else:
            remarks.append(f"{manifest.html} is from another release, so it was not checked. {distrust}")
    if strays:
        more = f" and {count(len(strays) - NAMES_SHOWN, 'other')}" if strays[NAMES_SHOWN:] else ""
        remarks.append(f"Not part of the bundle, so not checked: {', '.join(strays[:NAMES_SHOWN])}{more}.")
    verdict.strict = strict
    return BundleVerdict(verdict, faults, [*remarks, SENDERS_WORD])


async def verdict_in(memo: Memo, manifest: BundleManifest, sources: BundleSources) -> Verdict:
    """With what the sender's later filings said, since a bundle has none of those."""
    verdict = await checking.verify(memo, sources)
    outdated = {(entry.where, entry.quote, entry.locator): entry for entry in manifest.outdated}
    for check in verdict:
        if check.status == "verified" and (entry := outdated.get((check.where, check.quote, check.locator))):
            check.stale = entry.stale
            check.newer = (
                Newer(entry.note, entry.newer_markdown, entry.newer_locator) if entry.stale else None
            )
            if entry.gone and not check.gone:
                check.gone, check.reason = True, "It is no longer in the sender's newest version."
    return verdict


def _unpack(path: Path) -> tuple[BundleManifest, Memo, BundleSources, str | None, list[str]]:
    with opened(path) as archive:
        manifest = archive.manifest()
        memo = memo_named(manifest.memo, decode_text(archive.read(manifest.memo, MAX_FILE_BYTES)))
        has_page = manifest.html in archive.names
        page = decode_text(archive.read(manifest.html, MAX_FILE_BYTES)) if has_page else None
        listed = {MANIFEST, manifest.memo, manifest.html, *(entry.member for entry in manifest.files)}
        strays = [name for name in archive.names if name not in listed]
        return manifest, memo, BundleSources(archive, manifest), page, strays


def memo_named(name: str, text: str) -> Memo:
    return Memo.of_notebook(text, name) if name.lower().endswith(".ipynb") else Memo(text)


def _words(page: str) -> list[str]:
    """A page without its line ends, and without its pictures, which another machine may draw otherwise."""
    return _PICTURE.sub("", page).split()
