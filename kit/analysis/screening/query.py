"""Reading a query. The syntax is tantivy's, but words side by side are a phrase, and NEAR is added."""

import re
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from kit.documents.words import plain_token, token_spans
from kit.errors import InputError

MAX_CHARACTERS = 10_000
MAX_DEPTH = 20
MAX_DISTANCE = 1000
USUAL_DISTANCE = 10
SHOWN_AROUND = 35

_PIECE = re.compile(
    r"""(?P<operator>(?:AND|OR|NOT|NEAR(?:/[^\s()"“”]*)?)(?![^\s()"“”])|[+-](?=[^\W\d]|["“(]))
    |(?P<bracket>[()])
    |(?P<quoted>["“”](?P<inside>[^"“”]*)(?P<closed>["“”])?(?P<star>\*)?(?:~(?P<distance>[^\s()]*))?)
    |(?P<bare>(?:[^\s()"“”]+(?:\(\w{1,4}\))*)+)""",
    re.VERBOSE,
)
# What other query languages have, and this one would take for letters to find.
_FOREIGN = {
    r"\|": "Write OR in place of |.",
    r"&&": "Write AND in place of &&.",
    r"^!": "Write NOT in place of !.",
    r"~": 'Nearness follows a phrase in quotes: "tariff China"~5. For other endings of a word, use tariff*.',
    r"\?": "A ? is no wildcard. Use a * at the end of a word, or put the word in double quotes.",
    r"\^": "Hits are not ranked, so a word takes no weight. Leave it out.",
    r"[\[\]{}]": "Group with round brackets, or put the text in double quotes.",
    r"^['‘`]": 'A phrase takes double quotes: "export controls".',
    r"(?i)^(?:tickers?|section|item|form|year|path|text|title):": (
        "A query has no fields. Use the options tickers, section, form and year."
    ),
    r"^[-+&,;]+$": 'This joins nothing. Write AND, OR or NOT, or put the phrase in double quotes: "R & D".',
}
_MISPLACED_STAR = re.compile(r"(?<![^\W_])\*|\*(?=[^\W_])")


class QueryToken(NamedTuple):
    plain: str
    is_prefix: bool


@dataclass(frozen=True)
class QueryWords:
    """A word or a phrase."""

    tokens: tuple[QueryToken, ...]
    typed: str

    def __str__(self) -> str:
        return f'"{self.typed}"' if " " in self.typed else self.typed


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["ScreenQuery", ...]

    def __str__(self) -> str:
        return " OR ".join(map(_grouped, self.parts))


@dataclass(frozen=True)
class AllOf:
    parts: tuple["ScreenQuery", ...]
    excluded: tuple["ScreenQuery", ...]

    def __str__(self) -> str:
        return " NOT ".join([" AND ".join(map(_grouped, self.parts)), *map(_grouped, self.excluded)])


@dataclass(frozen=True)
class Near:
    parts: tuple["ScreenQuery", ...]
    distance: int

    def __str__(self) -> str:
        return f" NEAR/{self.distance} ".join(map(_grouped, self.parts))


ScreenQuery = QueryWords | AnyOf | AllOf | Near


def _grouped(query: ScreenQuery) -> str:
    return str(query) if isinstance(query, QueryWords) else f"({query})"


def parse_query(query: str) -> ScreenQuery:
    """Raises an InputError that points at the fault."""
    if not isinstance(query, str):
        raise InputError(f"The query is a {type(query).__name__}. Give it as text, with OR between choices.")
    if len(query) > MAX_CHARACTERS:
        raise InputError(f"The query is over {MAX_CHARACTERS:,} characters. Split it into several screens.")
    if not query.strip():
        raise InputError("""The query is empty. Write one like 'tariff* OR "export controls"'.""")
    return _QueryParser(query).whole()


