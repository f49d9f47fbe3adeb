"""A listed file's form, kind and period: what its source said, with what the document itself says."""

from typing import NamedTuple, Self

from kit.documents import Text
from kit.documents.forms import ANNOUNCEMENTS, kind_named, kind_of
from kit.store.file import File


class Description(NamedTuple):
    """What a document says of itself."""

    form: str | None = None
    kind: str | None = None
    fiscal_year: int | None = None
    fiscal_period: str | None = None
    period_end: str | None = None
    filed: str | None = None
    legible: bool = False

    @classmethod
    def of(cls, text: Text) -> Self:
        if text.report_kind == "other" and 1 in text.unread_pages:
            return cls()
        return cls(
            text.form,
            text.report_kind,
            text.fiscal_year,
            text.fiscal_period,
            text.period_end,
            text.filed,
            True,
        )

    def applied_to(self, file: File) -> File:
        own = self if self.legible else _by_name(file.path)
        form = file.form or own.form
        kind = kind_named(form) or kind_of(form)
        if not form or (kind == "current" and own.kind in (*ANNOUNCEMENTS, "unknown")):
            kind = own.kind or "other"
        # A source knows a report's period, but lists a current report's exhibits under the day of the event.
        # A list with no source has only what an earlier release read.
        if kind_of(form) == "current" and kind in ANNOUNCEMENTS:
            period_end = own.period_end
        elif file.recorded_url and kind != "current":
            period_end = file.period_end or own.period_end
        else:
            period_end = own.period_end or file.period_end
        # An exhibit's own period counts only if its kind does.
        named = own if own.form or own.kind == kind else Description()
        return file.model_copy(
            update={
                "form": form,
                "kind": kind,
                "fiscal_year": named.fiscal_year or file.fiscal_year,
                "fiscal_period": named.fiscal_period or file.fiscal_period,
                "period_end": period_end,
                "filed": file.filed or own.filed,
            }
        )


def _by_name(path: str) -> Description:
    from kit.documents.announcements import read_file_name

    found = read_file_name(path.rpartition("/")[2])
    return Description(None, found.kind, found.fiscal_year, found.fiscal_period)
