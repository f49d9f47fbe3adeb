"""What a sentence says that a list of names is to the company that wrote it."""

import re
from typing import Literal, NamedTuple

Kind = Literal["supplier", "customer", "competitor"]

LISTED = "§"
"""Stands for an earlier list of names in the words before a later one."""


class Reading(NamedTuple):
    kind: Kind
    of_companies: bool
    """The words say that these are companies. Otherwise they might be products or places."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_WE = r"(?:\bwe|\b(?:the|our) company)"
_OUR = r"(?:\bour|\bthe company['’]s)"
_ADVERBS = r"(?:(?:\w+ly|also|then|now|still|both|often|in (?:large )?part) )*"
_ROLES: dict[Kind, str] = {
    "competitor": r"competitors?|rivals?",
    "customer": r"customers?|clients?|distributors?|wholesalers?|resellers?|licensees?",
    "supplier": r"suppliers?|vendors?|foundry|foundries|subcontractors?|sources? (?:of|for)(?: [\w-]+){1,4}?"
    r"|(?:contract|third[- ]party|outsourced) manufacturers?|manufacturing partners?",
}
_ROLE = "|".join(f"(?P<{kind}>{words})" for kind, words in _ROLES.items())
_COMPANIES = (
    r"(?:compan(?:y|ies)|firms|businesses|corporations|entities|organizations|parties|players|entrants|chains"
    r"|banks|networks|institutions|airlines|partners|OEMs|ODMs|\w*(?:makers|sellers)|providers?|manufacturers"
    r"|producers|retailers|operators|developers|publishers|carriers|insurers|processors|issuers|integrators"
    rf"|merchants|merchandisers|brokers|dealers|contractors|licensors|{'|'.join(_ROLES.values())})"
)
_INCLUDE = (
    r"includ(?:es?|ed|ing)(?:,? (?:but (?:are |is )?not limited to|among others|without limitation),?)?"
)
_EXAMPLES = (
    rf"(?:such as|like|{_INCLUDE}|namely|notably|e\.g\.,?|in particular"
    rf"|particularly|especially|(?<=, )(?:primarily|principally|mainly))"
)
_ARE = (
    rf"(?:{_ADVERBS}(?:are|is|were|was|ha(?:ve|s) been|{_INCLUDE}|consists? of)"
    rf"(?: {_ADVERBS}(?:as follows))?)"
)
# A brand with no capital may open the list.
_THE = r":? ?(?:the |(?<= )[a-z]+(?<!ly), )?$"

# The words that may part a noun from its examples: "competitors who are intent on share, such as".
_NOUN_THEN_NAMES = _pattern(
    rf"\b(?P<noun>{_COMPANIES})(?P<tail> "
    rf"(?:who|that|which|with|having|of|in|for|to)\b[^;:{LISTED}]{{0,120}}?)?"
    rf"(?:(?P<examples>,? \(?{_ADVERBS}{_EXAMPLES})|(?P<are> {_ARE})|(?P<beside> ?[,:(–—-]|(?= $))){_THE}"
)
_ANY_EXAMPLES = _pattern(rf"(?:{_EXAMPLES}|as well as|:){_THE}")
_MAKERS_OF = _pattern(
    rf"(?:\b(?:products|offerings|services|solutions|platforms|devices|systems|those|\w+ly|and|as) from"
    rf"|\b(?:offered|marketed|sold|made|provided|produced|developed|manufactured) by|\bthose of){_THE}"
)
_IS_ROLE = _pattern(rf"(?:{_ROLE})")
_SOMEONE_ELSES = _pattern(r"(?:\btheir|(?<!company)['’]s|s['’]|\bwhose) (?:[\w-]+ ){0,2}$")
# In "the systems of our customers, such as", the examples may be systems.
_OWNS_THINGS = _pattern(rf"[a-z]{{3}}s(?<!examples) of {_OUR} (?:[\w-]+ ){{0,2}}$")
_PLURAL = _pattern(r"\b[a-z]{3,}(?<![sui])s,? ?$")

# Words that make all that follows them in their clause competitors, customers or suppliers.
_GOVERNING: dict[Kind, re.Pattern[str]] = {
    "competitor": _pattern(
        rf"\bcompet(?:e|es|ing)(?: [\w,-]+){{0,8}}? (?:with|against)"
        rf"(?! us\b| our\b)\b|\bcompetition(?: [\w,-]+){{0,8}}? (?:from|includes)\b"
        rf"|\bcompetitors?(?: (?:to|for|in|of|within|across)\b[^;:{LISTED}]{{0,100}}?)? "
        rf"(?:{_ARE}|range from)\b"
        rf"|\bthat compete {_ADVERBS}with (?:us|our)\b[^;:{LISTED}]{{0,60}}? {_ARE}\b"
    ),
    "customer": _pattern(
        rf"{_WE} {_ADVERBS}(?:sells?|suppl(?:y|ies)|ships?)\b[^;:{LISTED}]{{0,80}}? to\b"
        rf"|{_OUR} products are {_ADVERBS}sold to\b"
        rf"|{_OUR} (?:[\w-]+ ){{0,3}}(?:customers|clients) (?:{_ARE}|may be)\b"
    ),
    "supplier": _pattern(
        rf"{_WE} {_ADVERBS}(?:purchases?|buys?|sources?|obtains?|procures?)\b[^;:{LISTED}]{{0,260}}? from\b"
        rf"|{_WE} {_ADVERBS}outsources?\b[^;:{LISTED}]{{0,80}}? to\b"
        rf"|{_OUR} [^;:{LISTED}]{{0,120}}?\b(?:is|are) {_ADVERBS}"
        rf"(?:manufactured|fabricated|assembled|supplied|produced|hosted)"
        rf"(?: and \w+ed)? {_ADVERBS}(?:for us )?by\b"
        rf"|{_OUR} (?:[\w-]+ ){{0,3}}(?:suppliers|vendors) {_ARE}\b"
    ),
}
_DIRECTLY = _pattern(rf"^:? ?{_ADVERBS}(?:the )?$")
# A product competes with products, and sales go to countries too.
_TAKES_COMPANIES = _pattern(
    rf"(?:from|\bby|\bto|{_ARE}|may be|(?:{_WE}|business|segment) {_ADVERBS}compete[^;]*)$"
)
_SOME_ARE = _pattern(rf"(?<!one) of {_OUR} (?:[\w-]+ ){{1,3}}(?:is|are|was|were) $")
_WE_DEAL_WITH = _pattern(rf"{_WE}\b[^;:]*$")
_RANKED = _pattern(
    r"\b(?:one|two|three|four|five|six|ten|\w+est|main|major|key"
    r"|primary|principal|significant|top|sole|single|only|chief)"
    r" (?:[\w-]+ ){0,3}$"
)
_RELIES = _pattern(
    rf"{_WE} (?:(?:have|has|are|is) )?{_ADVERBS}(?:rel(?:y|ies)|depends?|dependent|uses?|utilizes?|engaged?s?"
    rf"|contract(?:s|ed)?)(?: {_ADVERBS}(?:on|upon|with))? (?P<whom>[^;:{LISTED}]{{0,100}})$"
)
_MAKE = r"(?:manufactur|produc|fabricat|suppl|assembl|host|packag)"
_TO_MAKE = _pattern(
    rf",? (?:to {_MAKE}[ey]?\b|for (?:[\w-]+ ){{0,3}}{_MAKE}(?:e|y|ing|ion|tion)\b|to provide\b)"
)
_SALES_TO = _pattern(r"\b(?:(?:sales|shipments) to|revenues? from) $")
_AMOUNTED = _pattern(
    r",? (?:each )?(?:account\w+ for|represent\w*|comprised|totaled|were|was)\b[^;\n]{0,30}?\d"
)
_AGREEMENT = _pattern(r"\b(?:supply|manufacturing|foundry)(?: services)? agreements? with $")
_FOR_SUPPLY = _pattern(
    r",? (?:for the (?:supply|production|manufacture|purchase) of"
    r"|(?:under|pursuant to) which we (?:purchase|buy))"
)

# What follows the names.
_ARE_OURS = _pattern(
    rf",? (?:which |who )?{_ADVERBS}(?:(?:is|are|was|were|remains?|ha(?:ve|s) been) {_ADVERBS}"
    rf"(?:one of |among )?"
    rf"(?:{_OUR}|an?)|(?<=, )(?:one of )?{_OUR}) (?:(?!of |to |for |with |in )[\w-]+ ){{0,4}}?(?:{_ROLE})"
    r"(?! (?:of|to) (?-i:[A-Z]))(?=[,.;)\n]| (?:of|for|in|to|with|and|at|on|by|during|based|\w+ing)\b)"
)
_COMPETE = _pattern(
    rf",? (?:which |who |that )?{_ADVERBS}competes? {_ADVERBS}(?:with|against) (?:us|our|the company)\b"
)
_MAKE_OURS = _pattern(
    rf",? (?:which )?{_ADVERBS}(?:makes?|{_MAKE}(?:e|es|y|ies|s)?)(?: and \w+)? "
    rf"(?:us\b|(?:[\w%-]+ ){{0,3}}?{_OUR} )"
)
_SHARE = _pattern(
    rf",? (?:which |who )?(?:(?:each|together) )?{_ADVERBS}"
    rf"(?:account(?:s|ed|ing) for|represent(?:s|ed|ing)?|comprised) "
    r"[^;\n]{0,30}?\d ?(?:%|percent)[^;\n]{0,60}? of [^;\n]{0,45}?"
    r"\b(?:(?P<supplier>purchase[sd]|cost of)|(?P<customer>sales|revenues?|receivables?))\b"
)
_OF_COUNTERPARTIES = _pattern(r"\b(?:no other|\w+est|two|three|four|five) (?:\w+ )?(?:customer|supplier)")
_DENIED = _pattern(
    r"\b(?:not(?! limited| only)|never|no longer|former(?:ly)?|previously|neither|cannot)\b"
    r"(?: [\w-]+){0,3} ?$"
)
_NO_TRADE = _pattern(
    r"\b(?:shares|stock|securities|interest|notes|licen[sc]es?|approvals?"
    r"|rights|waivers?|consents?|financing|talent|employees|personnel)\b"
)
_NEW_CLAUSE = _pattern(r"\b(?:we|but|while|whereas|although|because|if|when)\b(?! not)|\band our\b")
_GOES_ON = _pattern(rf"{LISTED}(?P<between>[^{LISTED}]{{0,90}})$")
_ALSO_FROM = _pattern(r",? and (?:[\w-]+ ){1,4}from $")
_AND_ANOTHER = _pattern(rf",? to {_MAKE}[^;]*, and $")
_INTRODUCES = _pattern(
    rf"(?:{_OUR} (?:[\w-]+,? ){{0,4}}|^(?:[\w-]+ ){{0,3}})(?:{_ROLE})"
    rf"(?: (?:in|for|to|by)\b[^;:]{{0,80}}?)? {_ARE}(?: the following)?:$"
    r"|\b(?:compete (?:\w+ly )?(?:with|against)|competition from)\b[^;:]{0,80}:$"
)


_OPENS_TABLE = _pattern(r"\b(?:following|as follows|table)\b")
_SHARES_OF = _pattern(rf"(?=.*(?:percent|%)).*?\b(?:{_ROLE})\b")


def tabulated(sentence: str) -> Kind | None:
    """What the rows are, of the table that follows a sentence on the largest customers' shares of sales."""
    found = _OPENS_TABLE.search(sentence) and _SHARES_OF.match(sentence)
    return _role(found) if found else None


