"""Replies of the evidence tools."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from kit.store.file import File, Sha256
from kit.wire import Model, PagedReply, Reply, if_unreadable, spelled

MAX_DESCRIBED = 1000

OptionalText = Annotated[str | None, if_unreadable(None)]
OptionalNumber = Annotated[int | None, if_unreadable(None)]


class ListedFile(File, Model):
    """A file as a server lists it, perhaps with a signed URL."""

    size: int = spelled("size", "bytes", "size_bytes", ge=0)
    sha256: Sha256 = spelled("sha256", "hash")
    form: OptionalText = None
    kind: OptionalText = None
    fiscal_year: OptionalNumber = None
    fiscal_period: OptionalText = None
    period_end: OptionalText = None
    filed: OptionalText = None
    recorded_url: OptionalText = Field(default=None, alias="source_url", exclude=True)
    url: str | None = spelled("url", "download_url", default=None, repr=False, exclude=True)


class SnapshotPage(PagedReply):
    version: str = Field(min_length=1)
    files: list[ListedFile]


class DescribedFiles(Reply):
    files: list[ListedFile]


class Chunk(Reply):
    base64: str = spelled("base64", "content_base64", repr=False)


class Skipped(Model):
    """A file that a search could not read, or could read only in part."""

    path: str
    reason: str = "The server gave no reason."


class Hit(Model):
    path: str
    start: int | None = spelled("start", "byte_start", default=None)
    end: int | None = spelled("end", "byte_end", default=None)
    page: OptionalNumber = None
    text: str = spelled("text", "match", default="")
    context: str = spelled("context", "snippet", default="", repr=False)
    context_offset: int | None = Field(default=None, repr=False)
    locator: Annotated[str, if_unreadable("")] = ""


def _as_records(skipped: Any) -> Any:
    """Another server may give bare paths, or null for none."""
    if isinstance(skipped, list):
        return [{"path": item} if isinstance(item, str) else item for item in skipped]
    return skipped or []


class SearchPage(PagedReply):
    version: str
    matches: list[Hit] = spelled("matches", "results")
    skipped: Annotated[list[Skipped], BeforeValidator(_as_records)] = spelled(
        "skipped", "skipped_files", default_factory=list
    )


class FileChange(Model):
    path: str
    change: str = spelled("change", "status")


class ChangesPage(PagedReply):
    to_version: str = spelled("to_version", "version")
    changes: list[FileChange]
