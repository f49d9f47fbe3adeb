"""Which of the lines over a table's first figures belong to it, and which of those are headings."""

import re

from kit.documents.tables import captions
from kit.documents.tables.headers import PERIOD
from kit.documents.tables.layout.block import (
    MAX_HEADING_LINES,
    MAX_ROW_GAP,
    SENTENCE,
    SHORT_HEADING,
    LineBlock,
    crosses,
    overlap,
)
from kit.documents.tables.layout.lines import PrintedLine
from kit.documents.tables.layout.regions import Region
from kit.documents.tables.layout.rows import DANGLING, runs_into
from kit.documents.tables.layout.span_costs import DATE

# In heights of a line.
MAX_HEADING_GAP, MAX_TIER_GAP = 1.6, 6
MAX_LEADING_LINES = 8
# How far from the middle of the page a centred title may be, as a share of its width.
OFF_CENTRE = 0.025

_INTRODUCES = re.compile(r"\b(?:follows|following|below)\b.*:$")
_REMARK = re.compile(r"(?i)\W*(?:unaudited|continued)\W*")
_PERIOD = re.compile(rf"{PERIOD.pattern}|(?i:months|weeks|year)")


def add_header(block: LineBlock, region: Region, floor: int) -> None:
    """Go up past the labels that open the body, then take every line that stands over the values."""
    block.left = min(line.left for line in block.body)
    block.reach = max(block.longest, (block.left + block.edge) / 2)
    body = block.first
    while body > floor and block.first - body < MAX_LEADING_LINES and _leads_body(region, body - 1, block):
        body -= 1
    top = index = body
    while index > floor and body - index < MAX_HEADING_LINES:
        index -= 1
        line = region[index]
        gap = (region[index + 1].top - line.bottom) / line.height
        values = block.values(line)
        if len(line.runs) == 1 and (gap > 0.5 or top < body) and _INTRODUCES.search(line.text):
            break
        is_short = len(line.text) < SHORT_HEADING or (
            line.runs[0].bold and line.left > block.edge and not _is_centred(line, region)
        )
        is_plain = values and (line.has_columns or (_PERIOD.search(line.text) and is_short))
        is_tier = len(values) == len(line.runs) > 1 and all(run.bold for run in values)
        if gap > (MAX_TIER_GAP if is_tier else MAX_ROW_GAP if top == body or is_plain else MAX_HEADING_GAP):
            break
        is_caption = len(line.runs) == 1 and values and captions.is_scale_note(line.text)
        is_remark = _REMARK.fullmatch(line.text) or (len(line.runs) == 1 and captions.stated_scale(line.text))
        is_remark = is_remark or (len(line.runs) == 1 and gap > 1 and not PERIOD.search(line.text))
        if (top < body and is_remark and _is_centred(line, region)) or block.is_comment(line):
            break
        if top < body and is_caption and gap > 1:
            break
        if _is_heading_line(line, block, region) or (
            top == index + 1 < body and _tops(line, region[top], block)
        ):
            top = index
        elif crosses(line, block) or top - index > 2 or gap > 1 or captions.is_title(line.text):
            break
    for index in range(body, block.first):
        line = region[index]
        if _states_scale(line) and (index == body or top == body):
            top, body = index if top == body else top, index + 1
            break
    if top == body:
        body = top = _start_without_headings(block, region, body)
    block.header, block.body, block.first = region[top:body], region[body : block.last], top


def release_rows(block: LineBlock) -> None:
    """Rows of words over the first figures pass for headings, but stand under the headings' last stroke."""
    header = block.header
    ruled = [at for at, line in enumerate(header) if line.rules and block.values(line)]
    rest = header[ruled[-1] + 1 :] if ruled else []
    first = next((line for line in rest if block.values(line)), None)
    if first is None or any(captions.stated_scale(line.text) for line in rest):
        return
    label, *values = first.runs
    is_labelled = values and label.right < block.values(header[ruled[-1]])[0].left and not label.bold
    are_periods = all(_PERIOD.search(run.text) for line in rest for run in block.values(line))
    if is_labelled and label.text[0] != "(" and not are_periods:
        block.header, block.body = header[: ruled[-1] + 1], rest + block.body


def _states_scale(line: PrintedLine) -> bool:
    short = len(line.text) < 30 and not line.text.endswith(":")
    return captions.is_scale_note(line.text) or (short and captions.stated_scale(line.text) is not None)


def _leads_body(region: Region, index: int, block: LineBlock) -> bool:
    line = region[index]
    near = region[index + 1].top - line.bottom < MAX_ROW_GAP * line.height
    prose = len(line.runs) == 1 and crosses(line, block) and SENTENCE.search(line.text)
    values = block.values(line)
    # A cell of words may wrap upwards from the first row.
    wraps = region[index + 1].top - line.bottom < line.height / 3 and not any(
        run.bold or any(overlap(run, figure) for figure in block.figures) for run in values
    )
    are_dates = all(DATE.fullmatch(run.text) for run in values)
    in_words = (
        wraps and not are_dates and all(any(overlap(run, words) for words in block.words) for run in values)
    )
    return near and (in_words or block.has_worded_amounts(line) or not values) and not prose


def _start_without_headings(block: LineBlock, region: Region, highest: int) -> int:
    """With no headings to mark the top, only the lines close above the first figures belong."""
    first = block.first
    while first > highest:
        line = region[first - 1]
        tight = region[first].top - line.bottom < 0.8 * line.height
        if not tight or crosses(line, block) or SENTENCE.search(line.text) or captions.is_title(line.text):
            break
        first -= 1
    return first


def _tops(line: PrintedLine, below: PrintedLine, block: LineBlock) -> bool:
    """Whether it is the first line of one column's long heading."""
    is_near = below.top - line.bottom < line.height / 4
    close = is_near and abs(line.height - below.height) < line.height / 10
    if not block.values(line) and len(block.values(below)) < len(below.runs):
        # A note over the labels may be in smaller type than the headings beside it.
        is_cut = line.text.count("(") > line.text.count(")") or DANGLING.search(line.text)
        return bool(is_near and is_cut) or (close and runs_into(line.text, below.text))
    beneath = [run for run in block.values(below) if overlap(run, line.runs[0])]
    return close and len(beneath) == 1 < len(below.runs) and line.left > block.reach


def _is_heading_line(line: PrintedLine, block: LineBlock, region: Region) -> bool:
    values = block.values(line)
    if not values or (len(values) < len(line.runs) and not line.has_columns):
        return False
    if len(line.runs) > 1 and line.has_columns:
        return True
    if SENTENCE.search(line.text) and line.left < block.left + line.height:
        return False
    if captions.is_title(line.text):
        # Such as "Shareowners of Tolvane Mills Company", over some of the columns.
        return " of " in line.text and line.left > block.edge and not _is_centred(line, region)
    if not _is_centred(line, region):
        return True
    well_right = line.left > block.edge + (max(each.right for each in block.body) - block.edge) / 8
    is_short = len(line.text) < SHORT_HEADING or captions.is_scale_note(line.text)
    return line.left > block.edge and (well_right or is_short or bool(PERIOD.search(line.text)))


def _is_centred(line: PrintedLine, region: Region) -> bool:
    left, right = min(each.left for each in region), max(each.right for each in region)
    return abs((line.left + line.right) - (left + right)) / 2 < OFF_CENTRE * (right - left)
