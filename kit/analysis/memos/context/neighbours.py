"""What a source calls a cited figure, and what it calls the figures next to it."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from kit.analysis.figures.cell_periods import ROWS_IN_REACH
from kit.analysis.figures.cells import CellFigure
from kit.analysis.financials.wording import wordings
from kit.analysis.memos.context.clauses import Clause, subject_clause
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import METRIC, NUMBER, Outline
from kit.analysis.memos.context.reading import LONGEST_SENTENCE
from kit.analysis.memos.context.strangers import NO_NAME
from kit.analysis.memos.context.topics import Topics
from kit.documents.sentences import sentences_at

LONGEST_NAME = 80


class Axis(NamedTuple):
    """One way in which a figure is told from its siblings."""

    kind: str
    own: str
    others: list[str]


def axes_of(origin: Origin, reach: int) -> list[Axis]:
    if origin.sentence:
        return list(_in_prose(origin, subject_clause(origin.sentence.outline, origin.sentence.at), reach))
    return list(_in_table(origin.cell)) if origin.cell else []


def _in_table(cell: CellFigure) -> Iterator[Axis]:
    tidy, own = cell._table.tidy, cell._line
    number = next(number for number, line in enumerate(tidy.lines) if line is own)
    above, below = (
        tidy.lines[max(0, number - ROWS_IN_REACH) : number],
        tidy.lines[number + 1 :][:ROWS_IN_REACH],
    )
    # A row is a part of those that it is set in under, so it may go by their names.
    parents, indent = [], own.indent
    for line in reversed(above):
        if line.indent < indent:
            parents.append(line.label)
            indent = line.indent
    lines = [line for line in (*above, *below) if any(line.cells[1:]) and line.label not in parents]
    if cell.row_label:
        yield Axis("row", cell.row_label, _distinct([line.label for line in lines]))
    if own.section:
        sections = [line.section or "" for line in lines if line.label == own.label]
        yield Axis("part", own.section, _distinct(sections))
    if cell.heading:
        headers = [column.header for column in tidy.columns[1:] if column.type == "number"]
        yield Axis("column", cell.heading, _distinct([level for header in headers for level in header]))


def _distinct(labels: list[str]) -> list[str]:
    return [label for label in dict.fromkeys(labels) if 0 < len(label) <= LONGEST_NAME]


def _in_prose(origin: Origin, own: Clause, reach: int) -> Iterator[Axis]:
    document, (start, end) = origin.document, origin.place.statement_span
    nearby = sentences_at(document.content, max(0, start - reach), end + reach)
    texts: list[str] = []
    for text in (document.text[sentence.start : sentence.end] for sentence in nearby):
        # A narrow column may break a sentence after any word.
        is_broken = texts and texts[-1].split()[-1].islower() and texts[-1][-1].isalpha()
        texts.append(f"{texts.pop()} {text}" if is_broken else text)
    outlines = [
        origin.reader.outline(text) for text in texts if len(text) <= LONGEST_SENTENCE and "\t" not in text
    ]
    clauses = [subject_clause(outline, at) for outline in outlines for at in outline.places(NUMBER)]
    # What the sentence has before its first number may hold for all of them.
    opening = own.outline.text[: own.outline.tokens[own.at].start].lower()
    is_whole = not own.first
    for named in (_names, partial(_metrics, origin.lexicon)):
        if own_names := named(own):
            others = _distinct([name for clause in clauses for name in named(clause)[-1:]])
            shared = own.text.lower() if is_whole or _is_like_a_sibling(own_names[-1], others) else opening
            others = [name for name in others if _spelled(name) not in _spelled(f"{shared} {own.text}")]
            yield Axis("subject", own_names[-1], others)


def _spelled(text: str) -> str:
    """Without plurals and "the", by which one name may differ from sentence to sentence."""
    stems = (wordings(word)[0] for word in re.findall(r"[^\W_]+", text))
    return f" {' '.join(filter(None, stems))} "


def _is_like_a_sibling(own: str, others: list[str]) -> bool:
    return any(other != own and other.split()[0] == own.split()[0] for other in others)


def _metrics(lexicon: Topics, clause: Clause) -> list[str]:
    outline = clause.outline
    lists = [outline.source_of(at) for at in range(clause.first, clause.at) if outline.words[at] == METRIC]
    return [words[start:end] for words in lists for start, end, _ in lexicon.find(words.lower())]


def _names(clause: Clause) -> list[str]:
    """Each run of capitalised words before the number, such as "Data Center" or "Customer A"."""
    outline = clause.outline
    runs = groupby(range(clause.first, clause.at), lambda at: _is_name(outline, at))
    spans = [places for is_name, run in runs if is_name and (places := list(run))]
    return [outline.text[outline.tokens[run[0]].start : outline.tokens[run[-1]].end] for run in spans]


def _is_name(outline: Outline, at: int) -> bool:
    word, written = outline.words[at], outline.source_of(at)
    if word != word.lower() or written.islower() or not written[0].isalpha():
        return False
    if len(word) == 1:
        return at > 0 and _is_name(outline, at - 1)
    # Any word has a capital at the start of a sentence.
    is_subject = at or written.isupper() or re.match(r"(?:\S+ ){0,2}M ", outline.after(at))
    return bool(is_subject) and not NO_NAME.fullmatch(word)
