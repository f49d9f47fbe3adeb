"""Steps that know the layout of one kind of output."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import takewhile

from kit.compact.clipping import clip
from kit.compact.records import TRACEBACK
from kit.compact.sheet import DETAIL, FAILURE, KEY, ORDINARY, Sheet

PATH = r"(?:[A-Za-z]:)?(?>[^\s:(]*?[./][A-Za-z])[^\s:(]*+"
DIAGNOSTIC = rf"\s*({PATH}(?::\d+(?::\d+)?|\(\d+,\d+\)))(?::| -) (\S.*)"
# A name with spaces needs an extension. One with no extension needs a line number that is no time of day.
_SPACED_NAME = r"[^\s:][^:\t]*\.[A-Za-z]\w{0,4}(?=:\S)"
_BARE_NAME = r"[A-Za-z_./][^\s:]*(?=:[1-9]\d*:(?!\d\d\b))"
GREP_MATCH = rf"({PATH}(?=:)|{_SPACED_NAME}|{_BARE_NAME}):(\d+:)?"
_ARROW = r"\s*--> (\S.*:\d+:\d+)"
# A quoted or proposed line of source, or a pointer under it that has no label.
_SNIPPET = re.compile(r" *\d+ +[|+-](?: |$)| +- |[\s|^~_/+-]*$| +\| +[\w/|]\w*$")
_POINTER = re.compile(r"\s*~*\^[~^ ]*$")
_IN_MARGIN = re.compile(r" *\d* +\||\.\.\.| += ")
_LABEL = re.compile(r" +(?:\|[ |_/^-]*[\^|-] (?=[^\s|_/^-])|= (?!help))(.+)")
_LONGEST_QUOTE = 40
_SOURCE_MATCH = (
    r"([^\s:]+\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|[ch](?:pp)?|cc|sh|sql|md|rst)):\d+:"
    r"(?!\d+:| \S|(?i:error|fatal|fail)|[A-Z]+\d{3})"
)
_SECTION = re.compile(r"(?:_+|=+|-{3,}) (?!_ ).+ [_=-]+$")
_FEWEST_GROUPED = 3
_ON_A_LINE = 12


def group_diagnostics(sheet: Sheet) -> None:
    """Write a repeated message once, with every place where it was raised."""
    places: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
    lines = sheet.lines
    diagnostics = dict(sheet.matching(DIAGNOSTIC))
    for i, found in diagnostics.items():
        rest, end = _rest_of_message(sheet, i, diagnostics)
        places["\n".join([found[2], *rest])].append((i, found[1], end - i))
    if "--> " in sheet.text:
        for i, found in sheet.matching(_ARROW):
            if i and sheet.open[i - 1]:
                quoted = list(takewhile(_IN_MARGIN.match, lines[i + 1 : i + _LONGEST_QUOTE]))
                labels = [f"  {label[1]}" for label in map(_LABEL.match, quoted) if label]
                places["\n".join([lines[i - 1], *labels])].append(
                    (i - 1, found[1], 2 + (len(quoted) if labels else 0))
                )
    for message, raised in places.items():
        for i, _, span in raised:
            sheet.drop(i, i + span)
        if len(raised) < _FEWEST_GROUPED:
            for i, _, span in raised:
                sheet.keep(i, FAILURE, "\n".join(lines[i : i + span]), span, failures=1)
            continue
        first, _, span = raised[0]
        for start in range(0, len(raised), _ON_A_LINE):
            batch = [place for _, place, _ in raised[start : start + _ON_A_LINE]]
            heading = "" if start else f"{message} [×{len(raised)}]\n"
            sheet.keep(
                first,
                DETAIL if start else FAILURE,
                f"{heading}  at {' '.join(batch)}",
                span,
                failures=len(batch),
            )


def _rest_of_message(sheet: Sheet, start: int, diagnostics: Container[int]) -> tuple[list[str], int]:
    """The further lines of a diagnostic without the source that it quotes, and where they end."""
    lines = sheet.lines

    def following(first: int, most: int) -> Iterator[int]:
        stop = min(first + most, len(lines))
        return takewhile(lambda n: n not in diagnostics and sheet.open[n], range(first, stop))

    # javac, clang and mypy quote one line over a pointer. The message may wrap before it, and go on after it.
    pointer = next((n for n in following(start + 1, 6) if _POINTER.match(lines[n])), 0)
    if pointer > start + 1:
        after = list(takewhile(lambda n: lines[n].startswith(" "), following(pointer + 1, _LONGEST_QUOTE)))
        return [*lines[start + 1 : pointer - 1], *(lines[n] for n in after)], pointer + 1 + len(after)
    block = range(start + 1, sheet.end_of_block(start))
    under = list(takewhile(lambda n: n not in diagnostics and not _SNIPPET.match(lines[n]), block))
    return [lines[n] for n in under], start + 1 + len(under)


def drop_snippets(sheet: Sheet) -> None:
    if " | " not in sheet.text:
        return
    for i, _ in sheet.matching(_SNIPPET.pattern):
        beside = "".join(sheet.lines[max(i - 1, 0) : i + 2])
        # A hyphen may also start an item of a list of errors.
        if (
            not sheet.lines[i].lstrip().startswith("- ")
            or re.search(r"\d +[|+] ", beside)
            or "help: " in beside
        ):
            sheet.open[i] = False


def keep_file_headings(sheet: Sheet) -> None:
    """ESLint names a file once, above its findings."""
    for i, _ in list(sheet.matching(r"\s+\d+:\d+\s+(?:error|warning)\s")):
        if i and sheet.open[i - 1]:
            sheet.keep(i - 1, FAILURE)
        sheet.keep(i, FAILURE, " " + " ".join(sheet.lines[i].split()), failures=1)


def trim_test_failures(sheet: Sheet) -> None:
    """Of each pytest failure: its name, the failing statements, the explanations and the places."""
    lines = sheet.lines
    for i, _ in list(sheet.matching(r">   ")):
        sheet.keep(i, DETAIL)
        while (i := i - 1) >= 0 and (lines[i].startswith("    ") or not lines[i]):
            sheet.open[i] = False
    for i, found in sheet.matching(r"(_+|=+|-{3,}|!+) (.+) [_=!-]+$"):
        rule = found[1][0] * 2
        sheet.keep(i, KEY if rule == "--" else DETAIL, f"{rule} {found[2]} {rule}")
    summarised = "\nFAILED " in sheet.text or "\nERROR " in sheet.text.partition("test summary info")[2]
    _keep_unexplained(sheet)
    for i, _ in sheet.matching(r"E(?: |$)"):
        first = not lines[i - 1].startswith("E")
        sheet.keep(i, FAILURE if first and not summarised else DETAIL, failures=first and not summarised)
        for n in range(i + 1, sheet.end_of_block(i)):
            sheet.keep(n, DETAIL)
    for i, _ in sheet.matching(rf"{PATH}:\d+:(?: in \S+| \w*)?$"):
        sheet.keep(i, DETAIL)
        if ": in " in lines[i] and i + 1 < len(lines) and sheet.open[i + 1]:
            sheet.keep(i + 1, DETAIL)


def _keep_unexplained(sheet: Sheet) -> None:
    """A doctest's failure, or one without a traceback, has no line that is marked as its explanation."""
    lines = sheet.lines
    for start in [i for i, line in enumerate(lines) if line.startswith("_") and _SECTION.match(line)]:
        body = list(takewhile(lambda i: not _SECTION.match(lines[i]), range(start + 1, len(lines))))
        if not any(lines[i].startswith("E ") or TRACEBACK in lines[i] for i in body):
            for i in body:
                if sheet.open[i]:
                    sheet.keep(i, DETAIL)


