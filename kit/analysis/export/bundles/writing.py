"""Making a bundle. It is verified as a colleague would verify it before it is put in place."""

import asyncio
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from kit.analysis.export.bundles import archive
from kit.analysis.export.bundles.checking import memo_named, verdict_in
from kit.analysis.export.bundles.hiding import fit_to_send
from kit.analysis.export.bundles.manifest import (
    MANIFEST,
    MAX_FILES,
    BundledFile,
    BundleManifest,
    Outdated,
    portable,
)
from kit.analysis.export.bundles.result import Bundle
from kit.analysis.export.bundles.unpacking import BundleSources
from kit.analysis.fact_cache import tagged_in
from kit.analysis.figures.facts import may_have_facts
from kit.analysis.filings.listing import EVERYTHING, listing_of
from kit.analysis.financials.linkbase_files import linkbases_for
from kit.analysis.memos import checking
from kit.analysis.memos.context.known import known_companies
from kit.analysis.memos.judging import Citing
from kit.analysis.memos.memo import Memo
from kit.analysis.memos.sources import Sources
from kit.analysis.memos.verdict import Verdict
from kit.analysis.quoting.pinned import PinnedText
from kit.display import byte_size
from kit.documents.office.package import MAX_PACKING
from kit.errors import ConflictError, InputError, KitError, NotFoundError
from kit.markdown import web_address
from kit.progress import progress_bar
from kit.store.file import File
from kit.store.storage import disk_errors, move, scratch_file
from kit.store.store import Store
from kit.version import __version__

HIDDEN = "Secrets or this machine's folders were hidden in the bundled copy. Your own file is unchanged."
_READABLE_FILE = 0o100644 << 16


async def make_bundle(memo: Memo, origin: Path | None, sources: Sources, target: Path) -> Bundle:
    """`origin` is the memo's file, if it has one."""
    await asyncio.to_thread(_check_target, target)
    at_home = await checking.verify(memo, sources)
    cited = await _cited_files(at_home, sources)
    stem = portable(origin.stem) if origin else "memo"
    name = stem + (".ipynb" if memo.is_notebook else ".md")
    # The verdict's memo has full locators in place of any short ones.
    text = fit_to_send(at_home._memo, [sources.store.home, *([origin.parent] if origin else [])])
    files = await asyncio.to_thread(lambda: _named(list(_needed(cited))))
    manifest = BundleManifest(
        format=1,
        release=__version__,
        memo=name,
        html=f"{stem}.html",
        files=[entry for entry, _ in files],
        companies=await asyncio.to_thread(_other_companies, at_home._memo, sources, cited),
        outdated=list(_outdated(at_home)),
    )
    with disk_errors(f"write {target}"), scratch_file(target.parent) as scratch:
        own = await asyncio.to_thread(_pack, scratch, manifest, text, files)
        verdict = await verdict_in(await asyncio.to_thread(memo_named, name, text), manifest, own)
        await asyncio.to_thread(_add_page, scratch, manifest.html, verdict)
        move(scratch, target)
    remarks = [*([HIDDEN] if text != at_home._memo.source else []), *own.remarks]
    if _outcomes(verdict) != _outcomes(at_home):
        remarks.append(
            f"With your own store the verdict differs, as a vocabulary.toml can make it: {at_home._title()}"
        )
    return Bundle(target, manifest, verdict, remarks)


def _check_target(target: Path) -> None:
    if target.suffix.lower() != ".zip":
        raise InputError(f"A bundle is a ZIP file, but {target} is not named like one. End it in .zip.")
    with disk_errors(f"write {target}"):
        if not target.exists() or (target.is_file() and not target.stat().st_size):
            return
    with suppress(InputError), archive.opened(target):
        return
    raise ConflictError(
        f"{target} is not a bundle, so it is left as it is. Choose another name, or delete it."
    )


async def _cited_files(verdict: Verdict, sources: Sources) -> list[PinnedText]:
    if not len(verdict):
        raise InputError(
            "The memo has no citations, so nothing was bundled. In Python, name a file by a pathlib.Path."
        )
    for check in (check for check in verdict if check.status == "unavailable"):
        raise NotFoundError(
            f"Nothing was written, because the source of {check.where} is not at hand. {check.reason}"
        )
    citings = await asyncio.to_thread(lambda: [Citing(link, {}) for link in verdict._memo.links])
    locators = dict.fromkeys(file for citing in citings for file, _ in citing.targets.values())
    return [(await sources.pinned(locator)).document for locator in locators]


