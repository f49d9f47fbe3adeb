"""Words that name a sibling of the cited figure and not its own: a row, a column or a nearby subject."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kit.analysis.company_names import name_words
from kit.analysis.figures.cells import CellFigure
from kit.analysis.financials.wording import wordings
from kit.analysis.memos.context import directions, governing
from kit.analysis.memos.context.clauses import Clause, subject_clause, whole
from kit.analysis.memos.context.neighbours import Axis, axes_of
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD
from kit.analysis.memos.context.topics import Topic, concept_words
from kit.analysis.memos.context.wording import Wording

FEWEST_INITIALS = 3
# In characters of prose. A release gives each segment a few paragraphs.
NAMES_IN_REACH, METRICS_IN_REACH = 2500, 500
_WORD = re.compile(r"[^\W_]+")
_SILENT = frozenset({"", "and", "of", "the", "s", "in", "for", "total", "segment", "inc", "a"})
_PRONOUNS = frozenset({"it", "we", "our", "they", "their", "this", "that", "which", "there"})
_SALES = ("revenue", "revenues", "sales")
_VAGUE = frozenset({"other", "all", "net", "change", "amount", "balance", "company", "year", "gaap", "non"})
PREDICATE = re.compile(
    rf"{governing.LINKS}|{governing.REPORTS}|account(?:ed|s)|represent(?:ed|s)|contribut(?:ed|es)|up|its|will"
    r"|be|segment|business|division|unit|region|ratio|rate|guid(?:es|ed|ance)|expect(?:s|ed)|due|least|between|M"
)
_OPENS_PHRASE = re.compile(
    rf"(?<!\S)(?:\^|[PC,;:(—–]|'s|and|while|but|whereas|{governing.REPORTS}"
    r"|(?:\^|M|P) (?:in|for|from|of|to|at)|guid(?:es|ed) (?:to|for)|expects) (?:the |its )?(?:total )?$"
)
_ASIDE = re.compile(
    rf"\b(?:{governing.COMPARES}|excluding|ex|including|with|by|outside|despite|like) (?:the )?$"
)
# Any of these between a name and a number gives the number to something more than that name.
_TURNS_AWAY = re.compile(
    rf"\b(?:{governing.COMPARES}|and|with) |(?:{directions.MOVES}|took|brought) (?:[CP] |'s |\w+ )*M "
    r"|, (?:\S+ )*M "
)
_PART_AFTER = re.compile(r"(?:(?:of|in) (?:[\w-]+ ){0,2}M )?(?:in|from|for|came from) (?:the |its )?")
_ENDS_PHRASE = re.compile(r"$|[,;P] |(?:in|for|during|segment|business) ")


class _Word(NamedTuple):
    stem: str
    start: int
    end: int


def wrong_sibling(words: Wording, origin: Origin) -> str | None:
    clauses = [subject_clause(words.outline, words.at), *map(whole, words.labels)]
    # Reading a table costs more than all other rules, and a tag has settled the usual words.
    has_own_words = any(_may_name_sibling(clause, origin) for clause in clauses)
    if origin.tags and not has_own_words:
        return None
    said = [_words_of(clause) for clause in clauses]
    claim = words.claim
    captions = [*claim.headings, claim.lead if words.cell or claim.lead.rstrip().endswith(":") else ""]
    present = {word.stem for each in said for word in each} | set(stems_of(" ".join(captions)))
    axes = axes_of(origin, NAMES_IN_REACH if has_own_words else METRICS_IN_REACH)
    members = [concept_words(member) for tag in origin.tags for member in tag.dimensions.values()]
    known = set(stems_of(" ".join([*members, *(axis.own for axis in axes)])))
    company = set(name_words(origin.document.content.company or ""))
    for axis in axes:
        own = {*stems_of(axis.own), *_initials(axis.own)} - company
        for sibling in axis.others:
            stems = stems_of(sibling)
            if set(stems) <= known | company | _VAGUE or (own - set(stems)) & present:
                continue
            for clause, each in zip(clauses, said, strict=True):
                for first, last in _mentions(clause, each, sibling, known):
                    if _is_subject(clause, first, last, known) and _differs(
                        clause, first, last, sibling, axis, origin
                    ):
                        return f"The words give it to “{sibling}”, which is another {axis.kind} of the source"
    return None


def _may_name_sibling(clause: Clause, origin: Origin) -> bool:
    """It has initials, or an unusual word that the source has near the figure and not on its own line."""
    outline, text, start = clause.outline, origin.document.text, origin.place.start
    places = [at for at in range(clause.first, clause.stop) if not PREDICATE.fullmatch(outline.words[at])]
    if any(outline.source_of(at).isupper() for at in places if outline.words[at].isalpha()):
        return True
    near = text[max(0, start - NAMES_IN_REACH) : start + NAMES_IN_REACH].lower()
    own = "" if origin.sentence else text[text.rfind("\n", 0, start) + 1 : start].lower()
    stems = {stem for at in places for stem in stems_of(outline.words[at])} - _VAGUE - _PRONOUNS
    return any(stem.removesuffix("y") in near and stem not in own for stem in stems)


def _stem(word: str) -> str:
    """The A of "Customer A" is no article."""
    return word if word == "A" else wordings(word)[0]


def stems_of(label: str) -> list[str]:
    label = re.sub(r"\(\w\)", "", label)
    return [stem for word in _WORD.findall(label) if (stem := _stem(word)) not in _SILENT]


def _initials(label: str) -> list[str]:
    letters = "".join(word[0] for word in _WORD.findall(label) if word[0].isupper())
    return [_stem(letters)] if len(letters) >= FEWEST_INITIALS else []


def _words_of(clause: Clause) -> list[_Word]:
    tokens = [token for token in clause.outline.tokens[clause.first : clause.stop] if token.word != PERIOD]
    found = (
        word
        for token in tokens
        if token.word != NUMBER
        for word in _WORD.finditer(clause.outline.text, token.start, token.end)
    )
    return [_Word(stem, *word.span()) for word in found if (stem := _stem(word[0])) not in _SILENT]


def _mentions(clause: Clause, said: list[_Word], label: str, known: set[str]) -> Iterator[tuple[int, int]]:
    """The first and last token of each: whole, by initials, up to a comma, or without a shared end."""
    stems, outline = stems_of(re.sub(r"\([^()]*\)", "", label)), clause.outline
    spellings = [stems, _initials(label), stems_of(label.partition(",")[0])]
    while stems and stems[-1] in known:
        spellings.append(stems := stems[:-1])
    for spelling in spellings:
        for at in range(len(said)) if set(spelling) - known - _VAGUE else ():
            if [word.stem for word in said[at : at + len(spelling)]] == spelling:
                start, end = said[at].start, said[at + len(spelling) - 1].end
                first, last = outline.index_at(start), outline.index_at(end - 1)
                rest = outline.lowered[end : outline.tokens[last].end].strip()
                if outline.tokens[first].start == start and rest in ("", *_SALES):
                    yield first, last


def _is_subject(clause: Clause, first: int, last: int, known: set[str]) -> bool:
    """Whether the number is said to be of what these tokens name, which are not merely mentioned."""
    outline = clause.outline
    if first > clause.at:
        is_part = _PART_AFTER.fullmatch(outline.between(clause.at, first))
        return bool(is_part and _ENDS_PHRASE.match(outline.between(last, len(outline.words))))
    while (
        first > clause.first
        and outline.words[first - 1].islower()
        and _stem(outline.words[first - 1]) in known
    ):
        first -= 1
    before = outline.before(first)
    is_listed = before.endswith(("and ", ", ")) and first > clause.first + 2 and not before.endswith("P , ")
    if is_listed or not _OPENS_PHRASE.search(before) or _ASIDE.search(before):
        return False
    between = outline.words[last + 1 : clause.at]
    is_opening = before == "^ in " and between[:1] == [","]
    return not _TURNS_AWAY.search("".join(f"{word} " for word in between[is_opening:])) and all(
        PREDICATE.fullmatch(word) or _stem(word) in known for word in between
    )


def _differs(clause: Clause, first: int, last: int, sibling: str, axis: Axis, origin: Origin) -> bool:
    """A metric has many names, so it differs only from another metric. Any other name differs as it is."""
    tokens = clause.outline.tokens[first : last + 1]
    if all(token.word == COMPANY for token in tokens):
        return False
    if any(token.word not in (METRIC, COMPANY) for token in tokens) or not _is_standard(sibling, origin):
        return True
    named: list[Topic] = [topic for token in tokens if token.word == METRIC for topic in token.values]
    own = [topic for _, _, topic in origin.lexicon.find(axis.own.lower())]
    return bool(named and own and axis.kind != "row" and not origin.tags) and not any(
        "broad" in topic.traits
        or origin.lexicon.shown_in(topic, _all_labels(origin, axis))
        or any(topic.name in each.stands_for for each in own)
        for topic in named
    )


def _is_standard(label: str, origin: Origin) -> bool:
    """ "Services revenue" is a metric, while the row "Services" is only a name."""
    return any(origin.lexicon.find(label.lower()))


def _all_labels(origin: Origin, axis: Axis) -> str:
    figure = origin.figure
    return " ".join(
        [axis.own, *([figure.row_label, figure.heading] if isinstance(figure, CellFigure) else [])]
    )
