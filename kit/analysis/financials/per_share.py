"""Earnings per share and share counts, whose labels mean little without their headings."""

import re

from kit.analysis.figures.units import SHARES
from kit.analysis.financials.outline import RowsByName, StatementOutline, named_rows
from kit.analysis.financials.wording import wordings

# Beyond this, classes are different securities, and the ticker alone would say which is meant.
MAX_RATIO_OF_CLASSES = 20
_NOT_REPORTED = re.compile(
    r"pro forma|adjusted (?!weighted)|non gaap|underlying|headline|\bcore\b|book value"
)
_NOT_THE_WHOLE = re.compile(r"\bbefore\b|cumulative effect|extraordinary|comprehensive|fund from|preferred")
_NOT_AN_AVERAGE = re.compile(
    r"^(?:dilutive|effect|incremental|potential)|\b(?:end of|period end|anti ?dilut)"
)
_UNDILUTED = re.compile(r"before dilution|\b(?:un|non ?)diluted")
_DEPOSITARY = re.compile(r"\bad[sr]s?\b|depositary")
_CLASS = re.compile(r"(?:class|sery) ?([a-z])(?:\b|member|common)|(nonvoting|participating)")


def kind_of(unit: str) -> str | None:
    return "share_count" if unit == SHARES else "per_share" if "/" in unit else None


def add_names(outline: StatementOutline, fitting: RowsByName) -> None:
    """Name the rows that no tag names, then keep only the listed class's."""
    named = named_rows(fitting)
    rows = {number: kind_of(entries[0].unit) for number, entries in outline.entries.items()}
    for number, kind in rows.items():
        if kind and number not in named:
            for name in _names(kind, *_label_and_headings(outline, number)):
                fitting[name].append(number)
        elif kind and re.search("basic (and )?diluted", " ".join(_label_and_headings(outline, number))):
            for prefix in ("eps", "shares"):
                pair = (fitting[f"{prefix}_basic"], fitting[f"{prefix}_diluted"])
                for numbers in pair if number in pair[0] + pair[1] else ():
                    numbers.append(number)
    for name, numbers in fitting.items():
        if len(set(numbers)) > 1 and rows[numbers[0]]:
            fitting[name] = _of_listed_class(outline, sorted(set(numbers)))


def _label_and_headings(outline: StatementOutline, number: int) -> tuple[str, str]:
    first = number
    while first - 1 in outline.entries:
        first -= 1
    kinds = [kind_of(outline.entries[n][0].unit) for n in range(first, number + 1)]
    # "Diluted earnings per share" may head both the amount and the count of shares.
    if kinds[0] != kinds[-1] and kinds[0] != "per_share":
        first = number
    headings = [wordings(outline.rows[heading].label)[-1] for heading in outline.headings_above(first)]
    label = _UNDILUTED.sub("basic", wordings(outline.rows[number].label)[-1])
    return label, _UNDILUTED.sub("basic", " ".join(reversed(headings)))


def _names(kind: str, label: str, headings: str) -> list[str]:
    if _NOT_REPORTED.search(f"{headings} {label}"):
        return []
    stated = label if re.search("basic|dilut", label) else headings
    bases = [basis for basis, mark in (("diluted", "dilut"), ("basic", "basic")) if mark in stated]
    if kind == "share_count":
        is_average = not _NOT_AN_AVERAGE.search(label) and (bases or "average" in f"{headings} {label}")
        return [f"shares_{basis}" for basis in bases or ["basic"]] if is_average else []
    if re.search(
        "dividend|distribution", label if re.search("income|loss|basic|dil", label) else headings + label
    ):
        return ["dividends_per_share"]
    scope = label if re.search("continu|^net (income|loss)$", label) else f"{headings} {label}"
    if _NOT_THE_WHOLE.search(scope) or not (bases or re.search("income|loss", scope)):
        return []
    parts = re.findall(r"\b(?:continuing|discontinued)\b", scope)
    suffix = f"_{parts[0]}" if len(set(parts)) == 1 else ""
    return [f"eps_{basis}{suffix}" for basis in bases or ["basic"]]


def _of_listed_class(outline: StatementOutline, numbers: list[int]) -> list[int]:
    """Depositary shares, else the plain common stock, else class A."""
    about = {
        number: " ".join([*_label_and_headings(outline, number), *outline.rows[number].members]).lower()
        for number in numbers
    }
    own = {number: f"{outline.words[number]} {outline.rows[number].members}".lower() for number in numbers}
    if len(set(own.values())) == len(numbers):
        about = own
    if depositary := [number for number in numbers if _DEPOSITARY.search(about[number])]:
        return depositary
    classes = {n: found[1] or "other" if (found := _CLASS.search(about[n])) else "" for n in numbers}
    sizes = [abs(float(outline.entries[number][0].value)) for number in numbers if classes[number]]
    is_per_share = kind_of(outline.entries[numbers[0]][0].unit) == "per_share"
    if is_per_share and sizes and max(sizes) > MAX_RATIO_OF_CLASSES * min(sizes) > 0:
        return []
    plain = [number for number in numbers if not classes[number]]
    whole = [number for number in plain if not outline.rows[number].members]
    return whole or plain or [number for number in numbers if classes[number] == "a"] or numbers
