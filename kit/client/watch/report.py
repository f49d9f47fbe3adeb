"""What a watch found."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.display import count, dtypes, highlight, shortened
from kit.wire.evidence import Skipped

FAILED, NEWS = 1, 2
"""The bits of the exit status."""
PASSAGE_SHOWN = 500
_PAGE_STYLE = Markup(
    "<style>:root{color-scheme:light dark}blockquote p{margin:.2em 0}"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:52em;margin:2em auto;padding:0 1em}"
    "blockquote{border-left:3px solid #8885;margin:.3em 0 1em;padding-left:1em}</style>"
)
_NOUNS = {
    "filing": "new filing",
    "stale": "stale claim",
    "failed": "failed citation",
    "change": "main change",
    "task": "new task",
}
_JSON_KEYS = {"filing": "filings", "stale": "stale", "failed": "failed", "change": "changes", "task": "tasks"}


@dataclass(frozen=True)
class News:
    """One thing to report. What does not apply to its `kind` is None.

    `kind` is "filing", "change" (one of the five main changes in a new file's risks or guidance), "stale",
    "failed" (a citation that does not verify) or "task".
    """

    kind: Literal["filing", "change", "stale", "failed", "task"]
    text: str
    """The filing's name, the changed passage, or the memo's sentence."""
    ticker: str | None = None
    path: str | None = None
    """The new filing."""
    document: str | None = None
    """The memo, notebook or wiki page."""
    where: str | None = None
    """The place in the document. For a change, "risks" or "guidance"."""
    status: str | None = None
    """How the claim is stale, how the citation failed, or how the passage changed."""
    quote: str | None = None
    """The citation's text, or the task's id."""
    locator: str | None = None
    note: str | None = None
    markdown: str | None = None
    """The newer citation, or that of the changed passage."""
    is_new: bool = field(default=True, repr=False)


class WatchReport(PartialRows[News]):
    """A row for each thing that is new since the last run. `skipped` has what failed."""

    _skipped_as, _skipped_noun = "Failed", "problem"
    columns = dtypes("kind text ticker path document where status quote locator note markdown")

    def __init__(
        self, items: Sequence[News], documents: int, problems: Iterable[Skipped], remarks: Iterable[str]
    ) -> None:
        super().__init__((item for item in items if item.is_new), skipped=problems, remarks=remarks)
        self.outstanding = [item for item in items if not item.is_new]
        """The stale and failed citations that an earlier run reported."""
        self.documents = documents
        self.page: Path | None = None
        """Where the HTML report was written."""

    @property
    def exit_status(self) -> int:
        """0 for nothing new, 2 for news, 1 if something failed, and 3 for both."""
        return (NEWS if len(self._whole) else 0) | (0 if self.complete else FAILED)

    def to_json(self) -> Any:
        return {
            "news": bool(len(self._whole)),
            "summary": self._title(),
            **{
                key: [self._record(row) for row in self if row.kind == kind]
                for kind, key in _JSON_KEYS.items()
            },
            "outstanding": list(map(self._record, self.outstanding)),
            "documents": self.documents,
            "page": self.page and str(self.page),
            **self._gaps_json(),
        }

    def to_html(self) -> str:
        """All of it as one page that needs no other file and loads nothing."""
        from kit.analysis.source_view.web_page import web_page

        return web_page("Watch report", _PAGE_STYLE, Markup(self.all()._repr_html_()))

    def _title(self) -> str:
        tally = Counter[str](row.kind for row in self)
        news = ", ".join(count(tally[kind], noun) for kind, noun in _NOUNS.items() if tally[kind])
        return self._marked(f"Watched {count(self.documents, 'document')}: {news or 'nothing new'}")

    def _notes(self, limit: int | None) -> list[str]:
        earlier = f"Reported before, and not yet mended: {count(len(self.outstanding), 'citation')}."
        return [*super()._notes(limit), *([earlier] if self.outstanding else [])]

    def _text_body(self, limit: int | None) -> str:
        lines = []
        for title, items in _grouped(self._rows[:limit]):
            lines += ["", title]
            for item in items:
                lines.append(f"  {_label(item)}{shortened(item.text, PASSAGE_SHOWN)}")
                details = (item.note, item.markdown) if item.document else ()
                lines += [f"      {detail}" for detail in details if detail]
        return "\n".join([*lines, *([f"\nThe report is in {self.page}."] if self.page else [])])

    def _html_body(self, limit: int) -> Markup:
        earlier = Markup("<details><summary>Reported before</summary>{}</details>")
        return _as_html(self._rows[:limit]) + (
            earlier.format(_as_html(self.outstanding)) if self.outstanding else ""
        )


def _grouped(items: Sequence[News]) -> Iterator[tuple[str, list[News]]]:
    """Each document with its claims, and each filing with its changes."""
    groups: dict[tuple[str | None, ...], list[News]] = {}
    for item in items:
        groups.setdefault((item.document, item.ticker, item.path), []).append(item)
    for first, *rest in groups.values():
        if first.kind == "filing":
            yield f"{first.text} ({first.path})", rest
        else:
            yield first.document or f"{first.ticker} {first.path}", [first, *rest]


def _label(item: News) -> str:
    if item.kind == "task":
        return ""
    if item.kind == "change":
        return f"{item.status} in {item.where}: "
    return f"{item.status}, {item.where}: "


def _as_html(items: Sequence[News]) -> Markup:
    section = Markup("<h3>{}</h3>{}")
    return Markup().join(
        section.format(title, Markup().join(map(_entry, own))) for title, own in _grouped(items)
    )


def _entry(item: News) -> Markup:
    label = _label(item)
    text = item.text if hasattr(item.text, "__html__") else shortened(item.text, PASSAGE_SHOWN)
    before, quote, after = (
        text.partition(item.quote) if item.quote and item.kind != "task" else (text, "", "")
    )
    words = highlight(before, quote, after) if quote else text
    html = Markup("<p><b>{}</b>{}</p>").format(label[:1].upper() + label[1:], words)
    details = Markup("<p>{}</p>").format(item.note) if item.note and item.document else Markup()
    if item.markdown and item.document:
        from kit.analysis.memos.memo import Memo

        details += Markup("<p>Newer: {}</p>").format(Memo(item.markdown).links[0].quote)
    if item.markdown:
        citation = '<details><summary>Citation</summary><pre style="user-select:all">{}</pre></details>'
        details += Markup(citation).format(item.markdown)
    return html + (Markup("<blockquote>{}</blockquote>").format(details) if details else "")
