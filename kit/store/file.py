"""What a snapshot's list says of one file."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, computed_field

from kit.net.secrets import public_url

Sha256 = Annotated[
    str,
    StringConstraints(pattern=r"^(sha256:)?[0-9a-fA-F]{64}$"),
    AfterValidator(lambda digest: digest[-64:].lower()),
]
_MAY_HOLD_CREDENTIAL = re.compile("[?@;#]")


class File(BaseModel):
    """One file of a snapshot. Only path, size and hash count towards the version."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    path: str
    size: int = Field(ge=0)
    sha256: Sha256
    form: str | None = None
    kind: str | None = None
    """annual, quarterly, current, release, transcript or other. Or unknown, where reading did not tell."""
    fiscal_year: int | None = None
    fiscal_period: str | None = None
    """FY, Q1 to Q4, H1 or H2."""
    period_end: str | None = None
    filed: str | None = None
    recorded_url: str | None = Field(default=None, alias="source_url", exclude=True)
    """As the list has it. An earlier release left some credentials in, so show only `source_url`."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def source_url(self) -> str | None:
        """Where the file came from, without any credential."""
        url = self.recorded_url
        try:
            return public_url(url) if url and _MAY_HOLD_CREDENTIAL.search(url) else url
        except ValueError:
            return None

    def to_json(self) -> dict[str, Any]:
        """The fields that have a value. A server's signed URL and unknown fields are left out."""
        return self._fields_with(self.source_url)

    def _fields_with(self, source_url: str | None) -> dict[str, Any]:
        fields = {**vars(self), "url": None, "recorded_url": None, "source_url": source_url}
        return {name: value for name, value in fields.items() if value is not None}

    def __repr_args__(self) -> Any:
        return self.to_json().items()
