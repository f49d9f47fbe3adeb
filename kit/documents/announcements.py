"""What a document with no SEC cover says that it is: an earnings release, a transcript, an annual report."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from kit.documents import own_period
from kit.documents.dates import DATE, LAST_MONTH_IN_DOUBT, LAST_QUARTER, QUARTER_DAYS, date_at, quarters_later

OPENING_CHARACTERS = 4000
# The period's end may first be stated above the tables that close a release.
BODY_CHARACTERS = 150_000
TITLE_LINES, TITLE_CHARACTERS, SUBJECT_CHARACTERS = 25, 110, 80
# Results come out about a month after the period ends, and hardly ever after five.
USUAL_DELAY, LONGEST_DELAY = timedelta(30), timedelta(150)
# In days: 52 weeks, the calendar's years, and 53 weeks.
YEAR_LENGTHS = (364, 365, 366, 371)

_RESULTS = r"\b(?:results?|earnings|(?:net )?(?:income|loss)|profits?|revenues?|sales|eps)\b"
_ANNOUNCING = r"(?:reports|announces|posts|delivers|releases|publishes|presents)"
_HEADLINE = re.compile(rf"\b{_ANNOUNCING}\b")
_LEAD = re.compile(
    r"(?:\btoday,? (?:reported|announced|released|posted)|\b(?:reported|announced|released) today"
    r"|\((?:nyse|nasdaq|tsx|lse|otc)[^)]{0,40}\)[^.]{0,150}?\b(?:reported|announced))\b"
    r"(?P<what>(?:[^.]|\.(?! )|(?<=\b\w{3})\.(?= \d)|(?<=sept)\.){0,300})"
)
_TITLE = re.compile(
    r"\bresults\b|\bearnings (?:press |news )?(?:release|report)|\b(?:interim|half.year\w*) report"
    r"|\bshareholder letter|\bletter to shareholders"
)
# A notice of results to come, or someone's view of them.
_NOT_RESULTS = re.compile(
    r"\b(?:(?:to|will) (?:be )?(?:announce|report|release|host|hold|discuss|publish|present|issue)d?"
    r"|dates?|timing|schedules?|call|webcast|presentation|slides|preview|review|recap|notes|takeaways"
    r"|thoughts|model|trial|study|drill\w*|voting|tender|survey)\b"
)
# From here on, a headline or a sentence is about another period.
_ANOTHER_PERIOD = re.compile(
    r";|\b(?:compared|versus|vs|up from|down from|ahead of|expects?|sees|guides|raises|lowers|(?:re)?affirms"
    r"|reiterates|provides|issues|initiates|introduces|updates|narrows|maintains|increases|declares|sets"
    r"|hosts|holds)\b"
)
_SOME_PERIOD = re.compile(
    r"\b(?:quarter|interim|fiscal|fy)|(?:month|week)s ended|\d{4} (?:financial )?results"
)
_GUIDANCE = re.compile(r"\b(?:guidance|outlook|forecast|targets)\b")
_PROSE_SUBJECT = re.compile(r"\b(?:we|it|the company|when|that|which|after|before|if|as)\b")
_WELCOME = re.compile(r"welcome\b[^.]{0,20}? to (.{0,120}?(?:earnings|results) (?:conference )?call)")
_CALL = re.compile(r"\b(?:earnings|results|conference|analysts?) (?:\w+ )?call\b|\btranscript\b")
_SPOKEN = re.compile(
    r"^\W*(?:operator\W*(?::|$)|(?:prepared remarks|questions?[ -](?:and|&)[ -]answers?(?: session)?"
    r"|(?:corporate|company|call) participants)\W*$)",
    re.IGNORECASE | re.MULTILINE,
)
_SPEAKER = re.compile(r"^(?!Contact|Source|Date|Time)[A-Z][\w.,'’ -]{2,60}: [A-Z]\w*,? \w+", re.MULTILINE)
_ANNUAL_REPORT = re.compile(r"\b(?:annual|integrated) report(?: (?:and|&) [a-z ]+| to \w+holders)?")
_REPORT_LIKE = re.compile(
    r"\b(?:form 10-?[kq]|form [86]-k|form [24]0-f|(?:annual|quarterly|interim) report|item 1a|transcript"
    r"|earnings (?:release|call)|(?:quarter|year|interim|financial) results)\b"
)
_NOT_A_DATELINE = re.compile(r"\b(?:end(?:ed|ing)(?: on)?|as of|at|to|through|until|since|from|by|and),? $")


class Announcement(NamedTuple):
    kind: str
    """release, transcript, annual or other. It is unknown where the opening only hints at a report."""
    fiscal_year: int | None = None
    fiscal_period: str | None = None
    period_end: date | None = None
    published: date | None = None


def read_announcement(text: str) -> Announcement:
    front = text[:OPENING_CHARACTERS]
    opening = own_period.flattened(front)
    lines = [line for line in map(own_period.flattened, front.splitlines()) if line][:TITLE_LINES]
    titles = [line for line in lines if len(line) <= TITLE_CHARACTERS]
    welcome = _WELCOME.findall(opening)[:1]
    if _is_transcript(titles, text[:BODY_CHARACTERS], welcomed=bool(welcome)):
        # The quarter may stand on the line above "Earnings Call".
        calls = [at for at, title in enumerate(titles) if _CALL.search(title)][:3]
        claims = [titles[at + step] for step in (0, -1, 1) for at in calls if 0 <= at + step < len(titles)]
        return _with_period("transcript", [*claims, *welcome], opening, text)
    if annual := _annual_report(titles, text):
        return annual
    if claims := list(_claims_of_results(lines, opening)):
        return _with_period("release", claims, opening, text)
    if any(_REPORT_LIKE.search(t) and t[-1] != "." and not _NOT_RESULTS.search(t) for t in titles):
        return Announcement("unknown")
    dateline = re.search(rf"({DATE})\)? ?(?:-|/prnewswire|\((?:globe|business))", opening)
    return Announcement("other", published=date_at(dateline[1]) if dateline else None)


def read_file_name(name: str) -> Announcement:
    """For a file that cannot be read. Its name must give the kind, the year and the quarter."""
    words = re.sub(r"[\W_]+|(?<=\d{4})(?=q)", " ", name.lower())
    year, period = own_period.year_named(words), own_period.period_named(words)
    kind = "transcript" if _CALL.search(words) else "release"
    if year and period and (kind == "transcript" or not _NOT_RESULTS.search(words)):
        named = re.search(r"\b(?:earnings|results|release|transcript)\b", words)
        return Announcement(kind, year, period) if named else Announcement("unknown")
    return Announcement("unknown")


def _is_transcript(titles: list[str], body: str, *, welcomed: bool) -> bool:
    if any(re.search(r"transcript\W*(?:$|\d|q\d)|^\W*transcript", title) for title in titles):
        return not any(_HEADLINE.search(title) and _is_claim(title) for title in titles[:4])
    headed = any(_CALL.search(title) and not title.endswith(".") for title in titles[:4])
    headed &= not any(_HEADLINE.search(title) for title in titles[:4])
    spoken = len(_SPOKEN.findall(body))
    return spoken >= 3 or ((headed or welcomed) and (spoken > 0 or len(_SPEAKER.findall(body)) >= 2))


def _annual_report(titles: list[str], text: str) -> Announcement | None:
    """Its title is a line to itself, with at most the company's name and the year."""
    for at, title in enumerate(titles[:10]):
        rest, found = _ANNUAL_REPORT.subn("", title)
        if not found or re.search(r"\b(?:our|its|see|on|in|of)\b", rest) or _HEADLINE.search(rest):
            continue
        if _NOT_RESULTS.search(rest) or len(rest.split()) > 10:
            continue
        year = own_period.year_named(title) or own_period.year_named(
            " ".join(titles[max(0, at - 1) : at + 2])
        )
        body = own_period.flattened(text[: 4 * BODY_CHARACTERS])
        end = own_period.last_year_end(body)
        if end and year and year not in (end.year, end.year - (end.month <= LAST_MONTH_IN_DOUBT)):
            end = None
        return Announcement(
            "annual", year or (own_period.year_of_report(end, body) if end else None), "FY", end
        )
    return None