def shorten_commits(sheet: Sheet) -> None:
    """One line for each commit. Its message and files follow for the newest, as far as there is room."""
    lines = sheet.lines
    starts = [i for i, _ in sheet.matching(r"commit [0-9a-f]{7,}")]
    for n, (start, stop) in enumerate(zip(starts, [*starts[1:], len(lines)], strict=False)):
        subject = next((i for i in range(start, stop)[:8] if lines[i].startswith("    ")), start)
        fields = (line.split(":", 1)[-1].split("<")[0].strip() for line in lines[start + 1 : subject] if line)
        heading = " | ".join([lines[start].removeprefix("commit "), *fields, lines[subject].strip()])
        body = list(takewhile(lambda i: lines[i][:1] in ("", " "), range(subject + 1, stop)))
        sheet.drop(start, subject + 1)
        has_changes = any(line.startswith("diff -") for line in lines[subject:stop])
        sheet.keep(start, FAILURE if has_changes else ORDINARY + n, heading, span=subject + 1 - start)
        for i in body:
            if sheet.open[i]:
                sheet.keep(i, ORDINARY + len(starts) + n)
    if starts:
        sheet.note(f"{len(starts)} commits")


def spread_source_matches(sheet: Sheet) -> None:
    """A numbered match in source code is no failure, though it may well name one."""
    spread_matches(sheet, _SOURCE_MATCH)


def spread_matches(sheet: Sheet, pattern: str = GREP_MATCH, *, only_first: bool = False) -> None:
    """Every file's first match stays, and every file's second comes before any file's third."""
    by_file: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for i, found in sheet.matching(pattern):
        by_file[found[1]].append((i, found.end()))
    for matches in by_file.values():
        for n, (i, end) in enumerate(matches[:1] if only_first else matches):
            line = sheet.lines[i]
            tally = f" [1 of {len(matches)} in this file]" if not n and len(matches) > 2 else ""
            shown = line[:end] + clip(line[end:].lstrip(), 200) + tally
            sheet.keep(i, ORDINARY + n if n else DETAIL, shown)
    if by_file:
        sheet.note(f"{sum(map(len, by_file.values()))} matches in {len(by_file)} files", DETAIL)


def keep_header(sheet: Sheet) -> None:
    for i in sheet.remaining()[:2]:
        sheet.keep(i, KEY)
    sheet.note(f"{len(sheet.lines)} lines")


def lead_sections(sheet: Sheet) -> None:
    """Headings, then each section's opening paragraph, then its next, with those that give figures first."""
    heading = re.compile(
        r"\s*(?:#{1,6} |(?:item|part|note)\s+[\divx]+[a-c]?\b[.:\s—–-]*(?:\w|$))", re.IGNORECASE
    )
    figures = re.compile(r"[$€£]\s?\d|\d ?%")
    remaining = sheet.remaining()
    repeats = Counter(sheet.lines[i] for i in remaining)
    depth, seen = 0, set()
    for i in remaining:
        line = sheet.lines[i]
        # Running heads and page numbers.
        if (repeats[line] > 3 and line in seen) or line.strip().isdigit():
            sheet.open[i] = False
        elif len(line) < 150 and heading.match(line):
            depth = 0
            # A row of the table of contents ends in its page number.
            sheet.keep(i, ORDINARY + 50 if re.search(r"\t\d+$", line) else KEY)
        elif len(line) < 60:
            sheet.keep(i, ORDINARY + depth + 20)
        else:
            depth += 1
            has_figures = figures.search(line, 0, 400)
            sheet.keep(i, ORDINARY + (depth // 8 if has_figures else depth))
        seen.add(line)
