"""What a whole filing's use of a name says of it: a company, or the writer's own, a product or a place."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from kit.analysis.company_names import name_words
from kit.analysis.relations.names import ProperName, lists_in, names_in, shortens
from kit.documents.dates import MONTH

MENTIONS_READ = 20
WORDS_BEFORE, CLAUSE_BEFORE = 12, 100
"""How many characters before a name are read."""
OWN_SHARE = 0.1
"""A name is the writer's own if "our" comes before this share of its uses."""
PLACE_SHARE = 0.3
"""A name is a place's if "in" comes before this share of its uses."""
_PUBLIC_BODY = re.compile(
    r"\b(?:Departments?|Administration|Agency|Commission"
    r"|Governments?|Ministry|Authority|Bureau|Congress|Court"
    r"|Council|Army|Navy|Force|Corps|Guard|Medicare|Medicaid"
    r"|Treasury|Federal Reserve|Office of|Centers|Association"
    r"|State of|City of|Republic|Union$|Act|Regulations?"
    r"|Directive|Agreement|Plan$|Program|Segment|Division)\b"
    r"|^(?:U\.?S\.?|U\.?K\.?|E\.?U\.?)(?: [A-Z]\w?[A-Z]\b|$)"
)
_STAND_IN = re.compile(
    r"(?i)(?:\w+ )?(?:customer|client|supplier|vendor|distributor|reseller|partner|competitor|wholesaler)s?"
    r"(?: (?:[A-Z]|[IVX]+|\d+|one|two|three|four))?|(?:the )?"
    r"(?:company|group|note|item|part|tier|table)(?: \w{1,2})?"
    rf"|[A-Z]|{MONTH}|fiscal|internet"
)
_KIND_OF_COMPANY = re.compile(r"[A-Z]{2,}s|.* [A-Z]{2,}s|OEM|ODM")
_PLACES = """
    America Americas Europe Asia Asia-Pacific Pacific Africa East Hemisphere Caribbean EMEA APAC States
    Kingdom Argentina Australia Austria Bangladesh Belgium Brazil Britain Cambodia Canada Chile China
    Colombia Denmark Egypt Finland France Germany Hong_Kong Hungary India Indonesia Ireland Israel Italy
    Japan Korea Malaysia Mexico Netherlands Norway Pakistan Iran Iraq Cuba Syria Sudan Belarus Nigeria Peru
    Philippines Poland Puerto_Rico Russia Saudi_Arabia Singapore Spain Sweden Switzerland Taiwan Thailand
    Turkey Ukraine Venezuela Vietnam Zealand Alabama Alaska Arizona Arkansas California Carolina Colorado
    Connecticut Dakota Delaware Florida Georgia Hampshire Hawaii Idaho Illinois Indiana Iowa Jersey Kansas
    Kentucky Louisiana Maine Maryland Massachusetts Michigan Minnesota Mississippi Missouri Montana Nebraska
    Nevada Ohio Oklahoma Oregon Pennsylvania Tennessee Texas Utah Vermont Virginia Washington Wisconsin
    Wyoming York
"""
_REGION = re.compile(
    r"(?:(?:(?:North|South|East|West)(?:ern|east)?|Central"
    r"|Latin|Greater|Great|Mainland|Middle|New|United|Asia) )*"
    rf"(?:{'|'.join(_PLACES.split()).replace('_', ' ')})(?: of America)?"
)
_SPEAKS_OF_OWN = re.compile(r"subsidiar|acqui|segment|division|brands|trademarks")
_WE = r"(?:\b[Ww]e|\b(?:[Tt]he|[Oo]ur) Company)"
_OUR = r"(?:\b[Oo]ur|\b[Ii]ts|\bCompany['’]s)"
_BEFORE_OWN = re.compile(
    rf"(?:{_OUR} (?:[\w%-]+,? ){{0,4}}(?:subsidiar(?:y|ies)|segments?|divisions?|brands|trademarks)"
    r"(?:,? (?:such as|includ\w+|are|named))?[,:]?"
    rf"|{_WE} (?:\w+ )?acquired(?: (?:all|100%|the remaining)[\w ]{{0,40}} (?:of|in))?"
    rf"|(?:{_OUR}|{_WE} completed the) acquisitions? of) (?:the )?$"
)
_AFTER_OWN = re.compile(
    rf",? (?:\(|is |which is )?(?:(?:one of )?{_OUR} (?:[\w%-]+ ){{0,3}}subsidiar"
    r"|an? (?:[\w%-]+,? ){0,3}subsidiary(?:[,)]| of (?:ours|the Company|(?P<parent>[A-Z][\w-]+))))"
    r"| (?:reportable |operating |business )?segment\b"
)
_SUBSIDIARY_LIST = re.compile(
    r"(?im)^\W*(?:exhibit 21(?:\.\d+)?\s*\n(?:.*\n){0,6}?.*subsidiaries.*"
    r"|(?:list of |significant )*subsidiaries of (?:the )?(?:registrant|company))\s*$"
)
_NEXT_EXHIBIT = re.compile(r"(?im)^\W*exhibit (?!21)\d+|^consent of|\A\s*\d\d\b")
LONGEST_SUBSIDIARY_LIST = 60_000


