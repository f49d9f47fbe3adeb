"""Whether a negation outside a quote governs what the quote says.

A negation reaches to the end of its clause. A quote from inside that reach must take the negation along if it
starts at the negated word or holds a verb. A noun phrase states nothing, and may be quoted alone.
"""

import re

from kit.analysis.quoting.breaks import CLAUSE_JOINT, sentence_starts
from kit.analysis.quoting.tokens import compiled

REACH = 240

_NEGATOR = (
    r"(?i:\b(?:(?<!or\s)(?<!than\s)not|or\snot(?<!whether\sor\snot)(?=\s+[a-z])|no(?!\.|\s+matter)|never|neither"
    r"|nor|none|nothing|nobody|cannot|[a-z]+n['’]t|without|un(?:able|willing|likely)|inability|impossible"
    r"|incapable|hardly|scarcely|rarely|seldom|den(?:y|ies|ied)|lack(?:s|ed|ing)?"
    r"|(?:fail|refus|ceas|yet)[a-z]*(?=,?\s+to\s+(?!an?\b|the\b)[a-z])"
    r"|declin[a-z]*(?=\s+to\s+(?!an?\b|the\b|about|zero|less|nearly|roughly|\w+ely\b)[a-z])"
    r"|(?:prohibit|prevent|preclud|barr)[a-z]*(?=(?:\s+[a-z]+)?\s+from\b))\b(?!-))"
)
# Every negator has a word that opens with one of these ("t" of "n't"), and they are quick to find.
_HINT = re.compile(
    rb" (?:t |n(?:o(?:[tr]? |ne |thing|body)|ever|either)|un(?:abl|will|like)"
    rb"|without|fail|refus|ceas|declin\w* (?:to| *$)"
    rb"|yet|den[yi]|lack|pr(?:ohib|event|eclu)|barr|i(?:mposs|nabil|ncapa)|hardly|rarely|s(?:eldom|carcely)"
    rb"|cannot)"
)
_WORD_STARTS = bytes(ord(c.lower() if c.isascii() and c.isalpha() else " ") for c in map(chr, range(256)))
# These deny no statement.
_IDIOM = r"(?i:not\s+(?:only|just|merely|limited\s+to)|without\s+limit|no\s+(?:later|doubt|par)\b)"
_SUBJECT_NEGATOR = r"(?i:no(?!\s+longer)|none|neither|nor|nothing|nobody)\b"
_BEFORE_SUBJECT = r"(?:\A|[,;:(]|\b(?:and|but|that|as|if|when|because|although|while))\s*\Z"

_MODAL = r"can|could|may|might|must|shall|should|will|would"
_BE = r"is|are|was|were|am|be|been|being"
_AUXILIARY = rf"(?:{_MODAL}|is|are|was|were|am|do|does|did|has|have|had)\b"
_ADVERB = (
    r"(?:yet|longer|ever|even|always|now|also|still|otherwise|however|(?!only|rely|family)[a-z]+(?<!p)ly)\b"
)
_DETERMINER = r"(?:an?|the|any|all|our|its|their|such|these|those|this|us|them)\b"
_PREPOSITION = r"(?:of|in|on|at|to|for|by|with|from|as|into|under|over|upon|than)\b"
_ASIDE = r"\s*(?:,[^,;:.]{1,80},|\([^()]{1,80}\)|[—–][^—–.]{1,80}[—–])"
_FILLER = rf"(?:{_ADVERB}|(?:in|at|to)\s+(?:fact|present|date|all|this\s+time|our\s+knowledge|the\s+past)\b)"
# What may stand between a negator and the word that it negates.
_LEAD = rf"(?:{_ASIDE}|[^\S\t]+(?:{_FILLER}|(?:be|been|to|of|from)\b))*[^\S\t]*[\"“]?"

