"""Replies of the evidence tools."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from kit.wire import Model, PagedReply, Reply, if_unreadable, spelled

Sha256 = Annotated[
    str,
    StringConstraints(pattern=r"^(sha256:)?[0-9a-fA-F]{64}$"),
    AfterValidator(lambda digest: digest[-64:].lower()),
]
OptionalText = Annotated[str | None, if_unreadable(None)]
OptionalNumber = Annotated[int | None, if_unreadable(None)]


class File(Model):
    """One file of a snapshot. Only path, size and hash count towards the version."""

    path: str
    size: int = spelled("size", "bytes", "size_bytes", ge=0)
    sha256: Sha256 = spelled("sha256", "hash", "digest")
    form: OptionalText = None
    fiscal_year: OptionalNumber = None
    period_end: OptionalText = None
    filed: OptionalText = None
    source_url: OptionalText = None
    url: str | None = spelled("url", "download_url", "signed_url", default=None, repr=False, exclude=True)

    def to_json(self) -> dict[str, Any]:
        """The known fields. An unknown one could hold a signed URL, so it is neither stored nor shown."""
        return {name: value for name, value in vars(self).items() if value is not None and name != "url"}

    def __repr_args__(self) -> Any:
        return self.to_json().items()


class SnapshotPage(PagedReply):
    version: str = Field(min_length=1)
    files: list[File]


class Chunk(Reply):
    base64: str = spelled("base64", "content_base64", "data_base64", "bytes_base64", repr=False)


class Skipped(Model):
    """A file that a search could not read, or could read only in part."""

    path: str
    reason: str = "The server gave no reason."


class Hit(Model):
    path: str
    start: int | None = spelled("start", "byte_start", "offset", default=None)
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


class Change(Model):
    path: str
    change: str = spelled("change", "status", "kind", "type")


class ChangesPage(PagedReply):
    to_version: str = spelled("to_version", "version")
    changes: list[Change]
