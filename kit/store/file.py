"""What a snapshot's list says of one file."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

Sha256 = Annotated[
    str,
    StringConstraints(pattern=r"^(sha256:)?[0-9a-fA-F]{64}$"),
    AfterValidator(lambda digest: digest[-64:].lower()),
]


class File(BaseModel):
    """One file of a snapshot. Only path, size and hash count towards the version."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    path: str
    size: int = Field(ge=0)
    sha256: Sha256
    form: str | None = None
    fiscal_year: int | None = None
    period_end: str | None = None
    filed: str | None = None
    source_url: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The fields that have a value. A server's signed URL and unknown fields are left out."""
        return {name: value for name, value in vars(self).items() if value is not None and name != "url"}

    def __repr_args__(self) -> Any:
        return self.to_json().items()