# A word with an object after it, or a participle with its preposition.
_ACTION = (
    rf"(?!{_PREPOSITION}|{_DETERMINER}|(?:and|or|that|including|during|within|against|between)\b)"
    rf"(?:[a-z]+ed\s+(?:{_PREPOSITION}|more\b|approx|[$\d])|[a-z]+\s+{_DETERMINER}"
    r"|(?:account|represent|exceed|own|hold|exist)s?\b(?=\s+(?:for|more|[$\d])))"
)
_VERB = rf"\b(?:{_AUXILIARY}|(?:we|they)\s+[a-z])"
_TO_A_NOUN = r"(?<!subject\s)(?<!party\s)(?<!due\s)(?<!related\s)(?<!prior\s)(?<!respect\s)(?<!access\s)"
_INFINITIVE = rf"\b{_TO_A_NOUN}(?<!material\s)(?<!exposed\s)to\s+(?!{_DETERMINER}|[a-z]+[^s]s\b)(?=[a-z])"
_BEFORE_VERB = rf"\b(?:{_MODAL}|{_BE}|we|they|it)(?:\s+{_ADVERB})*\s+\Z"
_VERB_FORM = rf"(?:{_ADVERB}\s+)*(?:(?:or\s+)?{_ACTION}|{_INFINITIVE})"
_JOINED_VERB = (
    r"\b(?:or|have|has|had)\s+[a-z]+(?:ed|aid)\b|\b(?:anticipat|contemplat|consider)\w+\s+[a-z]+ing\b"
)

# After these, a whole statement is what is denied: "no assurance that", "do not believe".
_REPORTS = (
    r"\b(?:(?:believe|think|expect|anticipate|guarantee|assure\s+you)\b(?!\s+(?:to|any|[a-z]+ing)\b)(?:\s+that\b)?"
    r"|(?:assur|ensur|guarant|certain|sure|indicat|evidence|mean|probable|likely|aware|predict|know|conclu|given"
    r"|expected|anticipated|believed|suggest|impl)[a-z]*(?:\s+(?:you|investors))?,?\s+(?:that|whether)\b"
    r"|(?<=unlikely)\s+that\b|(?:,\s+)?\b(?:and|or)\s+that\b)"
)
_TURNS = (
    rf"(?P<reports>{_REPORTS})|(?P<aside>\([^()]*\)|,[^,;]{{1,120}},(?=\s+{_AUXILIARY}))"
    rf"|(?P<stop>{CLAUSE_JOINT}|[:)\t]|\b(?:if|when|until|since|where|except|so|as(?=\s+(?:we|it|they|the)\b))\b"
    rf"|(?:,\s+)?\band\s+(?:{_AUXILIARY}|(?:we|it|they|there)\b))"
    rf"|(?P<pause>,(?!\d)|\band\b|[—–])|(?P<verb>\b{_AUXILIARY}|\b(?={_ACTION})[a-z]+)"
)
_SUBORDINATE = r"(?i:\b(?:if|when|although|though|because|while|unless|since|extent|event)\b)[^,;]*\Z"
_NEW_CLAUSE = rf"{CLAUSE_JOINT}|(?:and|or|which|if)\b"

_NEGATION_AHEAD = rf"(?:{_ASIDE}|[^\S\t]+{_FILLER})*[^\S\t]+{_NEGATOR}(?:\s+longer)?"
_OPEN_VERB = rf"(?i:\b{_AUXILIARY}|\bbe(?:en)?)(?:\s+{_FILLER})*,?\Z"
_OPEN_WORDS = frozenset(f"{_MODAL}|{_BE}|do|does|did|has|have|had|also|still".split("|"))


def has_negation(text: str, start: int, end: int) -> bool:
    """Whether a word that negates starts in [start, end)."""
    # What follows a word can decide whether it negates.
    negators = compiled(_NEGATOR).finditer(text, start, end + REACH)
    return any(found.start() < end and not compiled(_IDIOM).match(text, found.start()) for found in negators)