def _needed(cited: Sequence[PinnedText]) -> Iterator[tuple[PinnedText, File]]:
    """Each cited file, with the main document that defines an exhibit's facts, or an instance's labels."""
    for document in cited:
        store, inventory, file = document._store, document._inventory, document.file
        yield document, file
        if may_have_facts([file]) and document.content.kind == "html":
            with suppress(KitError):
                if main := tagged_in(store, inventory, file)[1]:
                    yield document, main
        yield from ((document, other) for other in linkbases_for(inventory, [file]) if store.blobs.has(other))


def _named(needed: Sequence[tuple[PinnedText, File]]) -> list[tuple[BundledFile, Store]]:
    """Under names that a reader can find them by. Two versions may have other bytes at one path."""
    entries: dict[tuple[str, str, str], tuple[BundledFile, Store]] = {}
    hashes: dict[str, str] = {}
    for document, file in needed:
        member = portable(f"evidence/{document.ticker}/{file.path}")
        if any(
            _clash(member, other) and (other, held) != (member, file.sha256) for other, held in hashes.items()
        ):
            member = f"evidence/{file.sha256[:16]}/{PurePosixPath(member).name}"
            member = next((other for other in hashes if other.lower() == member.lower()), member)
        hashes[member] = file.sha256
        entry = BundledFile(
            member=member, ticker=document.ticker, version=document.version, file=_described(document, file)
        )
        entries[document.ticker, document.version, file.path] = entry, document._store
    size = sum({entry.member: entry.file.size for entry, _ in entries.values()}.values())
    if len(entries) > MAX_FILES or size > archive.MAX_BYTES:
        raise InputError(
            f"The memo cites {len(entries):,} files of {byte_size(size)}, and a bundle holds "
            f"{MAX_FILES:,} files and {byte_size(archive.MAX_BYTES)}. Bundle it in parts."
        )
    return list(entries.values())


def _clash(name: str, other: str) -> bool:
    """On a disk that ignores letter case, or where one would be the other's folder."""
    name, other = f"{name.lower()}/", f"{other.lower()}/"
    return name.startswith(other) or other.startswith(name)


def _described(document: PinnedText, file: File) -> File:
    """With the period that the company's other files give it, and no field that is this store's own."""
    described = document._store.texts.described(file).to_json()
    placed = listing_of(document._inventory).choose([file], EVERYTHING).files[0].to_json()
    fields = {name: value for name, value in (placed | described).items() if name in File.model_fields}
    return File.model_validate({**fields, "source_url": web_address(file.source_url)})


def _other_companies(memo: Memo, sources: Sources, cited: Sequence[PinnedText]) -> dict[str, str | None]:
    """Only those that the memo names, since what else the store covers is private."""
    known = known_companies(sources.store, sources._catalog, cited)
    named = {ticker for claim in memo.claims for *_, tickers in known.find(claim.text) for ticker in tickers}
    return {
        ticker: known.names.get(ticker) for ticker in sorted(named - {document.ticker for document in cited})
    }


def _outdated(verdict: Verdict) -> Iterator[Outdated]:
    for check in (check for check in verdict if check.stale or check.gone):
        entry = Outdated(quote=check.quote, locator=check.locator, where=check.where, gone=bool(check.gone))
        if newer := check.newer:
            entry.stale, entry.note = check.stale, newer.note
            entry.newer_markdown, entry.newer_locator = newer.markdown, newer.locator
        yield entry


def _pack(
    path: Path, manifest: BundleManifest, text: str, files: Sequence[tuple[BundledFile, Store]]
) -> BundleSources:
    """All but the page, which is drawn from what this returns."""
    members = {entry.member: (entry.file, store) for entry, store in files}
    with (
        zipfile.ZipFile(path, "w") as zipped,
        progress_bar("Bundling", total=len(members), unit="file") as bar,
    ):
        _add(zipped, manifest.memo, text.encode(errors="replace"))
        _add(
            zipped,
            MANIFEST,
            json.dumps(manifest.model_dump(mode="json", exclude_none=True), indent=1).encode(),
        )
        for member, (file, store) in members.items():
            _add(zipped, member, store.blobs.read(file))
            bar.update()
    with archive.opened(path) as packed:
        return BundleSources(packed, packed.manifest())


def _add_page(path: Path, name: str, verdict: Verdict) -> None:
    with zipfile.ZipFile(path, "a") as zipped:
        _add(zipped, name, verdict.to_html().encode(errors="replace"))


def _add(zipped: zipfile.ZipFile, name: str, data: bytes) -> None:
    """With no date, so that the same memo gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = _READABLE_FILE
    # A file that packs as well as a bomb does is stored as it is, to stay within the reader's limit.
    packs_too_well = len(data) > MAX_PACKING * len(zlib.compress(data))
    zipped.writestr(entry, data, zipfile.ZIP_STORED if packs_too_well else zipfile.ZIP_DEFLATED)


def _outcomes(verdict: Verdict) -> tuple[bool, list[str]]:
    return verdict.ok, [check.status for check in verdict]