def introduced(sentence: str) -> Kind | None:
    """What the items are, of the list that a sentence such as "Our competitors include:" opens."""
    found = sentence.endswith(":") and _INTRODUCES.search(sentence)
    return (_role(found) or "competitor") if found else None


def read_item(kind: Kind, before: str, after: str) -> Reading | None:
    """Names in an item of such a list. A role in the item is theirs in the market, not towards the writer."""
    if not before.strip():
        return Reading(kind, after.strip(".,; ") in ("", "and"))
    if _ANY_EXAMPLES.search(before):
        return Reading(kind, bool(_NOUN_THEN_NAMES.search(before)) or before.rstrip().endswith(":"))
    return None


def read(before: str, after: str, earlier: Reading | None) -> Reading | None:
    """`after` has the next sentence on a second line. `earlier` is how the list before was read."""
    return _governed(before) or _by_noun(before) or _by_verb(before, after) or _carried_on(before, earlier)


def _role(found: re.Match[str]) -> Kind | None:
    return next((kind for kind in _ROLES if found.groupdict().get(kind)), None)


def _names_companies(before: str) -> bool:
    found = _NOUN_THEN_NAMES.search(before)
    return bool(found and found["beside"] is None and not _PLURAL.search(found["tail"] or ""))


def _governed(before: str) -> Reading | None:
    cues = [(found, kind) for kind, cue in _GOVERNING.items() for found in cue.finditer(before)]
    if not cues:
        return None
    cue, kind = max(cues, key=lambda each: each[0].end())
    between = before[cue.end() :]
    if _DENIED.search(before, 0, cue.start()) or _NEW_CLAUSE.search(between) or _NO_TRADE.search(cue[0]):
        return None
    if _DIRECTLY.match(between):
        return Reading(
            kind, bool(_TAKES_COMPANIES.search(before, 0, cue.end())) and not _SOME_ARE.search(before)
        )
    if _names_companies(between):
        return Reading(kind, True)
    if kind == "competitor" and _MAKERS_OF.search(between):
        return Reading(kind, True)
    return Reading(kind, False) if _ANY_EXAMPLES.search(between) else None


