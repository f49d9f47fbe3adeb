"""The relations that one filing states."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kit.analysis.company_names import name_words
from kit.analysis.relations import grammar
from kit.analysis.relations.grammar import Kind, Reading
from kit.analysis.relations.names import ProperName, lists_in, names_in
from kit.analysis.relations.usage import NameUsage, listed_subsidiaries
from kit.documents import Text
from kit.documents.sentences import BULLETS, Sentence, find_sentences

LONGEST_SENTENCE = 1500
SEVERAL = 3
MOST_ROWS = 20
_FIGURES = re.compile(r"(?=.*\d)[\s\d.,%$*<()–—-]+")
_WORTH_READING = re.compile(
    r"ompet|ival|ustomer|lient|istributor|holesaler|eseller|icensee|uppl|endor|oundr|ontract|ource|urchas"
    r"|buy|obtain|procure|anufactur|abricat|ssembl|produce|host|make|sell|sold|ales to|ship|account|represent"
    r"|comprised|rel[yi]|depend|to provide|evenues? from"
)
_FOLLOWED_BY_NOUN = re.compile(
    r"[-‑/®™]|['’]s? (?=[a-z])| (?!(?:and|or|as|to|for|in|on"
    r"|at|of|with|who|which|that|is|are|was|were|has|have|had"
    r"|each|all|both|together|among|under|pursuant|through|by"
    r"|from|during|also|but|may|will|can|could|would|because"
    r"|makes?|competes?|accounts?|represents?|remains?"
    r"|manufactures?|supplies|supply|produces?|assembles?|hosts?"
    r"|fabricates?|offers?|provides?|including|representing|accounting|having|using|\w+(?:ed|ly))\b)[a-z]"
)


class StatedRelation(NamedTuple):
    """A relation, and the span of its sentence. `lead` is that of the sentence that opens its list."""

    kind: Kind
    name: str
    short: str | None
    span: tuple[int, int]
    lead: tuple[int, int] | None


def relations_in(content: Text) -> list[StatedRelation]:
    sentences = [sentence._replace(text=_tidy(sentence.text)) for sentence in find_sentences(content)]
    usage = NameUsage([sentence.text for sentence in sentences], content.company or "")
    subsidiaries = listed_subsidiaries(content.text)
    following = {one.start: other.text[:LONGEST_SENTENCE] for one, other in pairwise(sentences)}
    stated = []
    for sentence, lead in _with_leads(content, sentences):
        listed_as = lead and grammar.introduced(lead.text[-LONGEST_SENTENCE:])
        for reading, names in _readings(sentence.text, following.get(sentence.start, ""), listed_as):
            full = [usage.full_name(name) for name in names]
            said = reading.of_companies or any(name.has_legal_form for name in full)
            stated += [
                StatedRelation(reading.kind, name.text, name.short, sentence[:2], lead and lead[:2])
                for name in full
                if usage.is_company(name, said=said, among_others=len(full) >= SEVERAL)
            ]
    for kind, lead, row, name in _table_rows(sentences):
        name = usage.full_name(name)
        if usage.is_company(name, said=False, among_others=True):
            stated.append(StatedRelation(kind, name.text, name.short, row[:2], lead[:2]))
    return [each for each in stated if name_words(each.name) not in subsidiaries]


def _table_rows(sentences: Sequence[Sentence]) -> Iterator[tuple[Kind, Sentence, Sentence, ProperName]]:
    """Each row that is a name and its figures, under a sentence that says whose they are."""
    for at, lead in enumerate(sentences):
        if len(lead.text) <= LONGEST_SENTENCE and (kind := grammar.tabulated(lead.text)):
            for row in sentences[at + 1 : at + 1 + MOST_ROWS]:
                name = next(names_in(row.text[:LONGEST_SENTENCE]), None)
                if name and name.start == 0 and _FIGURES.fullmatch(row.text, name.end):
                    yield kind, lead, row, name
                elif "\t" not in row.text and row.text.endswith((".", ":")):
                    break


def _tidy(text: str) -> str:
    """A tab still marks a table's row. PDFium gives U+FFFE for a hyphen that ends a line."""
    return text if "\t" in text else " ".join(text.replace("\ufffe", "-").split())


def _with_leads(content: Text, sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, Sentence | None]]:
    """The sentences that may state a relation. An item of a list comes with the sentence that opens it."""
    lead, paragraph = None, -1
    for sentence in sentences:
        text, opens_paragraph = sentence.text, sentence.paragraph != paragraph
        paragraph = sentence.paragraph
        if lead and opens_paragraph:
            marked = content.text[max(0, sentence.start - 4) : sentence.start].strip()[-1:]
            is_item = text[0].islower() or text[0] in "-–*" or (marked and marked in BULLETS)
            lead = lead if is_item else None
        if len(text) <= LONGEST_SENTENCE and "\t" not in text:
            if lead and opens_paragraph:
                yield sentence, lead
            elif _WORTH_READING.search(text):
                yield sentence, None
        if text.endswith(":"):
            lead = sentence if grammar.introduced(text[-LONGEST_SENTENCE:]) else None


def _readings(
    sentence: str, following: str, listed_as: Kind | None
) -> Iterator[tuple[Reading, list[ProperName]]]:
    before, done, reading = "", 0, None
    for names in lists_in(sentence):
        start, end = names[0].start, names[-1].end
        before += sentence[done:start]
        after = sentence[end:]
        if listed_as:
            found = grammar.read_item(listed_as, before.lstrip("-–* "), after)
        else:
            found = grammar.read(before, f"{after}\n{following}", reading)
        if found and (whole := _standing_alone(sentence, names)):
            yield found, whole
            reading, before, done = found, before + grammar.LISTED, end
        else:
            done = start


def _standing_alone(sentence: str, names: list[ProperName]) -> list[ProperName]:
    """Not those that describe a noun: the last of "A, India-based firms", and both of "A and B phones"."""
    *others, last = names
    if last.has_legal_form or not (noun := _FOLLOWED_BY_NOUN.match(sentence, last.end)):
        return names
    shares_noun = others and noun[0].startswith(" ") and sentence[: last.start].endswith((" and ", " or "))
    return [name for name in others if name.has_legal_form or not shares_noun]
