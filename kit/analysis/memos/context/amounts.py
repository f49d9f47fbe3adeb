"""Whether words that do not touch a number give it the wrong scale, currency or basis."""

import re
from dataclasses import replace

from kit.analysis.figures import units
from kit.analysis.figures.figure import Figure
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import NUMBER
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.labels import last_note, scale_in
from kit.analysis.memos.support import Support
from kit.documents.numerals import CODES, CURRENCY_NAMES, KNOWN_CURRENCY, SCALES, any_of

_LABEL_SIGN = re.compile(
    rf"(?<![A-Za-z])({KNOWN_CURRENCY})(?:(?i:{any_of(SCALES)})\b|(?![A-Za-z]))(?! ?\(?-?[\d.]*[1-9])"
)
# Straight after an amount of money, these too name its currency.
_CURRENCY_WORDS = CURRENCY_NAMES | {
    "dollars": "$", "euro": "EUR", "euros": "EUR", "pounds": "GBP", "yen": "JPY", "francs": "CHF",
}  # fmt: skip
_CURRENCY_AFTER = re.compile(
    rf" \(?(?:in |of )?({any_of(_CURRENCY_WORDS)}|{any_of(CODES).lower()})\b"
    r"(?![ -](?:notes|bonds|denom))"
)
_PER_SHARE_AFTER = re.compile(
    r"\)?(?: (?:per|a|for each) | ?/ ?)(?:(?:fully|diluted|basic|common|ordinary) )*share\b"
    r"(?![ -](?:class|buy|repurchase|of (?!common|stock|its)))"
)
_MENTIONS_SHARES = re.compile(r"share\b|\b(?:[ed]ps|diluted|basic|ad[rs]|per|each|apiece)\b")
_TOTAL_BEFORE = re.compile(r"\b(?:total|aggregate) (?:of |M (?:(?:was|were|of|:) )?)$")
_TOTAL_AFTER = re.compile(r"in (?:total|(?:the )?aggregate) ")
# No share earns or costs this much, whatever unit the source gives.
SURELY_A_TOTAL = 1_000_000


def _labels(words: Wording) -> list[str]:
    """The nearest first. Only a short caption speaks for a table's every number."""
    own = words.outline.text[: words.outline.tokens[words.at].start]
    labels = [label.text for label in reversed(words.labels)]
    captions = [caption.text for caption in words.captions if not caption.places(NUMBER)]
    return [*last_note(own), *labels, *captions, words.claim.footer]


def wrong_currency(words: Wording, figure: Figure) -> str | None:
    currency, written = units.currency_of(figure.unit), words.outline.written(words.at)
    if not (currency and written):
        return None
    said = None
    if after := _CURRENCY_AFTER.match(words.outline.lowered, words.outline.tokens[words.at].end):
        said = _CURRENCY_WORDS.get(after[1], after[1].upper())
    elif not written.currency:
        for label in _labels(words):
            sign = _LABEL_SIGN.search(label)
            if said := sign[1] if sign else units.currency_named(label):
                break
    return (
        f"The words put it in {said}, and it is in {currency}"
        if said and not units.sign_fits(said, currency)
        else None
    )


def wrong_scale(words: Wording, origins: list[Origin], support: Support) -> str | None:
    number, figure = support.number, support.figure
    if not (number and figure and figure.value) or number.scale or number.measure:
        return None
    is_money = figure.unit == units.currency_of(figure.unit)
    if not (is_money or figure.unit == units.SHARES) or not all(
        origin.figure.scale_known for origin in origins
    ):
        return None
    # A caption's scale is that of the amounts, and a count of shares may have its own.
    for label in _labels(words) if is_money else [label.text for label in words.labels]:
        if power := scale_in(label):
            scaled = replace(number, scale=power, digits=abs(number.digits))
            is_small = abs(figure.value) < 1000 and "except" in label.lower()
            return (
                None
                if is_small or scaled.rounds(abs(figure.value))
                else f"“{label.strip()}” gives it another scale"
            )
    return None


def wrong_basis(words: Wording, origins: list[Origin], support: Support) -> str | None:
    """A total that is given per share, or the reverse."""
    figure, outline, origin = support.figure, words.outline, origins[0]
    written = outline.written(words.at)
    if not (figure and figure.value and written) or written.measure:
        return None
    if _PER_SHARE_AFTER.match(outline.lowered, outline.tokens[words.at].end):
        # An untagged table's scale may be taken for its rows per share too, so the memo must repeat it.
        is_large = abs(figure.value) >= SURELY_A_TOTAL and (written.scale or origin.tags)
        is_total = figure.unit == units.currency_of(figure.unit) and is_large
        return "The words give it per share, and it is a total" if is_total else None
    if len(origins) > 1 or not figure.unit.endswith(f"/{units.SHARES}"):
        return None
    is_called_total = _TOTAL_BEFORE.search(outline.before(words.at)) or _TOTAL_AFTER.match(
        outline.after(words.at)
    )
    if not (is_called_total or any(topic.name == "net_income" for topic in words.metrics)):
        return None
    around = [outline.lowered, words.claim.lead.lower()]
    around += [text.lowered for text in (*words.labels, *words.captions)]
    # A table may put "Per share" on a row above, and a source's sentence may leave it out itself.
    if words.cell or (origin.sentence and not _MENTIONS_SHARES.search(origin.sentence.outline.lowered)):
        return None
    is_said = any(map(_MENTIONS_SHARES.search, around))
    return None if is_said else "The words give it as a total, and it is per share"
