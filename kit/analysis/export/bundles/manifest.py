"""What a bundle says of itself. Whoever sent it wrote that, so none of it is taken on trust."""

import re
import unicodedata
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from kit.analysis.memos.check import Staleness
from kit.store.file import File
from kit.store.names import check_path, clean_ticker

MANIFEST = "kit-bundle.json"
MAX_FILES = 1000
LONGEST_NAME = 60
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")

Member = Annotated[str, AfterValidator(check_path)]
Ticker = Annotated[str, AfterValidator(clean_ticker)]
Short = Annotated[str, StringConstraints(min_length=1, max_length=200)]


class BundledFile(BaseModel):
    member: Member
    """Its name in the bundle."""
    ticker: Ticker
    version: Short
    file: File


class Outdated(BaseModel):
    """What the sender's later filings said of one citation."""

    quote: str
    locator: str
    where: str
    stale: Staleness | None = None
    note: str = ""
    newer_markdown: str = ""
    newer_locator: str = ""
    gone: bool = False


class BundleManifest(BaseModel):
    format: Literal[1]
    release: Short
    """The one that drew `html`."""
    memo: Member
    html: Member
    files: list[BundledFile] = Field(max_length=MAX_FILES)
    companies: dict[Ticker, Short | None] = Field(default={}, max_length=MAX_FILES)
    """Those that the memo names and does not cite, whose names a check must know."""
    outdated: list[Outdated] = []


def portable(path: str) -> str:
    """A name that unzips and zips again unchanged on any system."""

    def part(name: str) -> str:
        letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        plain = re.sub(r"[^A-Za-z0-9._-]|^\.|\.$", "_", letters)
        if len(plain) > LONGEST_NAME:
            suffix = PurePosixPath(plain).suffix[:10]
            plain = plain[: LONGEST_NAME - len(suffix) - 1] + "_" + suffix
        return f"_{plain}" if _RESERVED_ON_WINDOWS.match(plain) else plain

    return "/".join(map(part, path.split("/")))
