"""The reducers, as data: how each kind of output is recognised, and the steps that shorten it."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from kit.compact import folding, guards, steps
from kit.compact.sheet import FAILURE, KEY, Sheet

Step = Callable[[Sheet], None]
Test = Callable[[str], object]
_SAMPLE = 3000
DEFINITION = (
    r"\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|abstract|async|final)\s+)*"
    r"(?:def|class|function\*?|func(?: \([^)]*\))?|fn|interface|struct|enum|trait|impl|type|module)"
    r"\s+([\w$]+)"
)


def drop(pattern: str, counted_as: str | None = None) -> Step:
    def step(sheet: Sheet) -> None:
        found = [i for i, _ in sheet.matching(pattern)]
        for i in found:
            sheet.open[i] = False
        if found and counted_as:
            sheet.note(f"{len(found)} {counted_as}")

    return step


def keep(pattern: str, rank: int = KEY) -> Step:
    def step(sheet: Sheet) -> None:
        for i, _ in sheet.matching(pattern):
            sheet.keep(i, rank, failures=rank == FAILURE)

    return step


def join(pattern: str) -> Step:
    return partial(folding.join_neighbours, pattern=pattern)


def has(pattern: str) -> Test:
    return lambda sample: re.search(f"\n(?:{pattern})", f"\n{sample}")


def many(pattern: str, share: float = 0.6) -> Test:
    def test(sample: str) -> bool:
        lines = [line[:300] for line in sample.split("\n") if line]
        return sum(map(bool, map(re.compile(pattern).match, lines))) > share * len(lines)

    return test


def _is_table(sample: str) -> bool:
    """Most rows have as many separators, or are as wide, as each other."""
    rows = sample.split("\n")[:20]
    if len(rows) < 4 or folding.TIMESTAMP.search(rows[0]) or len(set(folding.patterns(rows[:4]))) == 1:
        return False
    bare = [re.sub(r'"[^"]*"', "", row) for row in rows]
    shapes = [[row.count(separator) for row in bare] for separator in ",\t;|"]
    shapes.append([len(row) if "  " in row else 0 for row in rows])
    return any(
        size and n >= 0.75 * len(rows) for shape in shapes for size, n in Counter(shape).most_common(1)
    )


def _is_prose(sample: str) -> bool:
    words = sample.lower().split()
    common = sum(word in {"the", "of", "and", "in", "that", "our", "we", "or", "a", "is"} for word in words)
    lines = sample.split("\n")
    return common > 0.11 * len(words) and len(set(folding.patterns(lines))) > len(set(lines)) // 2


def _is_grep(sample: str) -> object:
    """With -A, -B or -C, most lines are context, in which a hyphen follows the file's name."""
    context = r"|--$|[^:]*?\.[A-Za-z]\w{0,4}-" if "\n--\n" in sample else ""
    return many(steps.GREP_MATCH + context)(sample)


def _name_searched_logs(sheet: Sheet) -> None:
    """What grep finds in logs still reads as a log, and folding it would lose the files' names."""
    if _is_grep(sheet.text[:_SAMPLE]):
        steps.spread_matches(sheet, only_first=True)


class Reducer(NamedTuple):
    name: str
    recognises: Callable[[str], object]
    before: tuple[Step, ...] = ()
    """Steps that know better than the general rule for failures, such as the line of a test that passed."""
    after: tuple[Step, ...] = (folding.fold_patterns,)
    """Steps for the lines that are not failures."""
    tokens: int = 1200
    """The room for those lines, when the caller sets no limit."""
    prose: bool = False

    def run(self, text: str, *, limited: bool = False) -> Sheet:
        sheet = Sheet(text)
        failures = partial(guards.keep_failures, prose=self.prose, limited=limited)
        always = (steps.keep_file_headings, steps.group_diagnostics, failures, guards.keep_locators)
        plan: list[Step] = [guards.keep_changes, *self.before, *always, *self.after]
        for step in plan:
            step(sheet)
        guards.keep_neighbours(sheet)
        return sheet


_FOLD = partial(folding.fold_patterns, loosely=True)
_WARNINGS = keep(r"(?i).{0,80}?\b(?:warn|deprecat)")
_PASSES = drop(r"test.* \.\.\. ok$|\s*[✓✔] .*\d ?ms\)?$", "lines of passing tests")
_LEVEL = r"(?i:\b(?:trace|debug|info|notice|warn|warning|error)\b)"