def _claims_of_results(lines: list[str], opening: str) -> Iterator[str]:
    """The headlines and the opening sentence that announce a period's results, less what else they say."""
    yield from islice(_headlines(lines), 2)
    if (lead := _LEAD.search(opening)) and _is_claim(lead["what"]):
        yield _without_other_periods(lead["what"])


def _headlines(lines: list[str]) -> Iterator[str]:
    for at, line in enumerate(lines):
        # A headline may wrap, as may a title such as "Interim results / for the six months ended ...".
        wordings = [line, " ".join(lines[at : at + 2])]
        verb = _HEADLINE.search(line, 0, SUBJECT_CHARACTERS)
        if verb and not _PROSE_SUBJECT.search(line, 0, verb.start()):
            # As in "Announces 2025 Guidance and Reports Fourth Quarter Results".
            verb = next((each for each in _HEADLINE.finditer(line) if _is_claim(line[each.end() :])), verb)
            wordings = [words[verb.end() :] for words in wordings]
        elif (
            at < TITLE_LINES // 2
            and len(line) <= TITLE_CHARACTERS
            and _TITLE.search(line)
            and line[-1] != "."
        ):
            wordings.append(" ".join(lines[max(0, at - 1) : at + 1]))
        else:
            continue
        if _NOT_RESULTS.search(_without_other_periods(wordings[0])):
            return
        claims = [_without_other_periods(words) for words in wordings if _is_claim(words)]
        yield from sorted(claims, key=lambda claim: not own_period.period_named(claim))[:1]


