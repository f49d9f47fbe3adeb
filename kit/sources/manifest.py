"""sources.toml, the user's list of sources. It is read afresh for each call."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kit.documents.encoding import decode_lines
from kit.errors import KitError, ManifestError, NotFoundError, nearest
from kit.sources.edgar import Edgar
from kit.sources.folder import FolderSource
from kit.sources.source import Source
from kit.sources.urls import Urls
from kit.store.storage import disk_errors, write_atomically

FORMAT = 1
FILE_NAME = "sources.toml"
MAX_BYTES = 10_000_000
KINDS: dict[str, type[Source]] = {"edgar": Edgar, "folder": FolderSource, "urls": Urls}


def load(home: Path, *, create: bool = False) -> dict[str, Source]:
    """The sources by name. With `create`, a store that has no manifest gets the default one, to edit."""
    file = home / FILE_NAME
    default = Path(__file__).with_name(FILE_NAME)
    with disk_errors(f"read {file}"), (file if file.exists() else default).open("rb") as opened:
        data = opened.read(MAX_BYTES + 1)
    if create and not file.exists():
        write_atomically(file, data)
    try:
        return _parse(data)
    except (ValueError, KitError) as error:
        raise ManifestError(f"{file} cannot be used: {str(error).rstrip('.')}. Correct it.") from None


def choose(sources: dict[str, Source], name: str | None) -> dict[str, Source]:
    if name is None:
        return sources
    if (wanted := name.strip().lower()) not in sources:
        raise NotFoundError(f"{FILE_NAME} has no source {name[:80]!r}. {nearest(name[:80], sources)}")
    return {wanted: sources[wanted]}


def _parse(data: bytes) -> dict[str, Source]:
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES:,} bytes")
    try:
        manifest = _lower_keys(tomllib.loads(decode_lines(data)))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{error}. Text takes straight quotes, single ones if it has backslashes") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if (number := manifest.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise ValueError(f"it has format {number!r}, and this release reads format {FORMAT}")
    sources = manifest.pop("sources", None)
    if manifest:
        raise ValueError(f"`{next(iter(manifest))}` must be under a heading such as [sources.edgar]")
    if not isinstance(sources, dict) or not sources:
        raise ValueError("it has no source. Each starts with a heading such as [sources.edgar]")
    return {name: _source(name, options) for name, options in _lower_keys(sources).items()}


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise ValueError(f"two of {', '.join(table)} differ only in letter case")
    return lowered


def _source(name: str, table: Any) -> Source:
    if not re.fullmatch(r"\w[\w-]{0,63}", name) or not isinstance(table, dict):
        raise ValueError(f"{name!r} must be a heading like [sources.my-notes]: letters, digits and hyphens")
    options = _lower_keys(table)
    kind = KINDS.get(str(options.pop("kind", name)).strip().lower())
    if kind is None:
        raise ValueError(f"[sources.{name}] needs a `kind`, one of {', '.join(KINDS)}")
    try:
        return kind.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
            problem = f"there is no such option. It takes {', '.join(kind.model_fields)}"
        raise ValueError(f"[sources.{name}] {place}: {problem}".replace(" :", ":")) from None
