"""A company that the memo names as a figure's owner, but of which the store knows nothing."""

import re
from collections.abc import Iterator

from kit.analysis.company_names import name_words
from kit.analysis.memos.context import governing
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD, Outline
from kit.analysis.memos.context.wording import Wording

# A report names its own brands and divisions often, and a rival or a customer seldom.
OWN_NAME_MENTIONS = 10
LONGEST_INITIALS = 4
LONG_ENOUGH_TO_TELL = 20_000
NO_NAME = re.compile(
    rf"""{governing.HEDGES}|{governing.REPORTS}|it|its|we|our|they|their|he|she|i|you|this|that|these|those
    |there|here|what|who|which|both|each|all|one|in|on|for|by|of|to|and|but|yet|so|if|as|when|while|however
    |overall|meanwhile|management|mgmt|company|co|group|firm|business|board|parent|issuer|registrant|bank
    |insurer|segment|division|unit|team|street|wall|consensus|market|today|yesterday|year|quarter|period
    |filing|report|release|source|note|notes|result|summary|headline|actual|fact|takeaway|highlight|update|key
    |bottom|top|net|gross|core|cash|item|metric|value|amount|figure|ceo|cfo|sec|gaap|non-gaap|ifrs|us|usd|eur
    |\w*\d\d[aef]?|ttm|ltm|ytd|fy|cy|yoy|qoq|adj|nb|ai|ir|let|\w+(?:ly|ed|ers|ors|sts|ions|ts)""",
    re.VERBOSE,
)
_LISTS_COMPANIES = re.compile(r"(?i)company|ticker|issuer|peer|stock")
_SPEAKS_OF_ANOTHER = re.compile(r"\b(?:it|its|we|our|company) ")
_REPORTS = re.compile(
    r"(?:also )?(?:reported|reports|posted|posts|had|generated|recorded|booked|delivered|spent|paid|held"
    rf"|ended|made|lost|grew|{governing.FORESEES}) "
)


def stranger_named(words: Wording, origins: list[Origin]) -> str | None:
    """A name that the cited report never uses, or uses seldom and not near the figure."""
    if words.companies == [] or governing.is_base(words.outline, words.at):
        return None
    name = next(reversed([*_owners(words.outline, words.at)]), "") or in_place_of_own(words, origins[0])
    if not name and words.cell and _LISTS_COMPANIES.fullmatch(words.claim.cells[0].heading.strip()):
        name = words.claim.row_label.strip()
    is_name = name[:1].isupper() and not NO_NAME.fullmatch(name.lower())
    return name if is_name and all(_is_foreign(name, origin) for origin in origins) else None


def in_place_of_own(words: Wording, origin: Origin) -> str:
    """The name that opens the sentence with "Acme's change", where the source has "this change"."""
    outline, source = words.outline, origin.sentence
    if not source or outline.words[1:2] != ["'s"] or words.at < 3 or COMPANY in outline.words[1:]:
        return ""
    owned = outline.source_of(2).lower()
    is_own = re.search(rf"\b(?:this|these|our|its|company['’]s) {re.escape(owned)}\b", source.outline.lowered)
    return outline.source_of(0) if is_own else ""


def _owners(outline: Outline, at: int) -> Iterator[str]:
    """Each run of capitalised words before the number that owns a metric or reports one."""
    first = None
    start = max((place for place in range(at) if outline.words[place] == ";"), default=0)
    for place in range(start, at):
        word = outline.words[place]
        if (
            word in (NUMBER, PERIOD, METRIC, COMPANY)
            or NO_NAME.fullmatch(word)
            or not outline.source_of(place)[0].isupper()
        ):
            first = None
            continue
        first = place if first is None else first
        between = outline.between(place, at)
        is_over = NUMBER in between and _SPEAKS_OF_ANOTHER.search(between)
        if not is_over and _acts_as_company(outline, first, place):
            yield outline.text[outline.tokens[first].start : outline.tokens[place].end]


def _acts_as_company(outline: Outline, first: int, last: int) -> bool:
    """In "Cloud revenue" a capital makes no company, so it takes a possessive, a verb or all capitals."""
    text, before, after = outline.source_of(last), outline.before(first), outline.after(last)
    is_ticker = text.isupper() and len(text) > 3 and before == "^ " and re.match(r"(?:P )?M |: ", after)
    is_place = before == "^ at " and after.startswith(", ")
    acts = after.startswith("'s ") or _REPORTS.match(after) or outline.source_of(last + 1) == "earned"
    return bool(is_ticker or is_place or acts) and governing.is_owner(outline, first, last)


def _is_foreign(name: str, origin: Origin) -> bool:
    text, company, words = origin.document.text, origin.document.content.company or "", name_words(name)
    if not words or not (company or len(text) > LONG_ENOUGH_TO_TELL) or _abbreviates(name, company):
        return False
    figure = origin.figure
    near = [company, origin.document.ticker, figure.label, figure.row_label, figure.heading, figure.section]
    near += [origin.sentence.outline.text] if origin.sentence else []
    is_ordinary_word = all(f" {word} " in text for word in words)
    if is_ordinary_word or any(word in " ".join(near).lower() for word in words):
        return False
    is_part = any(tag.dimensions for tag in origin.tags)
    if is_part and name.isupper() and len(name) <= LONGEST_INITIALS:
        return False
    is_in_statement = origin.tags or (origin.cell and origin.cell._table.statement)
    is_company_wide = origin.topics and is_in_statement and not (is_part or origin.sentence)
    mentions = sum(map(text.count, {words[0].title(), words[0].upper(), name.split()[0]}))
    return mentions < (OWN_NAME_MENTIONS if is_company_wide else 1)


def _abbreviates(name: str, company: str) -> bool:
    """Its letters stand in the company's name in that order, as those of "AmEx" and "JPM" do."""
    company = company.lower().removeprefix("the ")
    rest = iter(company)
    return company.startswith(name[0].lower()) and all(c in rest for c in name.lower() if c.isalpha())
