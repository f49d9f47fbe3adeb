"""Adding files to a kit server, over plain HTTP beside its MCP endpoint.

POST /uploads takes an AddRequest. The server publishes it, or names the bytes that it lacks. Each of those is
sent with PUT /uploads/SHA256, and then the request is made again. The server remembers nothing in between.
"""

from pydantic import BaseModel, ConfigDict, Field

from kit.store.file import File, Sha256
from kit.store.intake import AddedFile
from kit.wire import Model

PATH = "/uploads"
MAX_FILES = 50_000


class FileToUpload(BaseModel):
    """It has no form or period, since the server reads those from the bytes."""

    model_config = ConfigDict(defer_build=True)

    path: str
    size: int = Field(ge=0)
    sha256: Sha256

    def to_file(self) -> File:
        return File(path=self.path, size=self.size, sha256=self.sha256)


class AddRequest(BaseModel):
    model_config = ConfigDict(defer_build=True)

    ticker: str
    files: list[FileToUpload] = Field(min_length=1, max_length=MAX_FILES)
    replace: bool = False
    check_stored: bool = False
    """Read the bytes that the server has already, and ask for any that are damaged."""


class AddReply(Model):
    """It has `missing`, or `version`, or `error`."""

    missing: list[str] = []
    version: str | None = None
    files: list[AddedFile] = []
    error: str | None = None
    kind: str = "ServerError"
