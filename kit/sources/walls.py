"""Recognising a page that stands in front of a document: a sign-in, paywall, consent or robot page.

No one sign decides, since real pages have sign-in boxes and cookie banners, and transcripts speak of logging
in. A wall is a page that has such a sign and little else to read.
"""

import re

from turbohtml import parse

# In characters of a page's own text, without its menus.
FEW_WORDS = 200
LITTLE_TEXT = 1_500
TEASER_TEXT = 4_000

_UNSEEN = "head, script, style, noscript, template, svg"
_MENUS = "nav, header, footer, aside, dialog, [role=dialog], [role=navigation]"
_PASSWORD = "input[type=password i], input[autocomplete=username], input[name=SAMLRequest]"
_CONTROLS = "form, button, input, a[href], [role=button]"


def _named(*words: str) -> str:
    attributes = ("id", "class", "src", "action")
    return ", ".join(f'[{attribute}*="{word}" i]' for word in words for attribute in attributes)


_CHALLENGE = _named("captcha", "turnstile", "challenge-", "cf-chl", "_incapsula_", "sec-if-cpt")
_PAYWALL = _named("paywall", "regwall")
_SIGN_IN = r"(?:sign|log)(?:ged|ed)?[ -]?(?:in|on)\b"
_SUBJECT = re.compile(
    rf"\b(?:{_SIGN_IN}|password|single sign|subscribe\b|cookies?\b|consent\b|your privacy|robot\b|captcha"
    r"|(?:are|re) (?:a )?human|javascript|your (?:browser|session|account|network|subscription)"
    r"|unusual traffic|accept all|reject all|i agree|terms of use)",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    rf"(?:please |you (?:must|need to|have to) (?:be )?)?(?:{_SIGN_IN}|subscribe|register)"
    r"(?: (?:or|now|again)\b.{0,30}?)?(?: to (?:continue|your|view|read|access|see)\b| with\b| required|\W*$)"
    r"|(?:authentication|authori[sz]ation|subscription|registration) (?:is )?required"
    r"|(?:your )?session (?:has )?(?:expired|timed out|ended)|you(?: have|'ve) been (?:signed|logged) out"
    r"|are you (?:a )?(?:robot|human)|(?:please )?(?:verify|confirm|prove)\w* (?:that )?you(?: are|.re)\b"
    r"|checking (?:if the site|your browser)|(?:please |you need to )?enable (?:javascript|js|cookies)"
    r"|pardon our interruption|before you continue|we value your privacy|(?:loading|redirecting)\W*$"
    r"|(?:i )?(?:accept|agree|allow|reject)(?: all)?(?: cookies| (?:and|&) continue)?\W*$",
    re.IGNORECASE,
)
# A title that only names the obstacle, after the site's own name or none.
_OBSTACLE = re.compile(
    rf"(?:\A(?:\S+ ){{0,2}}{_SIGN_IN}|\bsession time-?out|\bnot a (?:ro)?bot|\baccess\b.{{0,30}} denied"
    r"|\b(?:security|human|browser|bot) (?:check|verification)|\b(?:web)?site maintenance)\W*$",
    re.IGNORECASE,
)
_REST_IS_WITHHELD = re.compile(
    rf"\b(?:subscribe|register|upgrade|account|trial|{_SIGN_IN})[^.]{{0,40}} to "
    r"(?:(?:continue|keep) reading|(?:read|unlock) (?:the (?:full|rest)|this))"
    r"|to (?:continue|keep) reading, |already a (?:subscriber|member)\?|reached your [^.]{0,30}limit"
    r"|this (?:article|content|story|transcript|report|page) is [^.]{0,40}(?:subscribers|members)\b",
    re.IGNORECASE,
)


class WebPage:
    """What a page shows, and what it asks of its reader."""

    def __init__(self, html: str) -> None:
        tree = parse(html)
        self.title, self.heading = (
            " ".join(found.text.split()) if (found := tree.select_one(tag)) else "" for tag in ("title", "h1")
        )
        self._is_active = bool(tree.select_one("script, iframe, frame, embed"))
        self._forwards = bool(tree.select_one('meta[http-equiv=refresh i][content*="url" i]'))
        self._has_controls = bool(tree.select_one(_CONTROLS))
        self._has_password_box = bool(tree.select_one(_PASSWORD))
        for element in reversed(tree.select(_UNSEEN)):
            element.extract()
        self._has_picture = bool(tree.select_one("img"))
        for element in reversed(tree.select(_MENUS)):
            element.extract()
        self._asks_password = bool(tree.select_one(_PASSWORD))
        self._challenges = bool(tree.select_one(_CHALLENGE))
        self._has_paywall = bool(tree.select_one(_PAYWALL))
        root = tree.select_one("html")
        pieces = re.split(r"(?<=[.!?])\s+|\n", "\n".join(map(_one_line, root.strings)) if root else "")
        self._sentences = [piece for piece in pieces if piece]
        self.length = sum(map(len, self._sentences))
        # A long page's first heading may be that of a sign-in box.
        texts = [self.title, self.heading] if self.length < TEASER_TEXT else [self.title]
        self.headings = [part for text in texts for part in re.split(r" [|–—·-] ", text)]

    def wall(self, *, is_filing: bool) -> str | None:
        """What kind of wall it is, if it is one."""
        announced = any(map(_DEMAND.match, self.headings)) or (
            self.length < LITTLE_TEXT and any(map(_OBSTACLE.search, self.headings))
        )
        if self._asks_password and (announced or self.length < TEASER_TEXT):
            return "a sign-in page"
        if self.length >= TEASER_TEXT:
            return None
        if announced and (self._has_controls or self.length < LITTLE_TEXT):
            return f"a sign-in, consent or robot page ({self.title or self.heading!r})"
        if self._challenges and self.length < LITTLE_TEXT:
            return "a robot check"
        if self.length < FEW_WORDS and (self._has_password_box or self._forwards):
            return "a page that only leads to another"
        if not self.length and (self._is_active or self._has_controls) and not self._has_picture:
            return "a page with no text of its own, such as a viewer"
        # A filer's own notice may well tell shareholders to log in, or speak of consents and subscribers.
        if is_filing and not (self._is_active or self._has_paywall):
            return None
        return self._wall_by_wording()

    def _wall_by_wording(self) -> str | None:
        withheld = _REST_IS_WITHHELD.search(" ".join(self._sentences))
        if (withheld and (self._has_controls or self._has_paywall or self.length < FEW_WORDS)) or (
            self._has_paywall and self.length < LITTLE_TEXT
        ):
            return "a paywall"
        about_access = sum(len(s) for s in self._sentences if _SUBJECT.search(s) or _DEMAND.match(s))
        asks = any(_DEMAND.match(sentence) for sentence in self._sentences)
        return "a sign-in, consent or robot page" if asks and about_access * 2 > self.length else None


def _one_line(text: object) -> str:
    return " ".join(str(text).split())
