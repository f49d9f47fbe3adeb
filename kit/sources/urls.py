"""A list of URLs for each ticker."""

import hashlib
import re
from collections import Counter
from datetime import date
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, BeforeValidator, model_validator

from kit.connections import Connection, Secret, bearer, define_connection, use_secret
from kit.connections.rules import clean_origin
from kit.errors import InputError, KitError
from kit.net.secrets import identifying_query, public_url
from kit.sources import sec
from kit.sources.as_filed import behind_viewer
from kit.sources.fetcher import MAX_FILE_BYTES, Fetcher
from kit.sources.source import ManifestEntry, NothingThere, OfferedFile, Source, Visit, by_ticker, listed

_SUFFIX = re.compile(r"\.(?!(?:php|aspx?|ashx|jsp|cfm|cgi)$)[a-z][a-z0-9]{1,4}$", re.IGNORECASE)


class ListedUrl(ManifestEntry):
    url: Annotated[str, AfterValidator(lambda url: behind_viewer(url.strip()))]
    path: str | None = None
    form: str | None = None
    filed: date | None = None
    period_end: date | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_url_alone(cls, link: Any) -> Any:
        return {"url": link} if isinstance(link, str) else link

    @model_validator(mode="after")
    def _is_a_url(self) -> Self:
        if not re.match(r"(?i)\s*https?://[^/\s]", self.url):
            raise ValueError("a URL starts with https://")
        urlsplit(self.url)
        return self

    def default_path(self) -> str:
        """HOST/PATH, so that it does not depend on what else is in the list."""
        parts = urlsplit(public_url(self.url))
        names = [re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", unquote(name)) for name in parts.path.split("/")]
        file = PurePosixPath(*[name for name in names if name.strip(".")] or ["index"])
        stem, suffix = (file.name, "") if not _SUFFIX.search(file.name) else (file.stem, file.suffix)
        query = identifying_query(self.url)
        digest = "-" + hashlib.sha256(query.encode()).hexdigest()[:8] if query else ""
        return f"{(parts.hostname or '').replace(':', '_')}/{file.with_name(stem + digest + suffix)}"


def _identity(url: str) -> tuple[str, str]:
    return public_url(url), identifying_query(url)


def _secret(header: Any) -> Any:
    """{ secret = "NAME" } and { bearer = "NAME" } name an environment variable."""
    if not isinstance(header, dict):
        return header
    if header.keys() not in ({"secret"}, {"bearer"}):
        raise ValueError('write { bearer = "VARIABLE" } or { secret = "VARIABLE" }')
    return bearer(use_secret(header["bearer"])) if "bearer" in header else use_secret(header["secret"])


class Urls(Source):
    urls: Annotated[
        dict[str, Annotated[list[ListedUrl], BeforeValidator(listed)]], BeforeValidator(by_ticker)
    ]
    origin: str | None = None
    """The one origin that gets `headers`."""
    headers: dict[str, Annotated[str | Secret, BeforeValidator(_secret)]] = {}
    redirect_origins: Annotated[list[str | dict[str, str]], BeforeValidator(listed)] = []

    @model_validator(mode="after")
    def _headers_have_an_origin(self) -> Self:
        if self.headers and not self.origin:
            raise ValueError("headers need the `origin` that they may be sent to")
        if self.origin:
            self._connection("urls", clean_origin(self.origin))
        return self

    def _connection(self, name: str, origin: str) -> Connection:
        return define_connection(
            id=name,
            origin=origin,
            redirect_origins=[origin, *self.redirect_origins],
            headers=self.headers if self.origin and clean_origin(self.origin) == origin else {},
            max_bytes=MAX_FILE_BYTES,
        )

    async def items(self, visit: Visit) -> list[OfferedFile]:
        links = self.urls.get(visit.ticker)
        if not links:
            raise NothingThere(f"No URL is listed for {visit.ticker}.")
        # A file that was recorded with a credential in its URL keeps the path that it has.
        earlier = {
            _identity(file.recorded_url): path
            for path, file in visit.held.items()
            if file.recorded_url and file.recorded_url != file.source_url
        }
        paths = {link: link.path or earlier.get(_identity(link.url)) or link.default_path() for link in links}
        uses = Counter(paths.values())
        fetchers: dict[str, Fetcher] = {}
        items = []
        for link, path in paths.items():
            url = urlsplit(link.url)
            try:
                if uses[path] > 1:
                    raise InputError("Several URLs would get this path. Give each a `path` in sources.toml.")
                if url.path == "/cgi-bin/viewer" and "accession_number=" in url.query:
                    raise InputError("This is SEC's viewer. List the document from the filing's index page.")
                origin = clean_origin(f"{url.scheme}://{url.netloc}")
                if origin not in fetchers:
                    fetchers[origin] = self._fetcher(visit, origin)
            except KitError as error:
                visit.failures[path] = str(error)
                continue
            reference = (url.path or "/") + (f"?{url.query}" if url.query else "")
            details = link.model_dump(mode="json", include={"form", "filed", "period_end"})
            opener = partial(fetchers[origin].open, reference, path)
            lacks_suffix = not (link.path or _SUFFIX.search(path))
            items.append(
                OfferedFile(path, public_url(url.geturl()), opener, details, lacks_suffix=lacks_suffix)
            )
        return items

    def _fetcher(self, visit: Visit, origin: str) -> Fetcher:
        if origin == sec.stand_in() or f".{urlsplit(origin).hostname}".rstrip(".").endswith(".sec.gov"):
            return sec.SecFetcher(visit, origin, visit.identity)
        return Fetcher(visit, self._connection(visit.name, origin))
