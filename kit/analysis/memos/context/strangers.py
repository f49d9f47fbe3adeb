"""A company that the memo names as a figure's owner, but of which the store knows nothing."""

import re
from collections.abc import Iterator

from kit.analysis.memos.context import governing
from kit.analysis.memos.context.companies import Companies, name_words
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD, Outline
from kit.analysis.memos.context.wording import Wording

# A report names its own brands and divisions often, and a rival or a customer seldom.
OWN_NAME_MENTIONS = 10
LONG_ENOUGH_TO_TELL = 20_000
_NO_NAME = re.compile(
    rf"""(?:{governing.HEDGES}|{governing.REPORTS}|it|its|we|our|they|their|he|she|i|you|this|that|these|those|there|here
    |what|who|which|both|each|all|one|in|on|for|by|of|to|and|but|yet|so|if|as|when|while|however|overall|meanwhile
    |management|mgmt|company|co|group|firm|business|board|parent|issuer|registrant|bank|insurer|segment|division|unit|team
    |street|wall|consensus|market|today|yesterday|year|quarter|period|filing|report|release|source|note|notes|result
    |summary|headline|actual|fact|takeaway|highlight|update|key|bottom|top|net|gross|core|cash|item|metric|value|amount|figure
    |ceo|cfo|sec|gaap|non-gaap|ifrs|us|usd|eur|ttm|ltm|ytd|fy|cy|yoy|qoq|adj|nb|ai|ir|let|\w+(?:ly|ed|ers|ors|sts|ions|ts))""",
    re.VERBOSE,
)
_REPORTS = re.compile(
    r"(?:also )?(?:reported|reports|posted|posts|had|generated|recorded|booked|delivered|spent|paid|held|ended|made|lost|grew) "
)


def stranger_named(words: Wording, origins: list[Origin], companies: Companies) -> str | None:
    """A name that the cited report never uses, or uses seldom and not near the figure."""
    if words.companies == [] or governing.is_base(words.outline, words.at):
        return None
    names = list(_owners(words.outline, words.at))[-1:]
    if not names and words.cell:
        is_company_column = re.fullmatch(
            r"(?i)company|ticker|issuer|name|peer|stock", words.claim.cells[0].heading.strip()
        )
        label = words.claim.row_label.strip()
        names = (
            [label]
            if is_company_column and label[:1].isupper() and not _NO_NAME.fullmatch(label.lower())
            else []
        )
    return next((name for name in names if all(_is_foreign(name, origin) for origin in origins)), None)


def _owners(outline: Outline, at: int) -> Iterator[str]:
    """Capitalised words that own a metric or report one, since the last number."""
    first = None
    start = max((place for place in range(at) if outline.words[place] == ";"), default=0)
    for place in range(start, at):
        word, text = outline.words[place], outline.source_of(place)
        is_name = (
            word not in (NUMBER, PERIOD, METRIC, COMPANY)
            and text[0].isupper()
            and not _NO_NAME.fullmatch(word)
        )
        if not is_name:
            first = None
            continue
        first = place if first is None else first
        after = outline.after(place)
        has_metric = (
            text.isupper()
            and len(text) > 3
            and re.match(r"(?:P )?M |: ", after)
            and outline.before(first).endswith("^ ")
        )
        if (
            after.startswith("'s ")
            or _REPORTS.match(after)
            or (after.startswith("M ") and outline.source_of(place + 1) == "earned")
            or has_metric
        ) and governing.is_owner(outline, first, place):
            if NUMBER not in outline.words[place:at] or not re.search(
                r"\b(?:it|its|we|our|company) ", outline.between(place, at)
            ):
                yield outline.text[outline.tokens[first].start : outline.tokens[place].end]


def _is_foreign(name: str, origin: Origin) -> bool:
    text, company = origin.document.text, origin.document.content.company
    words = name_words(name)
    if not words or not (company or len(text) > LONG_ENOUGH_TO_TELL):
        return False
    own = "".join(name_words(company or "")) + " " + origin.document.ticker.lower()
    if any(word in own for word in words) or _abbreviates(name, company or ""):
        return False
    figure = origin.figure
    near = (
        origin.sentence.outline.text
        if origin.sentence
        else f"{figure.row_label} {figure.heading} {figure.section}"
    )
    if any(word in f"{near} {figure.label}".lower() for word in words):
        return False
    spellings = {words[0].title(), words[0].upper(), name.split()[0]}
    mentions = sum(map(text.count, spellings))
    is_ordinary_word = all(f" {word} " in text for word in words)
    is_company_wide = (
        bool(origin.topics)
        and not origin.sentence
        and bool(origin.tags or (origin.cell and origin.cell._table.statement))
    )
    is_company_wide = is_company_wide and not any(tag.dimensions for tag in origin.tags)
    is_part = any(tag.dimensions for tag in origin.tags) and name.isupper() and len(name) <= 4
    return not (is_ordinary_word or is_part) and mentions < (OWN_NAME_MENTIONS if is_company_wide else 1)


def _abbreviates(name: str, company: str) -> bool:
    """Its letters stand in the company's name in that order, as those of "AmEx" and "JPM" do."""
    letters = [letter for letter in name.lower() if letter.isalpha()]
    rest = iter(company.lower().removeprefix("the "))
    return (
        company.lower().removeprefix("the ").startswith(letters[0])
        and all(letter in rest for letter in letters)
        if letters
        else True
    )
