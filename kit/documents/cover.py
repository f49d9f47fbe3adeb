"""What a filing says that it is: its form, period and filing date."""

import re
from datetime import date
from itertools import islice

from kit.documents import own_period
from kit.documents.announcements import BODY_CHARACTERS, Announcement, read_announcement
from kit.documents.dates import YEARS, date_at, day_of
from kit.documents.forms import kind_of
from kit.documents.markup import content
from kit.documents.text import DATA_KINDS, Text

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
_PERIOD = re.compile(r"(?:year|period|quarter)\s+ended", re.IGNORECASE)
# On a cover in two columns, the other column's words come between.
_PERIOD_ABOVE_DATE = re.compile(rf"{_PERIOD.pattern}[^\d\n]{{1,40}}$", re.IGNORECASE | re.MULTILINE)
_DATE_OF_REPORT = re.compile(
    r"date\s+of\s+report(?:\s*\([^)]{0,60}\))?|date\s+of\s+earliest\s+event\s+reported\)?", re.IGNORECASE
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
_ATTACHMENT = re.compile(r"(?i:exhibit|ex-) ?99(?:\.\d+)?[ \t\r]*$|Form 40-F", re.MULTILINE)
# Less than this after an exhibit's number is the list of exhibits, and no exhibit.
_ATTACHMENT_CHARACTERS = 1500


def describe(text: Text, source: str) -> None:
    """Fill in the details from the dei facts in `source`, else from the cover page, else from the opening.

    `report_kind` is set where there is no form, and for a current report that holds an earnings release.
    """
    facts = _dei_facts(source)
    form, period_end = facts.get("Type"), date_at(facts.get("PeriodEndDate", ""))
    if not (form and period_end):
        cover_form, cover_period_end = _read_cover(text.text[:_FRONT_CHARACTERS])
        form, period_end = form or cover_form, period_end or cover_period_end
    text.company = facts.get("RegistrantName", "")[:_NAME_CHARACTERS] or _company(text.text)
    if not form:
        _take(text, Announcement("other") if text.kind in DATA_KINDS else read_announcement(text.text))
        return
    text.form = form.upper()[:20]
    if not period_end and kind_of(text.form) == "annual":
        period_end = own_period.last_year_end(own_period.flattened(text.text))
    text.period_end = period_end.isoformat() if period_end else None
    if re.fullmatch("[0-9]{4}", year := facts.get("FiscalYearFocus", "")):
        text.fiscal_year = int(year)
    text.fiscal_period = facts.get("FiscalPeriodFocus", "").upper()[:4] or None
    if filed := _date_after(_FILED, _tidy(text.text[:_COVER_CHARACTERS])):
        text.filed = filed.isoformat()
    if kind_of(text.form) == "current":
        _take_attached_release(text)
    elif period_end and period_end.year in YEARS and not (text.fiscal_year and text.fiscal_period):
        _name_period(text, text.form, period_end)


def _name_period(text: Text, form: str, end: date) -> None:
    if kind_of(form) == "annual" or form.startswith("11-K"):
        text.fiscal_year = text.fiscal_year or own_period.year_of_report(end, text.text)
        text.fiscal_period = text.fiscal_period or "FY"
    elif kind_of(form) == "quarterly":
        body = own_period.flattened(text.text[: 2 * BODY_CHARACTERS])
        if quarter := own_period.quarter_ending(end, body):
            text.fiscal_year = text.fiscal_year or own_period.year_of_quarter(end, quarter, body)
            text.fiscal_period = text.fiscal_period or f"Q{quarter}"


def _take_attached_release(text: Text) -> None:
    """An 8-K or 6-K that was saved whole has its exhibits after the cover."""
    for heading in islice(_ATTACHMENT.finditer(text.text, 0, _FRONT_CHARACTERS), 6):
        attached = text.text[heading.end() : heading.end() + BODY_CHARACTERS]
        if (
            len(attached) > _ATTACHMENT_CHARACTERS
            and (found := read_announcement(attached)).kind == "release"
        ):
            _take(text, found._replace(published=found.published or day_of(text.period_end)))
            return


def _take(text: Text, found: Announcement) -> None:
    text.report_kind, text.fiscal_year, text.fiscal_period = (
        found.kind,
        found.fiscal_year,
        found.fiscal_period,
    )
    text.period_end = found.period_end.isoformat() if found.period_end else None
    text.filed = text.filed or (found.published.isoformat() if found.published else None)


def _company(text: str) -> str | None:
    """From above its caption on a cover, else from a submission's header or a release's headline."""
    if label := _UNDER_NAME.search(text, 0, _FRONT_CHARACTERS):
        name = re.split(r"\n|__+|--+", text[: label.start()].rstrip("_- \n\r\t\xa0"))[-1]
    elif stated := _SUBMITTER.search(text, 0, 2000) or _ANNOUNCER.search(text, 0, 2000):
        name = stated[1]
    else:
        return None
    return " ".join(name.split())[-_NAME_CHARACTERS:] or None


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
    if kind_of(form) == "current":
        # Its body may speak of a year or a quarter that ended, which is not the report's own date.
        above = _DATE_ABOVE_LABEL.search(cover)
        period_end = _date_after(_DATE_OF_REPORT, cover[:2000]) or (date_at(above[1]) if above else None)
    else:
        period_end = _date_after(_PERIOD, cover[:2000]) or _date_after(_PERIOD_ABOVE_DATE, cover[:2000])
    return submission[1] if submission else form, period_end


def _date_after(label: re.Pattern[str], text: str) -> date | None:
    dates = (date_at(text[match.end() : match.end() + 60]) for match in label.finditer(text))
    return next(filter(None, dates), None)