def listed_subsidiaries(text: str) -> set[tuple[str, ...]]:
    """Those of Exhibit 21, whether it is a file of its own or follows the report."""
    names = set()
    for heading in _SUBSIDIARY_LIST.finditer(text):
        listed = text[heading.end() : heading.end() + LONGEST_SUBSIDIARY_LIST]
        lines = _NEXT_EXHIBIT.split(listed, maxsplit=1)[0].split("\n")
        firsts = (next(names_in(line), None) for line in lines)
        names |= {name_words(name.text) for name in firsts if name and name.has_legal_form}
    return names


class NameUsage:
    def __init__(self, sentences: Sequence[str], company: str) -> None:
        self._sentences = sentences
        self._text = "\n".join(sentences)
        self._own = name_words(company)
        self._mentions: dict[str, list[int]] = {}

    def full_name(self, name: ProperName) -> ProperName:
        """As the filing first gives it: with its legal form, or spelled out, and with its short name."""
        if name.has_legal_form and name.short:
            return name
        words = name_words(name.text)
        for other in self._names_around(name.text):
            is_spelled_out = other.has_legal_form or _PUBLIC_BODY.search(other.text)
            if other.short == name.text and (is_spelled_out or shortens(name.text, other.text)):
                return other
        named = (o for o in self._names_around(name.text) if name_words(o.text) == words)
        # "Devices Group" is as likely to be a part of a company.
        same = (o for o in named if o.has_legal_form and not o.text.endswith("Group"))
        full = name if name.has_legal_form else next(same, name)
        return full._replace(short=name.short or full.short)

    def is_company(self, name: ProperName, *, said: bool, among_others: bool) -> bool:
        """`said` is whether the sentence speaks of companies, and `among_others` whether it lists several."""
        if _STAND_IN.fullmatch(name.text) or self._is_own(name):
            return False
        if name.has_legal_form:
            return True
        text = name.text.removeprefix("The ")
        if (
            not said
            or _PUBLIC_BODY.search(text)
            or _REGION.fullmatch(text)
            or _KIND_OF_COMPANY.fullmatch(text)
        ):
            return False
        places = self._places_of(text)
        before = [self._text[max(0, at - WORDS_BEFORE) : at].lower() for at in places]
        if sum(words.endswith((" in ", " in the ")) for words in before) > max(1, PLACE_SHARE * len(places)):
            return False
        if sum(words.endswith((" our ", "\nour ")) for words in before) > OWN_SHARE * len(places):
            return False
        # Agencies, markets and services take an article: "the FDA", "the App Store".
        if text == name.text and 2 * sum(words.endswith(" the ") for words in before) > len(places):
            return False
        if any(self._text.startswith(("®", "™", " ®"), at + len(text)) for at in places):
            return False
        if text.isupper() and self._abbreviates_plain_words(text):
            return False
        return among_others or not all(f" {word.lower()} " in self._text for word in text.split())

    def _is_own(self, name: ProperName) -> bool:
        spellings = [name_words(text) for text in (name.text, name.short) if text]
        return any(
            not words or words in self._belongings or any(words[: len(own)] == own for own in self._brands)
            for words in spellings
        )

    @cached_property
    def _brands(self) -> set[tuple[str, ...]]:
        """Its name, its initials, and the first word where the filing uses that alone, as in "Meta's"."""
        own = self._own
        brands = {own, ("".join(word[0] for word in own),)} if len(own) > 2 else {own}
        if own and re.search(rf"(?i)\b{re.escape(own[0])}['’]s", self._text):
            brands.add(own[:1])
        return brands - {()}

    @cached_property
    def _belongings(self) -> set[tuple[str, ...]]:
        """Its subsidiaries, purchases, segments and brands."""
        owned = set()
        for sentence in filter(_SPEAKS_OF_OWN.search, self._sentences):
            for names in lists_in(sentence):
                start, end = names[0].start, names[-1].end
                after = _AFTER_OWN.match(sentence, end)
                if _BEFORE_OWN.search(sentence, max(0, start - CLAUSE_BEFORE), start):
                    own = names
                elif after and (not after["parent"] or self._is_parent(after["parent"])):
                    own = names[-1:]
                else:
                    continue
                if not sentence.startswith(("'s", "’s"), end):
                    owned |= {name_words(text) for name in own for text in (name.text, name.short) if text}
        return owned

    def _is_parent(self, word: str) -> bool:
        return any(name_words(word)[:1] == own[:1] for own in self._brands)

    def _abbreviates_plain_words(self, letters: str) -> bool:
        return bool(re.search(rf"(?<= )[a-z][a-z-]+(?:, or | \([“\"]?){re.escape(letters)}s?\b", self._text))

    def _places_of(self, text: str) -> list[int]:
        if text not in self._mentions:
            found = re.finditer(rf"{re.escape(text)}(?!\w)", self._text)
            self._mentions[text] = [
                m.start() for m in found if not self._text[m.start() - 1 : m.start()].isalnum()
            ]
        return self._mentions[text]

    def _names_around(self, text: str) -> Iterable[ProperName]:
        for at in self._places_of(text)[:MENTIONS_READ]:
            start, end = self._text.rfind("\n", 0, at) + 1, self._text.find("\n", at)
            yield from names_in(self._text[start : end if end > 0 else None])
