"""What the service holds and answers: its 15 tools, and its signed downloads."""

import base64
import hashlib
import hmac
import re
import secrets
import time
from collections import Counter
from urllib.parse import urlencode

from tests.plain_server.messages import (
    Response,
    RpcError,
    Unavailable,
)


class Service:
    def __init__(self, base):
        self.base = base
        self.url_seconds = 900
        self.max_page = 200
        self.honour_ranges = True
        self.tickers = {}
        """Ticker, then version (the last is current), then path, then bytes."""
        self.gathers = []
        self._hashes = {}
        self.expire_urls()

    def publish(self, ticker, files, version=None):
        """Make `files` the ticker's current version."""
        versions = self.tickers.setdefault(ticker, {})
        version = version or f"v{len(versions) + 1}"
        versions[version] = {
            path: data.encode() if isinstance(data, str) else data for path, data in sorted(files.items())
        }
        return version

    def expire_urls(self):
        """Refuse every URL that was signed before now."""
        self._key = secrets.token_bytes(16)

    def files(self, ticker, version=None, prefix=None):
        """The version, and its bytes by path."""
        versions = self.tickers.get(ticker.upper(), {})
        version = version or next(reversed(versions), None)
        if version not in versions:
            raise Unavailable(f"no snapshot of {ticker}" + (f" at {version}" if version else ""))
        files = versions[version]
        if folder := (prefix or "").rstrip("/"):
            files = {path: data for path, data in files.items() if f"{path}/".startswith(f"{folder}/")}
        return version, files

    def entry(self, ticker, version, path, expires_in=None):
        """One file as an inventory lists it."""
        data = self.tickers[ticker.upper()][version][path]
        if data not in self._hashes:
            self._hashes[data] = hashlib.sha256(data).hexdigest()
        entry = {"path": path, "size": len(data), "sha256": self._hashes[data]}
        if expires_in is not None:
            query = {"ticker": ticker, "version": version, "path": path, "expires": time.time() + expires_in}
            entry["url"] = f"{self.base}/files?{urlencode({**query, 'signature': self._sign(query)})}"
        return entry

    def _sign(self, query):
        signed = "\n".join(str(query.get(name)) for name in ("ticker", "version", "path", "expires"))
        return hmac.digest(self._key, signed.encode(), "sha256").hex()

    def _page(self, paths, cursor, limit):
        _at_most(200, limit=limit)
        rest = [path for path in paths if cursor is None or path > cursor]
        page = rest[: min(limit, self.max_page)]
        more = len(page) < len(rest)
        return page, {"available": True, "next_cursor": page[-1] if more else None, "truncated": more}

    def tool_evidence_snapshot(self, ticker, version=None, download=False, cursor=None, limit=100):
        version, files = self.files(ticker, version)
        page, flags = self._page(files, cursor, limit)
        entries = [self.entry(ticker, version, path, self.url_seconds if download else None) for path in page]
        return {"version": version, "files": entries, **flags}

    def _raw(self, ticker, revision, prefix, expires_in):
        # A revision is not a version here, so a client that mixes them up finds nothing.
        if revision and not revision.startswith("rev-"):
            raise Unavailable(f"no revision {revision}")
        version, files = self.files(ticker, revision and revision[4:], prefix)
        entries = [self.entry(ticker, version, path, expires_in) for path in files]
        return {"available": True, "revision": f"rev-{version}", "files": entries}

    def tool_raw_list(self, ticker, revision=None, prefix=None):
        return self._raw(ticker, revision, prefix, None)

    def tool_raw_manifest(self, ticker, revision=None, prefix=None, expires_in=None):
        _at_most(86_400, expires_in=1 if expires_in is None else expires_in)
        return self._raw(ticker, revision, prefix, expires_in or self.url_seconds)

    def tool_evidence_read(self, ticker, path, version=None, max_bytes=16_000, start=0):
        _at_most(64_000, max_bytes=max_bytes)
        version, files = self.files(ticker, version)
        if path not in files:
            raise Unavailable(f"no file {path}")
        chunk = files[path][start : start + max_bytes]
        end = start + len(chunk)
        more = end < len(files[path])
        return {
            "available": True,
            "version": version,
            **self.entry(ticker, version, path),
            "start": start,
            "end": end,
            "text": chunk.decode(errors="replace"),
            "base64": base64.b64encode(chunk).decode(),
            "locator": f"{ticker}@{version}/{path}:{start}-{end}",
            "next_start": end if more else None,
            "truncated": more,
        }

    def tool_evidence_search(
        self,
        ticker,
        query,
        version=None,
        max_results=20,
        context_chars=200,
        prefix=None,
        cursor=None,
        max_scan_bytes=4_000_000,
    ):
        """Searches the raw bytes, so it misses a phrase that markup interrupts."""
        _at_most(50, max_results=max_results)
        _at_most(4_000_000, max_scan_bytes=max_scan_bytes)
        version, files = self.files(ticker, version, prefix)
        side = context_chars // 2
        matches = [
            {
                "path": path,
                "start": found.start(),
                "end": found.end(),
                "text": found[0].decode(),
                "context": data[max(found.start() - side, 0) : found.end() + side].decode(errors="replace"),
            }
            for path, data in files.items()
            for found in re.finditer(re.escape(query.encode()), data, re.IGNORECASE)
        ]
        end = int(cursor or 0) + max_results
        return {
            "available": True,
            "version": version,
            "matches": matches[end - max_results : end],
            "next_cursor": str(end) if end < len(matches) else None,
            "truncated": end < len(matches),
        }

    def tool_evidence_changes(self, ticker, from_version, to_version=None, cursor=None, limit=100):
        (from_version, old), (to_version, new) = (self.files(ticker, v) for v in (from_version, to_version))
        changes = {
            path: "added" if path not in old else "removed" if path not in new else "modified"
            for path in sorted({*old, *new})
            if old.get(path) != new.get(path)
        }
        page, flags = self._page(changes, cursor, limit)
        listed = [{"path": path, "change": changes[path]} for path in page]
        return {"from_version": from_version, "to_version": to_version, "changes": listed, **flags}

    def tool_get_coverage(self, ticker):
        folders = Counter(path.partition("/")[0] for path in self.files(ticker)[1])
        return {"ticker": ticker, "sources": [{"name": name, "files": n} for name, n in folders.items()]}

    def tool_gather(self, ticker, source=None, force=False):
        if force and not source:
            raise RpcError("force requires source")
        self.gathers.append({"call_id": f"fc-{len(self.gathers) + 1}", "ticker": ticker, "source": source})
        return {"call_id": self.gathers[-1]["call_id"]}

    def tool_status(self):
        return {"state": "done", **self.gathers[-1]} if self.gathers else {"state": "idle"}

    def tool_wiki_read(self, ticker, full=False):
        raise Unavailable(f"no page for {ticker}")

    def tool_wiki_neighbors(self, ticker, min_confidence=0):
        raise Unavailable(f"no page for {ticker}")

    def tool_wiki_search(self, query):
        return {"matches": []}

    def tool_skills_list(self):
        return {"skills": []}

    def tool_skill_read(self, skill, path="SKILL.md"):
        raise Unavailable(f"no skill {skill}")

    def tool_jev_evaluate(self, kind, artifact, evidence=None, metadata=None):
        return {"available": True, "kind": kind, "findings": []}

    def answer_file(self, request):
        query = request.query
        # As at S3, a URL signed for GET takes no other method and no second credential.
        if request.method != "GET" or query.get("signature") != self._sign(query):
            return Response(403, b"SignatureDoesNotMatch")
        if "Authorization" in request.headers:
            return Response(400, b"Only one auth mechanism allowed")
        if float(query["expires"]) < time.time():
            return Response(403, b"Request has expired")
        data = self.files(query["ticker"], query["version"])[1][request.path]
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", request.range or "")
        if not wanted or not self.honour_ranges:
            return Response(200, data)
        start, last = int(wanted[1]), min(int(wanted[2] or len(data)), len(data) - 1)
        if start > last:
            return Response(416, headers={"Content-Range": f"bytes */{len(data)}"})
        return Response(206, data[start : last + 1], {"Content-Range": f"bytes {start}-{last}/{len(data)}"})


def _at_most(most, **argument):
    [(name, value)] = argument.items()
    if type(value) is not int or not 1 <= value <= most:
        raise RpcError(f"{name} must be between 1 and {most}")
