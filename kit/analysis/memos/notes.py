"""What goes with a mark: a remark that shows at once where something is amiss, and its folded source."""

from markupsafe import Markup

from kit.analysis.memos.check import Check
from kit.analysis.memos.marks import Mark
from kit.analysis.memos.uncited import Uncited
from kit.analysis.quoting.citation import to_paste
from kit.analysis.quoting.excerpt import Excerpt
from kit.display import shortened

QUOTED = 60
# Pictures of PDFs are left out after so many bytes of them, and their words remain.
PICTURE_BYTES = 4_000_000

_SOUND = ("verified", "calculated", "assumed")
# An untrusted notebook keeps only inline styles, and a remark must not read as the memo's next paragraph.
_REMARK = Markup(
    '<p class="remark {}" style="border-left-style:solid;padding-left:.8em;font-size:85%">'
    '<b class="sign">{} {}:</b> {} {}{}</p>'
)
_LINE = Markup("<div>{}</div>")
_QUIET = Markup('<div class="quiet">{}</div>')


def remark(mark: Mark) -> Markup:
    about = mark.about
    if about is None or mark.outcome in _SOUND:
        return Markup()
    if isinstance(about, Uncited):
        words, said = about.figure, [about.reason]
        opening = "uncited" if mark.outcome == "uncited" else "not in the cited source"
    else:
        words, said, opening = (
            about.quote,
            [about.newer.note if about.newer else None, about.reason],
            mark.label,
        )
    if not any(said):
        return Markup()
    reason, detail = about.reason or "", None
    if isinstance(about, Check) and mark.outcome == "wrong":
        detail = about.difference or (None if (about.description or "") in reason else about.description)
    return _REMARK.format(
        mark.outcome,
        mark.sign,
        opening.capitalize(),
        f"“{shortened(words, QUOTED)}”." if words and not reason.startswith(words) else "",
        " ".join(filter(None, said)),
        Markup("<br>{}").format(detail) if detail else "",
    )


def suggestion(mark: Mark) -> Markup:
    """For a number that has no link of its own."""
    number = mark.about
    if not (isinstance(number, Uncited) and number.suggestion and mark.outcome not in _SOUND):
        return Markup()
    return to_paste(number.suggestion, f"Suggested link for {number.figure}: {number.description}")


class SourceNotes:
    """The sources of one memo, which may cite a place many times."""

    def __init__(self) -> None:
        self._views: dict[str, Markup] = {}
        self._room = PICTURE_BYTES

    def name(self, check: Check) -> str:
        if check.passage:
            return str(check.passage.source)
        return "Calculation" if check.kind == "calculation" else check.where

    def body(self, check: Check) -> Markup:
        """A calculation opens to its formula and inputs, and each input to its source."""
        parts = [_LINE.format(check.description)] if check.description else []
        for given in check.inputs:
            line = Markup('<details class="input"><summary><b>{}</b> = {} · {}</summary>{}</details>')
            parts.append(
                line.format(given.label, given.description, given.passage.source, self._view(given.passage))
            )
        if check.passage:
            parts.append(self._view(check.passage))
        elif not check.inputs:
            parts.append(_QUIET.format(check.locator))
        if check.reason and check.status == "verified" and not (check.gone or check.stale):
            parts.append(_QUIET.format(check.reason))
        if check.newer and check.newer.markdown:
            parts.append(to_paste(check.newer.markdown, "The newer citation"))
        return Markup().join(parts)

    def _view(self, passage: Excerpt) -> Markup:
        key = f"{passage.locator} {passage._view.start}-{passage._view.end}"
        is_pictured = passage._view.document.content.kind == "pdf"
        if is_pictured and self._room <= 0:
            left_out = _QUIET.format("The memo has too many pictures to show this one. `kit open` shows it.")
            return passage._view.html(pictures=False) + left_out + passage._file_line()
        if key not in self._views:
            self._views[key] = passage._view.html() + passage._file_line()
        self._room -= len(self._views[key]) if is_pictured else 0
        return self._views[key]