# The first that recognises an output takes it.
REDUCERS = {
    reducer.name: reducer
    for reducer in (
        Reducer(
            "git-log",
            has(r"commit [0-9a-f]{7,}.*\n(?:Merge|Author):"),
            before=(steps.shorten_commits,),
            after=(),
            tokens=900,
        ),
        Reducer(
            "pytest",
            has(
                r"=+ (?:test session starts|FAILURES|ERRORS|short test summary)"
                r"|=* ?\d+ (?:passed|failed).* in \d"
            ),
            before=(
                drop(
                    r"\S+::.* PASSED\b[ \[\d%\]]*$|(?:\[gw\d+\] \[ *\d+%\] )?PASSED \S+::|(?:_ )+_? ?$| +\^+$"
                ),
                drop(r"(?:\S+ )?[.sxXFE]+ *\[ *\d+%\]$|(?:platform \w+ --|cachedir:|plugins:|-- Docs:) "),
                steps.trim_test_failures,
            ),
            after=(keep(r"\d+ (?:passed|skipped)"), _FOLD),
            tokens=600,
        ),
        Reducer("git-diff", has(r"diff --(?:git|cc) |@@+ -\d"), after=()),
        Reducer(
            "diff",
            has(r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?\n[<>]|\*{3} \d+(?:,\d+)? \*{4}|Only in .+: |Files .+ differ"),
            before=(
                keep(r"[<>!+-](?: |$)|[\d,]+[acd]\d|\*{3} |--- |diff |Only in |.*iles .+ differ$", FAILURE),
            ),
            after=(drop(r"  |\*+$"),),
        ),
        Reducer(
            "git-status",
            has(r"On branch |HEAD detached |Changes (?:not staged|to be committed)"),
            before=(
                drop(r"\s+\((?:use|commit or discard) "),
                keep(r"\t(?:both \w+|\w+ by (?:us|them)):", FAILURE),
            ),
            after=(join(r"(\t[a-z ]+: +|\t)(.+)"), keep(r"\S")),
        ),
        Reducer(
            "lint",
            many(rf" *--> \S.*:\d+:\d+|{steps.DIAGNOSTIC}| +\d+:\d+ +(?:error|warning) | *\d* +\| ", 0.25),
            before=(steps.group_diagnostics, steps.drop_snippets),
            after=(_FOLD,),
            tokens=400,
        ),
        Reducer(
            "pip",
            has(r"Collecting \S|Requirement already satisfied|Successfully installed|Resolved \d+ packages"),
            before=(
                drop(r"\s*Requirement already satisfied: ", "requirements already satisfied"),
                drop(r"\s*(?:Using cached|Downloading) \S+(?: \([\d.]+ \w+\))?$"),
            ),
            after=(
                drop(
                    r"\s*(?:Collecting|Installing collected|Looking in|Obtaining dep|Saved|[━╸]+) |.*'done'$"
                ),
                keep(r"Successfully|Would install"),
                _WARNINGS,
                _FOLD,
            ),
            tokens=600,
        ),
        Reducer(
            "npm",
            has(r"npm (?:warn|WARN|error|ERR!|http|info|verbose|notice) |(?:added|removed) \d+ packages?"),
            after=(drop(r"npm (?:http|timing|verbose|silly|sill|info) "), _WARNINGS, _FOLD),
            tokens=600,
        ),
        Reducer(
            "log",
            many(rf".{{0,60}}\d\d:\d\d:\d\d.*{_LEVEL}|\W?{_LEVEL}", 0.4),
            after=(_name_searched_logs, _FOLD, _WARNINGS),
        ),
        Reducer("grep", _is_grep, (steps.spread_source_matches,), (steps.spread_matches,)),
        Reducer(
            "listing",
            many(r"[-dl][-rwxsStT]{9}|[\w.@+~/-]*[A-Za-z/][\w.@+~/-]*:?$|[│├└ ]+─|[ MADR?]{2} \S+$"),
            before=(keep(r"(?:UU|AA|DD|[AD]U|U[AD]) ", FAILURE),),
            after=(
                join(r"([-dl][-rwxsStT]{9}\S* +\d+ \S+ +\S+) +(.+)"),
                join(r"((?:[ MADR?]{2} )?\S*/|[ MADR?]{2} )([^\s/:]+/?)$"),
                keep(r"\S+:$"),
                lambda sheet: sheet.note(f"{len(sheet.lines)} lines"),
            ),
        ),
        Reducer("table", _is_table, after=(steps.keep_header,), tokens=800),
        Reducer("log-lines", many(r'.{0,60}\d\d:\d\d:\d\d|\{".*\}$'), after=(_FOLD, _WARNINGS)),
        Reducer("traceback", many(r'\s+(?:at \S.*:\d+|File ".*", line \d)', 0.15), (_PASSES,)),
        Reducer("prose", _is_prose, after=(steps.lead_sections,), tokens=2000, prose=True),
        Reducer("generic", bool, (_PASSES,), after=(folding.fold_patterns, _WARNINGS), tokens=1500),
        Reducer("code", bool, (keep(DEFINITION), drop(r"\s*(?:#|//) (?!TODO|FIXME)")), (), 2000, prose=True),
    )
}


def recognise(text: str) -> Reducer:
    """Judge by whole lines from the start, the middle and the end."""
    if len(text) > 3 * _SAMPLE:
        middle = len(text) // 2
        parts = text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]
        text = parts[0].rsplit("\n", 1)[0] + "".join("\n" + part.split("\n", 1)[-1] for part in parts[1:])
    return next(reducer for reducer in REDUCERS.values() if reducer.recognises(text))
