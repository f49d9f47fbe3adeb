"""The steps that every reducer runs, so that what must be kept never depends on knowing the program."""

import re
from collections import defaultdict

from kit.compact.clipping import LOCATOR, clip_around_failures
from kit.compact.failures import failing_lines
from kit.compact.folding import TIMESTAMP, patterns
from kit.compact.records import RULES, TRACEBACK, end_of_record
from kit.compact.sheet import DETAIL, FAILURE, KEY, Sheet

_HUNK = r"([ |]*)(@@+) -\d+(?:,(\d+))? (?:-\S+ )*\+\d+(?:,(\d+))? @@"
_FILE_HEADER = (
    r"[ |]*(?:diff -|--- |\+\+\+ |index \w+[.,]|(?:new|deleted|old) (?:file )?mode |rename |copy |Binary "
    r"|GIT binary |Only in )"
)
_BINARY_DATA = r"(?:literal|delta) \d+|[A-Za-z](?:\S{5})+|"
_LONGEST_MESSAGE = 200
_MOST_LINES_OF_VARIANTS = 100
_ON_A_LINE = 25
_NEARBY = (-1, 1, 2, 3)


def keep_locators(sheet: Sheet) -> None:
    if LOCATOR in sheet.text:
        for i in sheet.remaining():
            if LOCATOR in sheet.lines[i]:
                sheet.keep(i, DETAIL)


def keep_changes(sheet: Sheet) -> None:
    """Every changed line of a unified diff, under its file and hunk. Context lines go."""
    if "\nGIT binary patch\n" in sheet.text:
        for i, _ in list(sheet.matching(r"GIT binary patch$")):
            while (i := i + 1) < len(sheet.lines) and re.fullmatch(_BINARY_DATA, sheet.lines[i]):
                sheet.open[i] = False
    if "@@ -" not in sheet.text and "diff --git " not in sheet.text:
        return
    for start, header in list(sheet.matching(_HUNK)):
        _keep_hunk(sheet, start, header)
    named = False
    for i, _ in sheet.matching(_FILE_HEADER):
        line = sheet.lines[i].lstrip(" |")
        named = line.startswith("diff -") or (named and not sheet.lines[i - 1].startswith(("+", " ", "-")))
        if line.startswith("index ") or (named and line.startswith("--- ")):
            sheet.drop(i, i + (1 if line.startswith("index ") else 2))
        elif sheet.open[i]:
            sheet.keep(i, FAILURE)


def _keep_hunk(sheet: Sheet, start: int, header: re.Match[str]) -> None:
    margin, columns = len(header[1]), len(header[2]) - 1
    old, new = int(header[3] or 1), int(header[4] or 1)
    changed, end = [], start + 1
    while end < len(sheet.lines) and (old > 0 or new > 0):
        signs = sheet.lines[end][margin : margin + columns]
        if signs.strip("+- \\\r"):
            break
        if "\\" not in signs:
            old -= signs[:1] != "+"
            new -= "-" not in signs
        if signs.strip():
            changed.append(end)
        end += 1
    sheet.keep(start, FAILURE)
    if changed and old <= 0 and new <= 0:
        sheet.drop(start, end)
    else:
        # A word diff, or a hunk that is cut short: its changes cannot be told from its context.
        while end < len(sheet.lines) and not sheet.lines[end].startswith(("@@", "diff -", "commit ")):
            end += 1
        changed = [i for i in range(start + 1, end) if sheet.open[i]]
    for i in changed:
        sheet.keep(i, FAILURE, failures=1)


def keep_failures(sheet: Sheet, *, prose: bool = False, limited: bool = False) -> None:
    """Each distinct failure with the lines under it. Those that differ only in their time are counted."""
    lines, remaining = sheet.lines, sheet.remaining()
    records: dict[str, list[range]] = defaultdict(list)
    longest = _LONGEST_MESSAGE if prose else None
    starts = [remaining[n] for n in failing_lines([lines[i] for i in remaining], longest=longest)]
    for start in starts:
        if sheet.open[start]:
            record = range(
                start, start + 1 if prose and TRACEBACK not in lines[start] else end_of_record(sheet, start)
            )
            sheet.drop(start, record.stop)
            records[TIMESTAMP.sub("", "\n".join(lines[start : record.stop]), 1)].append(record)

    alike: dict[bytes, list[str]] = defaultdict(list)
    for text, pattern in zip(records, patterns([text.replace("\n", "\0") for text in records]), strict=False):
        alike[pattern].append(text)
    for texts in alike.values():
        flood = limited or len(texts) * (texts[0].count("\n") + 1) > _MOST_LINES_OF_VARIANTS
        listed = flood and len(texts) > _ON_A_LINE and _list_variants(sheet, texts, records)
        for text in texts[:1] if listed else texts:
            _keep_record(sheet, records[text], with_neighbours=len(texts) <= 3 and not prose)


def _keep_record(sheet: Sheet, repeats: list[range], *, with_neighbours: bool) -> None:
    record, lines = repeats[0], sheet.lines
    headline = record.start
    if f"{TRACEBACK}:" in lines[headline]:
        column = lines[headline].index(TRACEBACK)
        headline = next((i for i in record[1:] if lines[i][column : column + 1].strip()), headline)
    for i in record:
        text = clip_around_failures(lines[i])
        if i == headline:
            tally = f" [×{len(repeats)}, last on line {repeats[-1].start + 1}]" if len(repeats) > 1 else ""
            sheet.keep(i, FAILURE, text + tally, failures=1)
        elif text.strip(" \t~^") and text != RULES[1]:
            sheet.keep(i, DETAIL, text)
    if with_neighbours:
        sheet.nearby.update((record.start if step < 0 else record[-1]) + step for step in _NEARBY)


def _list_variants(sheet: Sheet, texts: list[str], records: dict[str, list[range]]) -> bool:
    """Of a flood of failures that differ only in their numbers, show one, and the words that vary."""
    rows = [text.split() for text in texts]
    if len(set(map(len, rows))) > 1:
        return False
    varying = [n for n, column in enumerate(zip(*rows, strict=True)) if len(set(column)) > 1]
    if not varying or len(varying) * 2 > len(rows[0]):
        return False
    variants = [
        " ".join(row[n] for n in varying) + (f" [×{len(records[text])}]" if len(records[text]) > 1 else "")
        for row, text in zip(rows, texts, strict=True)
    ]
    place = records[texts[0]][0][-1]
    for start in range(1, len(variants), _ON_A_LINE):
        batch = variants[start : start + _ON_A_LINE]
        text = f"  [likewise, in place of {variants[0]}: {' | '.join(batch)}]"
        sheet.keep(place + 1, DETAIL, text, span=0, failures=len(batch))
    return True


def keep_neighbours(sheet: Sheet) -> None:
    """The lines around a failure, and the last line, come before other ordinary lines."""
    for i in sorted(sheet.nearby):
        if 0 <= i < len(sheet.lines) and sheet.open[i]:
            sheet.keep(i, KEY)