def _without_other_periods(words: str) -> str:
    """Without the guidance or the comparison that follows."""
    words = _ANOTHER_PERIOD.split(words, maxsplit=1)[0]
    if (than := re.search(r"\b(?:from|over|than)\b", words)) and own_period.period_named(
        words[: than.start()]
    ):
        words = words[: than.start()] if re.search(_RESULTS, words[: than.start()]) else words
    if guidance := _GUIDANCE.search(words):
        results = re.search(_RESULTS, words[: guidance.start()])
        # "2025 revenue guidance" names no results.
        return words[: results.end()] if results and re.search(r",|&|\band\b", words[results.end() :]) else ""
    return words


def _is_claim(words: str) -> bool:
    words = _without_other_periods(words)
    names_period = own_period.period_named(words) or _SOME_PERIOD.search(words)
    names_results = re.search(_RESULTS, words) or _TITLE.search(words)
    return bool(names_period and names_results and not _NOT_RESULTS.search(words))


def _with_period(kind: str, claims: list[str], opening: str, text: str) -> Announcement:
    body = own_period.flattened(text[:BODY_CHARACTERS])
    period = next(filter(None, map(own_period.period_named, claims)), None)
    year = next(
        filter(None, (own_period.year_named(claim) for claim in claims if _names(claim, period))), None
    )
    claimed = next((day for claim in claims for _, day in own_period.period_ends(claim)), None)
    published = _dateline(opening, claimed)
    end = claimed or (_period_end(body, period, published) if period or kind == "release" else None)
    if end and year and not _could_end(period, year, end):
        end = None
    if not period and end and (quarter := own_period.quarter_ending(end, body)):
        period = "H1" if quarter == 2 and "quarter" not in " ".join(claims) else f"Q{quarter}"
    if (
        not period
        and year
        and kind == "release"
        and not re.search("quarter|months|interim", " ".join(claims))
    ):
        period = "FY"
    if period and not year:
        year = _implied_year(period, end, published, body)
    return Announcement(kind, year if period else None, period, end, published)


def _could_end(period: str | None, year: int, end: date) -> bool:
    year_end = quarters_later(end, 4 - LAST_QUARTER.get(period or "", 2), by_weeks=True)
    return year_end.year - year == 0 or (year_end.year - year == 1 and year_end.month <= 6)


def _names(claim: str, period: str | None) -> bool:
    return own_period.period_named(claim) in (period, None) or period in ("H1", "FY")


def _implied_year(period: str, end: date | None, published: date | None, body: str) -> int | None:
    quarter = LAST_QUARTER[period]
    if end:
        return own_period.year_of_quarter(end, quarter, body)
    return (
        own_period.year_of_quarter(published - USUAL_DELAY, quarter, body, exact=False) if published else None
    )


def _dateline(opening: str, end: date | None) -> date | None:
    for match in re.finditer(DATE, opening):
        day = date_at(match[0])
        if day and not _NOT_A_DATELINE.search(opening[max(0, match.start() - 12) : match.start()]):
            return day if not end or end < day <= end + LONGEST_DELAY else None
    return None


def _period_end(body: str, period: str | None, published: date | None) -> date | None:
    """The latest that had just passed. Earlier ones are comparisons, and later ones guidance."""
    closes_year = LAST_QUARTER.get(period or "") == 4
    ends = [day for span, day in own_period.period_ends(body) if closes_year or span != "year"]
    if not published:
        return ends[0] if ends else None
    # A day that is a whole quarter back is more likely the end of the period before.
    for days in (ends, _compared_days(body)):
        if recent := [day for day in days if 0 < (published - day).days < QUARTER_DAYS]:
            return max(recent)
    return None


def _compared_days(body: str) -> Iterator[date]:
    """Those that stand with the same day of the year before, as the headings of tables do."""
    written = Counter(filter(None, map(date_at, re.findall(DATE, body))))
    days = {day for day, times in written.items() if times > 1}
    yield from (day for day in days if any((day - other).days in YEAR_LENGTHS for other in days))
