"""Where a file's text is extracted. PDFium can crash or hang, so only workers ever open a PDF."""

from collections.abc import Iterator
from contextlib import contextmanager

from kit.documents import EXTRACTOR_VERSION, steps
from kit.documents.extraction import is_pdf
from kit.progress import progress_bar
from kit.store.cache import Cache
from kit.store.file import File
from kit.workers.pool import ReaderCrashError, in_worker
from kit.workers.sharing import compute, side_by_side

# About a tenth of a second's work.
PAGES_A_PART = 24
# Each part takes a copy of the file, and copying this much costs as much as reading a page.
BYTES_A_PAGE = 200_000
# Each takes as long to read as a web page of this many times its size, which is mostly markup.
WEIGHTS = {"pdf": 8, "txt": 3}


def effort(file: File) -> int:
    """How much work a file is, in bytes of HTML."""
    return effort_of(file.path, file.size)


def effort_of(path: str, size: int) -> int:
    return size * WEIGHTS.get(path.rpartition(".")[2].lower(), 1)


@contextmanager
def unless_it_crashed(cache: Cache, file: File, step: str) -> Iterator[None]:
    """A step that has crashed or hung on this file fails at once from then on, with the same reason."""
    path = cache.folder / f"crashes-{EXTRACTOR_VERSION}" / f"{file.sha256}-{step}"
    if reason := cache.read(path):
        raise ReaderCrashError(reason.decode())
    try:
        yield
    except ReaderCrashError as error:
        cache.write(path, str(error).encode())
        raise


def extracted(data: bytes, name: str) -> bytes:
    """`extract(data, name).to_bytes()`. Raises UnreadableError."""
    if not is_pdf(data):
        return compute(steps.whole, data, name, size=len(data))
    step = max(PAGES_A_PART, len(data) // BYTES_A_PAGE)
    count = in_worker(steps.whole_or_page_count, data, name, step)
    if isinstance(count, bytes):
        return count
    runs, parts = [range(first, min(first + step, count + 1)) for first in range(1, count + 1, step)], []
    with (
        progress_bar(f"Reading {name}", total=count, unit="page") as bar,
        side_by_side(lambda pages: in_worker(steps.part, data, pages), runs) as results,
    ):
        for part in results:
            parts.append(part)
            bar.update(len(part.page_starts))
    return in_worker(steps.whole_of_parts, parts, len(data))