def _by_noun(before: str) -> Reading | None:
    """As in "foundries, such as" and "our largest customer is"."""
    at = 0
    while found := _NOUN_THEN_NAMES.search(before, at):
        at = found.end("noun")
        role, ahead, tail = _IS_ROLE.fullmatch(found["noun"]), before[: found.start()], found["tail"] or ""
        if not role or _SOMEONE_ELSES.search(ahead) or _DENIED.search(ahead) or _PLURAL.search(tail):
            continue
        kind = None if _OWNS_THINGS.search(ahead) else _role(role)
        is_ranked = _RANKED.search(ahead)
        is_ours = is_ranked or re.search(rf"(?i)(?:{_OUR}|\bits) (?:[\w-]+ ){{0,4}}$", ahead)
        if found["examples"]:
            # "Suppliers of chips, such as" may be anyone's.
            is_sound = kind == "competitor" or ((is_ours or _WE_DEAL_WITH.search(ahead)) and not tail)
        else:
            is_sound = is_ours and not (tail and found["are"] is None)
        if kind and is_sound:
            return Reading(kind, bool(found["examples"] or is_ranked))
    return None


def _by_verb(before: str, after: str) -> Reading | None:
    if relies := _RELIES.search(before):
        direct, companies = not relies["whom"], _names_companies(relies["whom"])
        if (direct or companies) and _TO_MAKE.match(after):
            return Reading("supplier", companies or not after.lstrip(", ").startswith("to provide"))
    if _SALES_TO.search(before) and _AMOUNTED.match(after):
        return Reading("customer", before.endswith("to "))
    if _AGREEMENT.search(before) and _FOR_SUPPLY.match(after):
        return Reading("supplier", False)
    if _COMPETE.match(after):
        return Reading("competitor", _names_companies(before))
    # After a preposition, the names are not the subject: "sales in Japan accounted for".
    if re.search(r"\b(?:of|in|to|from|for|by|with|at|on|outside|within|through) (?:the )?$", before):
        return None
    if (found := _ARE_OURS.match(after)) and (kind := _role(found)):
        return Reading(kind, True)
    if (found := _SHARE.match(after)) and (kind := _role(found)):
        return Reading(kind, bool(_OF_COUNTERPARTIES.search(before + after)))
    return Reading("supplier", False) if _MAKE_OURS.match(after) else None


def _carried_on(before: str, earlier: Reading | None) -> Reading | None:
    """As in "substrates from A, and memory from B" and "A to make cards, and B to make cables"."""
    if earlier and earlier.kind == "supplier" and (found := _GOES_ON.search(before)):
        between = found["between"]
        return earlier if _ALSO_FROM.fullmatch(between) or _AND_ANOTHER.fullmatch(between) else None
    return None