def negation_start(text: str, start: int, end: int, path: str) -> int:
    """Where the negation that governs the quote begins, or `start` if none does."""
    floor = max(0, start - REACH)
    # A quick look that most quotes end with. The full rule for a sentence's start comes after it.
    stop = max(text.rfind(". ", floor, start), text.rfind(".\n", floor, start))
    if stop > 0 and text[stop - 4 : stop].islower() and text[stop + 2 : stop + 3].isupper():
        floor = stop
    words = f" {text[floor:start]} ".encode("ascii", "replace").translate(_WORD_STARTS)
    hints = [floor + hint.start() for hint in _HINT.finditer(words)]
    if not hints or any(sentence_starts(text, hints[-1], start, path)):
        return start
    floor = max(sentence_starts(text, floor, start, path), default=floor)
    first = max(floor, hints[0] - len("shouldn'"))
    for negator in reversed(list(compiled(_NEGATOR).finditer(text, first, start + len(" to speak from")))):
        if negator.end() <= start and _governs(
            text, negator, text[floor : negator.start()], start, end, path
        ):
            return negator.start()
    return start


def negation_end(text: str, start: int, end: int) -> int:
    """The end of a negation that follows the verb with which the quote stops, or `end` if none does."""
    word = text[max(0, end - len(" should")) : end].rpartition(" ")[2].lower()
    if word not in _OPEN_WORDS and not word.endswith("ly"):
        return end
    ahead = compiled(_NEGATION_AHEAD).match(text, end)
    return ahead.end() if ahead and compiled(_OPEN_VERB).search(text, max(start, end - REACH), end) else end


def _governs(text: str, negator: re.Match[str], before: str, start: int, end: int, path: str) -> bool:
    after = negator.end()
    if compiled(_NEW_CLAUSE).match(text, start) and not text.startswith("or", start):
        return False
    is_idiom = compiled(_IDIOM).match(text, negator.start())
    if compiled(_LEAD).fullmatch(text, after, start) and text[start : start + 1] not in ".,;:)":
        # A capital "No" at the end of a line is an answer on a form, and "if not," is a clause.
        is_answer = negator[0][0].isupper() and "\n" in text[after:start]
        return not is_answer and not (text[after] == "," and before.lower().endswith("if "))
    if is_idiom or negator[0].lower() == "without":
        return False
    ceiling = min(len(text), start + REACH)
    ceiling = next(sentence_starts(text, start, ceiling, path), ceiling)
    clause = _Clause(text, negator, before, ceiling)
    return clause.holds(start) and clause.states_something(start, min(end, clause.end))


class _Clause:
    """The words that a negator reaches."""

    def __init__(self, text: str, negator: re.Match[str], before: str, ceiling: int) -> None:
        self._text, self._start, self.end = text, negator.end(), ceiling
        self._asides: list[range] = []
        self._statements: list[int] = []
        self._verbs: list[int] = []
        # Commas and "and" end a clause, but not while its subject still waits for a verb.
        waits = bool(
            compiled(_SUBJECT_NEGATOR).match(text, negator.start())
            and compiled(_BEFORE_SUBJECT).search(before)
        )
        is_subordinate = compiled(_SUBORDINATE).search(before) is not None
        for turn in compiled(_TURNS).finditer(text, self._start, ceiling):
            kind = turn.lastgroup
            if kind == "reports":
                waits = True
                self._statements += (turn.end() + 1, turn.end() - len("that"))
            elif kind == "verb":
                self._verbs += [turn.start()] if waits else []
                waits = False
            elif kind == "aside" and (waits or turn[0][0] == "("):
                self._asides.append(range(turn.start(), turn.end()))
            elif kind != "pause" or not waits or (is_subordinate and turn[0] == ","):
                self.end = turn.start()
                break

    def holds(self, place: int) -> bool:
        return place < self.end and not any(place in aside for aside in self._asides)

    def states_something(self, start: int, end: int) -> bool:
        """Whether these words of the clause are more than a noun phrase."""
        text = self._text
        if any(start <= verb < end for verb in self._verbs) or compiled(_VERB).search(text, start, end):
            return True
        if start in self._statements and len(text[start:end].split()) > 2:
            # With its verb still to come, it is only the statement's subject.
            return not any(verb >= end for verb in self._verbs)
        if compiled(_DETERMINER).match(text, start):
            return False
        word_before = max(self._start, text.rfind(" ", self._start, start - 1) + 1)
        return bool(
            compiled(_VERB_FORM).match(text, start, end)
            or compiled(_BEFORE_VERB).search(text, self._start, start)
            or compiled(f"{_INFINITIVE}|{_JOINED_VERB}").match(text, word_before)
        )
