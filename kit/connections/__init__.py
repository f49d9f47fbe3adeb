"""Guarded, secret-backed HTTP, for sources and agents.

github = define_connection(
    id="github-api",
    origin="https://api.github.com",
    path_prefix="/repos/",
    headers={"Authorization": bearer(use_secret("GITHUB_TOKEN"))},
)
response = await github.fetch("/repos/python/cpython")
"""

from kit.connections.connection import Connection, Session, Stream, define_connection
from kit.connections.secrets import Secret, bearer, use_secret
from kit.net.secrets import redact

__all__ = [
    "Connection",
    "Secret",
    "Session",
    "Stream",
    "bearer",
    "define_connection",
    "redact",
    "use_secret",
]
