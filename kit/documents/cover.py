"""What a filing says that it is: its form, period and filing date."""

import re
from collections import Counter
from datetime import date

from kit.documents.dates import date_at, year_ending
from kit.documents.markup import content
from kit.documents.text import Text

_COVER_CHARACTERS = 6000
# An annual report may put its letter to shareholders before the form.
_FRONT_CHARACTERS = 60_000
_COMMISSION = r"securities\s+(?:and|&)\s+exchange\s+commission"
_HEADING = re.compile(
    rf"^(?:united\s+states\s+|u\.\s?s\.\s+)?{_COMMISSION}(?P<address>(?s:.{{0,400}}?))(?:^|(?<=[\d_=*-])\s)"
    r"form\s*(?P<form>(?:\d{1,2} ?- ?[a-z]{1,3}\d{0,3}|[sfn]-\d{1,2}|n-[a-z]{1,4}|10[kq]|sd)(?: ?/ ?a)?)\b",
    re.IGNORECASE | re.MULTILINE,
)
_PROSE = re.compile(r"\b(?!burden|average|hours|per)[a-z]+\s[a-z]+\b|\b(?i:re):")
_LEGAL_BASIS = re.compile(r"pursuant\s+to|under\s+(?:the|section)\s|commission\s+file", re.IGNORECASE)
_PERIOD = re.compile(
    r"(?:year|period|quarter)\s+ended|date\s+of\s+report(?:\s*\([^)]{0,60}\))?", re.IGNORECASE
)
_DATE_ABOVE_LABEL = re.compile(r"^(.{8,60})\n\(?date\s+of\s+report", re.IGNORECASE | re.MULTILINE)
_FILED = re.compile(
    rf"^(?:filed as of date|as filed with the {_COMMISSION} on)", re.IGNORECASE | re.MULTILINE
)
_SUBMISSION_TYPE = re.compile(r"^CONFORMED SUBMISSION TYPE: ([\w/-]+(?: \d\w+)?)", re.MULTILINE)
_DEI_NAMES = ("Type", "PeriodEndDate", "FiscalYearFocus", "FiscalPeriodFocus", "RegistrantName")
_DEI_FACT = re.compile(rf"dei:(?:Document|Entity)({'|'.join(_DEI_NAMES)})\b[^<>]{{0,2000}}>")
_UNDER_NAME = re.compile(r"\(\s*exact\s+name\s+of", re.IGNORECASE)
_SUBMITTER = re.compile(r"COMPANY CONFORMED NAME:\s*(.+)")
_ANNOUNCER = re.compile(r"^((?:[A-Z&][\w&.,'’-]* ){1,5}?)(?i:reports|announces)\b", re.MULTILINE)
_NAME_CHARACTERS = 80
_DASHES = re.compile("[‐-―−]")
_ANNUAL_FORMS = ("10-K", "20-F", "40-F", "11-K")
_FISCAL_YEAR = re.compile(r"iscal\s+(?:[Yy]ear\s+)?(\d{4})")
_CLEARLY_MORE_OFTEN = 1.5


def describe(text: Text, source: str) -> None:
    """Fill in the filing's details from its dei facts in `source`, else from its cover page."""
    facts = _dei_facts(source)
    form, period_end = facts.get("Type"), date_at(facts.get("PeriodEndDate", ""))
    if not (form and period_end):
        cover_form, cover_period_end = _read_cover(text.text[:_FRONT_CHARACTERS])
        form, period_end = form or cover_form, period_end or cover_period_end
    text.company = facts.get("RegistrantName", "")[:_NAME_CHARACTERS] or _company(text.text)
    text.form = form.upper()[:20] if form else None
    text.period_end = period_end.isoformat() if period_end else None
    if period_end and text.form and text.form.startswith(_ANNUAL_FORMS):
        text.fiscal_year, text.fiscal_period = _own_name_for_year(period_end, text.text), "FY"
    if re.fullmatch("[0-9]{4}", year := facts.get("FiscalYearFocus", "")):
        text.fiscal_year = int(year)
    text.fiscal_period = facts.get("FiscalPeriodFocus", "").upper()[:4] or text.fiscal_period
    if form and (filed := _date_after(_FILED, _tidy(text.text[:_COVER_CHARACTERS]))):
        text.filed = filed.isoformat()


def _company(text: str) -> str | None:
    """From above its caption on a cover, else from a submission's header or a release's headline."""
    if label := _UNDER_NAME.search(text, 0, _FRONT_CHARACTERS):
        name = re.split(r"\n|__+|--+", text[: label.start()].rstrip("_- \n\r\t\xa0"))[-1]
    elif stated := _SUBMITTER.search(text, 0, 2000) or _ANNOUNCER.search(text, 0, 2000):
        name = stated[1]
    else:
        return None
    return " ".join(name.split())[-_NAME_CHARACTERS:] or None


def _own_name_for_year(end: date, text: str) -> int:
    """A year that ends by March 2023 is "fiscal 2022" to some companies, and their reports say so."""
    if end.month <= 3:
        named = Counter(map(int, _FISCAL_YEAR.findall(text)))
        if named[end.year - 1] > _CLEARLY_MORE_OFTEN * named[end.year]:
            return end.year - 1
    return year_ending(end)


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in _DASHES.sub("-", text).splitlines())
    return "\n".join(filter(None, lines))


def _dei_facts(source: str) -> dict[str, str]:
    facts: dict[str, str] = {}
    for match in _DEI_FACT.finditer(source):
        if match[1] in facts:
            continue
        markup = source[match.end() : match.end() + 2000]
        # The date often wraps another fact, its month and day, so it does not stop at the first end tag.
        if match[1] != "PeriodEndDate":
            markup = re.split("(?i)</(?:ix:nonNumeric|dei:)", markup, maxsplit=1)[0]
        facts[match[1]] = _tidy(content(markup))
        if len(facts) == len(_DEI_NAMES):
            break
    return facts


def _read_cover(front: str) -> tuple[str | None, date | None]:
    front = _tidy(front)
    submission = _SUBMISSION_TYPE.search(front, 0, _COVER_CHARACTERS)
    heading = next((match for match in _HEADING.finditer(front) if not _PROSE.search(match["address"])), None)
    cover = front[heading.start() : heading.start() + _COVER_CHARACTERS] if heading else ""
    if not heading or not _LEGAL_BASIS.search(cover):
        return submission[1] if submission else None, None
    form = re.sub("^10(?=[KQ])", "10-", heading["form"].upper().replace(" ", ""))
    above = _DATE_ABOVE_LABEL.search(cover)
    period_end = _date_after(_PERIOD, cover[:2000]) or (date_at(above[1]) if above else None)
    return submission[1] if submission else form, period_end


def _date_after(label: re.Pattern[str], text: str) -> date | None:
    dates = (date_at(text[match.end() : match.end() + 60]) for match in label.finditer(text))
    return next(filter(None, dates), None)
