"""Words that repeat a row's label: the cited row's own, or that of another row of its table."""

import re
from itertools import islice

from kit.analysis.figures.fact import Fact
from kit.analysis.financials.wording import wordings
from kit.analysis.memos.context import governing
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import NUMBER
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.support import label_on_line

ROWS_REACH = 3000
SUBJECT_REACH = 250
ROWS_TRIED = 4
_NO_SUBJECT = {"", "it", "this", "that", "they"}
_NAMED_PART = re.compile(r"(?:\^|'s|its|P|[,;]) (?!total |net |consolidated )((?:[a-z][\w-]* ){1,3})$")
_ROW_LABEL = re.compile(r"(?m)^([^\t\n]{5,200})\t")
_VERB = re.compile(
    r"(?: (?:in|for|at|as of) [^,]{4,30})?(?: (?:was|were|of|totall?ed|came to|stood at)|:) \W{0,3}$"
)
_SALES = re.compile(r" (?:segment )?(?:net )?(?:sale|revenue)$")
_OPENING = re.compile(
    r"(?i)^(?:(?:in|for|at|as of) .{4,30}?\d\d, )?(?:(?:\S+ ){0,3}?\S+(?:['’]s| reported| had) )?"
)


def _subjects(words: Wording) -> set[str]:
    """What the number is said to be, in the spelling that labels are compared in."""
    if words.cell:
        return {wordings(label.text)[0] for label in words.labels}
    outline = words.outline
    if NUMBER in outline.before(words.at, 3) or outline.tokens[words.at].start > SUBJECT_REACH:
        return set()
    before = outline.text[: outline.tokens[words.at].start].lstrip()
    if not (verb := _VERB.search(before)):
        return set()
    subject = before[: verb.start()]
    whole = re.sub(r" (?:was|were|of)\W*$", "", before)
    return {wordings(text)[0] for each in (subject, whole) for text in (each, _OPENING.sub("", each))}


def _own_label(origin: Origin) -> str:
    return label_on_line(origin.tags[0]) if origin.tags else origin.figure.row_label


def names_own_row(words: Wording, origin: Origin) -> bool:
    subjects = _subjects(words) - {""}
    return bool(subjects) and any(
        wordings(label)[0] in subjects for label in (_own_label(origin), *origin.presented_labels)
    )


def wrong_part(words: Wording, origin: Origin) -> str | None:
    """The total is not "Gaming revenue", where the source's row "Gaming" is tagged as a part of it."""
    outline, place = words.outline, governing.metric_place(words.outline, words.at)
    if place is None or not origin.tags or origin.sentence or any(tag.dimensions for tag in origin.tags):
        return None
    if not (part := _NAMED_PART.search(outline.before(place))):
        return None
    text, total = origin.document.text, origin.tags[0]
    name = outline.text[outline.tokens[place - part[1].count(" ")].start : outline.tokens[place - 1].end]
    row = re.compile(rf"\n(?i:{re.escape(name)})(?: \(\d\))?\t.*")
    parts = [
        figure
        for found in islice(row.finditer(text), ROWS_TRIED)
        for figure in origin.place.file.within(found.start() + 1, found.end())
        if isinstance(figure, Fact) and figure.concept == total.concept
    ]
    is_part = parts and all(figure.dimensions and figure.value != total.value for figure in parts)
    return f"The words give it to “{name}”, which is a part of that total" if is_part else None


def wrong_row(words: Wording, origin: Origin) -> str | None:
    """It catches the lines that no vocabulary lists."""
    own, subjects = wordings(_own_label(origin))[0], _subjects(words) - _NO_SUBJECT
    if not origin.tags and not origin.topics:
        # In a table of segments, "Valves sales" is the row "Valves".
        subjects = {_SALES.sub("", subject) for subject in subjects}
    if not (own and subjects) or any(subject in own or own in subject for subject in subjects):
        return None
    if any(not topic.traits & {"broad"} and origin.is_surely(topic) for topic in words.metrics):
        return None
    if origin.tags:
        start = origin.place.start
        labels = _ROW_LABEL.findall(origin.document.text, max(0, start - ROWS_REACH), start + ROWS_REACH)
    else:
        lines = origin.cell._table.tidy.lines if origin.cell else []
        labels = [line.cells[0].text for line in lines[:ROWS_REACH] if line.cells[0]]
    other = next(
        (label for label in labels if wordings(label)[0] in subjects and not re.search(r"\d{4}", label)), None
    )
    if other is None:
        return None
    # A row may be a part of what its column, its section or the memo's own heading names.
    claim, figure = words.claim, origin.figure
    around = wordings(" ".join([claim.text, claim.lead, *claim.headings][::-1]))[0]
    if own in around or wordings(other)[0] in wordings(f"{figure.heading} {figure.section}")[0]:
        return None
    return f"“{other}” is another row of the source"