class _QueryParser:
    """OR binds least, then AND and NOT, then NEAR."""

    def __init__(self, query: str) -> None:
        self._query = re.sub(r"\s", " ", query.encode(errors="replace").decode())
        self._pieces = list(_PIECE.finditer(self._query))
        self._at = 0

    def whole(self) -> ScreenQuery:
        query = self._any_of(0)
        if self._next():
            self._fail("This bracket closes nothing. Remove it, or add its opening one.")
        return query

    def _next(self) -> str:
        return self._pieces[self._at][0] if self._at < len(self._pieces) else ""

    def _take(self, *wanted: str) -> bool:
        taken = self._next() in wanted
        self._at += taken
        return taken

    def _place(self) -> int:
        return self._pieces[self._at].start() if self._next() else len(self._query.rstrip())

    def _fail(self, remedy: str, place: int | None = None) -> NoReturn:
        place = self._place() if place is None else place
        first = max(0, place - SHOWN_AROUND)
        shown = self._query[first : place + SHOWN_AROUND]
        pointer = "^".rjust(place - first + 1)
        raise InputError(
            f"The query cannot be read at character {place + 1}. {remedy}\n  {shown}\n  {pointer}"
        )

    def _any_of(self, depth: int) -> ScreenQuery:
        parts = [self._all_of(depth)]
        while self._take("OR"):
            parts.append(self._all_of(depth))
        if self._next() not in ("", ")"):
            self._fail("Put AND, OR, NOT or NEAR before this, in capitals.")
        return AnyOf(tuple(parts)) if parts[1:] else parts[0]

    def _all_of(self, depth: int) -> ScreenQuery:
        parts: list[ScreenQuery] = []
        excluded: list[ScreenQuery] = []
        start = self._place()
        self._take("+")
        while not (parts or excluded) or self._take("AND", "+") or self._next() in ("NOT", "-"):
            (excluded if self._take("NOT", "-") else parts).append(self._near(depth))
        if not parts:
            self._fail("NOT only narrows. Say what to find before it, as in tariff* NOT China.", start)
        return AllOf(tuple(parts), tuple(excluded)) if parts[1:] or excluded else parts[0]

    def _near(self, depth: int) -> ScreenQuery:
        parts, distances = [self._operand(depth)], set()
        while self._next().partition("/")[0] == "NEAR":
            _, slash, distance = self._next().partition("/")
            distances.add(self._distance(distance) if slash else USUAL_DISTANCE)
            if len(distances) > 1:
                self._fail("One chain of NEAR has one distance. Use the same, or group with brackets.")
            self._at += 1
            parts.append(self._operand(depth))
        return Near(tuple(parts), distances.pop()) if distances else parts[0]

    def _distance(self, typed: str) -> int:
        if not re.fullmatch("[0-9]{1,4}", typed) or int(typed) > MAX_DISTANCE:
            self._fail(
                f"Nearness takes a number of words up to {MAX_DISTANCE:,}, "
                'as in "tariff China"~5 or tariff NEAR/5 China.',
                self._pieces[self._at].end() - len(typed),
            )
        return int(typed)

    def _operand(self, depth: int) -> ScreenQuery:
        start = self._place()
        if self._take("("):
            if depth == MAX_DEPTH:
                self._fail(f"Brackets go at most {MAX_DEPTH} deep. Remove some.", start)
            query = self._any_of(depth + 1)
            if not self._take(")"):
                self._fail("This bracket is not closed. Add a ) after its last word.", start)
            return query
        if self._next() and self._pieces[self._at]["quoted"]:
            return self._quoted(self._pieces[self._at])
        end = start
        while self._next() and self._pieces[self._at]["bare"]:
            for pattern, remedy in _FOREIGN.items():
                if foreign := re.search(pattern, self._next()):
                    self._fail(remedy, self._place() + foreign.start())
            end = self._pieces[self._at].end()
            self._at += 1
        if end == start:
            self._fail('A word or a phrase is missing. Add one, or quote an operator to find it: "OR".')
        return self._wording(self._query[start:end], start)

    def _quoted(self, piece: re.Match[str]) -> ScreenQuery:
        if not piece["closed"]:
            self._fail('This quotation is not closed. Add a " after its last word.')
        typed, start = piece["inside"].rstrip() + (piece["star"] or ""), piece.start("inside")
        query: ScreenQuery = self._wording(typed, start)
        if piece["distance"] is not None:
            words = tuple(self._wording(word[0], start + word.start()) for word in re.finditer(r"\S+", typed))
            if not words[1:]:
                self._fail('Nearness needs two words or more, as in "tariff China"~5.')
            query = Near(words, self._distance(piece["distance"]))
        self._at += 1
        return query

    def _wording(self, typed: str, place: int) -> QueryWords:
        if star := _MISPLACED_STAR.search(typed):
            self._fail("A * goes only at the end of a word, as in tariff*.", place + star.start())
        starts, ends, _, _ = token_spans(typed)
        tokens = tuple(
            QueryToken(plain_token(typed[start:end]), typed[end : end + 1] == "*")
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
            if typed[start] != "*"
        )
        if not tokens:
            self._fail("There is nothing to find here. Write a word or a phrase.", place)
        return QueryWords(tokens, " ".join(typed.split()))
