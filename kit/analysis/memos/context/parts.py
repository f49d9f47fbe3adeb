"""A part of a company that the words take for something else: a subsidiary, or a discontinued business.

A part has many names, so these rules judge only words that say nothing but whose figure it is.
"""

import re
from itertools import islice

from kit.analysis.company_names import name_words
from kit.analysis.figures.cells import CellFigure
from kit.analysis.figures.units import PURE
from kit.analysis.memos.context.clauses import Clause, clause_of, whole
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import COMPANY, METRIC
from kit.analysis.memos.context.siblings import PREDICATE, stems_of
from kit.analysis.memos.context.topics import concept_words
from kit.analysis.memos.context.wording import Wording
from kit.documents.sentences import sentences_at

ROWS_READ = 120
MOST_MENTIONS = 200
# Of the sentences that name a business which was sold, at least this share say so.
TELLING_OF_DISPOSAL = 0.05
_THE_WHOLE = re.compile(
    r"(?i)(?:the )?(?:firm|company|corporation|group|consolidated|parent|holding company)(?:-?wide)?"
)
_A_BANK = re.compile(r"\b(?:Bank|N\.A)\b\.?$")
_OF_THE_WHOLE = re.compile(r"(?i)holders|subsidiaries|consolidated")
_OWNER_IN_TITLE = re.compile(r"((?:[A-Z][\w.]*,? )+(?:plc|Bank|N\.A\.|LLC|Ltd\.?|Limited|Inc\.))['’]s")
_A_PART = re.compile(r"(?i)\b(?:subsidiar\w+|segment|business|division|unit|region)\b")
_FOOTNOTE = re.compile(r" ?\(\w\)")
_DISCONTINUED = re.compile(r"(?i)(?<!including )(?<!before )(?<!excluding )(?<!and )discontinued operation")
_DISPOSAL = re.compile(r"(?i)discontinued op|\bsp[iu]n\b|\bspinoff|separation|divest|disposal|\bsale of")
_A_PRODUCT = ("drug", "product", "brand", "franchise")


def wrong_part_of_company(words: Wording, origin: Origin) -> str | None:
    return _subsidiary_as_whole(words, origin) or _discontinued_as_another(words, origin)


def _subsidiary_as_whole(words: Wording, origin: Origin) -> str | None:
    # A subsidiary's tag has a dimension, so no other tagged figure's table need be read.
    if (origin.tags and not origin.tags[0].dimensions) or not (cell := origin.cell):
        return None
    company = name_words(origin.document.content.company or "")
    if not (company and (subsidiary := _subsidiary(cell, company, origin.document.ticker))):
        return None
    # What a subsidiary owes or owns, so does its parent. A ratio, or a bank's capital, is its own.
    if cell.unit != PURE and not _A_BANK.search(subsidiary):
        return None
    telling = set(stems_of(subsidiary)) - set(stems_of(" ".join(company)))
    said = _own_words(words, _table_words(cell) - telling)
    claim = words.claim
    around = " ".join([claim.prose, claim.lead, *claim.headings, *(label.text for label in words.labels)])
    if _A_PART.search(around) or telling & set(stems_of(around)) or not all(map(_THE_WHOLE.fullmatch, said)):
        return None
    # Under a heading, a sentence with no subject may go on about what the one before it names.
    is_named = any(COMPANY in outline.words for outline in (words.outline, *words.labels))
    is_headed = words.companies and (words.cell or claim.lead in ("", *claim.headings))
    is_whole = said or is_named or is_headed
    return f"The words give it to the whole company, and it is of “{subsidiary}”" if is_whole else None


def _table_words(cell: CellFigure) -> set[str]:
    """With each label's initials, as CET1 is of "Common Equity Tier 1"."""
    tidy = cell._table.tidy
    labels = [tidy.title, cell.heading, *(line.label for line in tidy.lines[:ROWS_READ])]
    initials = ["".join(word[0] for word in label.split()) for label in labels]
    return {stem for stem in stems_of(" ".join(labels + initials)) if not _THE_WHOLE.fullmatch(stem)}


def _subsidiary(cell: CellFigure, company: tuple[str, ...], ticker: str) -> str | None:
    """One that its column, row or block names where another names the company, or that owns its table."""
    tidy = cell._table.tidy
    lines = tidy.lines[:ROWS_READ]
    for own, others in (
        (cell._column.header, [level for column in tidy.columns[1:] for level in column.header]),
        (
            [cell.row_label, cell.section],
            [name for line in lines for name in (line.label, line.section or "")],
        ),
    ):
        names = [_FOOTNOTE.sub("", name) for name in own]
        name = next((name for name in names if _is_subsidiary(name, company)), None)
        plain = (_FOOTNOTE.sub("", other) for other in others)
        if name and any(name_words(other) == company or _THE_WHOLE.fullmatch(other) for other in plain):
            return name
    # A subsidiary's initials start with its parent's, as "JPMSE" does.
    by_initials = re.findall(rf"\b({re.escape(ticker)}[A-Z]{{1,4}})['’]s", tidy.title)
    owners = _OWNER_IN_TITLE.findall(tidy.title) or (by_initials if len(ticker) > 1 else [])
    is_shared = (
        any(name_words(owner) == company for owner in owners) or " and " in tidy.title.partition("’s")[0]
    )
    return owners[0] if len(owners) == 1 and not is_shared else None


def _is_subsidiary(label: str, company: tuple[str, ...]) -> bool:
    name = name_words(label)
    is_name = all(not word.islower() or word in ("of", "and", "plc") for word in label.split())
    is_related = name[:1] == company[:1] or _A_BANK.search(label)
    return bool(is_name and is_related and set(name) - set(company)) and not _OF_THE_WHOLE.search(label)


def _discontinued_as_another(words: Wording, origin: Origin) -> str | None:
    """A name that the source uses, but hardly where it tells of what was sold or spun off."""
    names = [concept_words(tag.concept) for tag in origin.tags] or [origin.figure.row_label]
    if origin.sentence or not all(map(_DISCONTINUED.search, names)):
        return None
    said = [word for word in _own_words(words, set()) if word not in _A_PRODUCT]
    name, text = " ".join(said), origin.document.text
    if not said or any(word.islower() for word in said) or f" {name.lower()} " in text:
        return None
    places = list(islice(re.finditer(rf"(?i)\b{re.escape(name)}\b", text), MOST_MENTIONS))
    sentences = [one for place in places for one in sentences_at(origin.document.content, *place.span())]
    if sum(bool(_DISPOSAL.search(one.text)) for one in sentences) >= TELLING_OF_DISPOSAL * len(sentences):
        return None
    return f"The words give it to {name}, and it is of discontinued operations"


def _own_words(words: Wording, known: set[str]) -> list[str]:
    """Those of its labels, and up to its clause's end, that are no company, metric, period or `known`."""
    clause = clause_of(words.outline, words.at)._replace(first=0)
    return [word for each in (clause, *map(whole, words.labels)) for word in _unexplained(each, known)]


def _unexplained(clause: Clause, known: set[str]) -> list[str]:
    outline = clause.outline
    places = [at for at in range(clause.stop) if outline.words[at] not in (COMPANY, METRIC)]
    written = (outline.source_of(at) for at in places if not PREDICATE.fullmatch(outline.words[at]))
    return [word for word in written if not set(stems_of(word)) <= known]
