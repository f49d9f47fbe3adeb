"""Short locators, for agents: ev:TICKER/HASH/PLACE. The hash alone names the file, so no state is needed."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote

from kit.analysis.quoting.locator import LOCATOR, PLACE, Locator, anchor_in, fragment
from kit.documents import Anchor
from kit.documents.numerals import SYMBOLS
from kit.errors import InputError

SCHEME = "ev:"
SHORT_DIGITS = 8
SHORT_LOCATOR = re.compile(
    rf"(?<![\w/]){SCHEME}(?P<ticker>[\w.%^&=-]{{1,40}})/(?P<hash>[0-9a-fA-F]{{6,64}})"
    rf"(?:/(?:(?P<first>[0-9]{{1,15}})\+(?P<length>[0-9]{{1,15}})|{PLACE}))?"
    rf"(?:~[{SYMBOLS}-]?(?P<printed>\.?[0-9](?:[0-9,.]{{0,30}}[0-9])?)%?)?(?![\w/+~=@-])"
)


@dataclass(frozen=True)
class ShortLocator:
    ticker: str
    sha256: str
    """The leading digits of the file's hash."""
    anchor: Anchor | None = None
    printed: str | None = None
    """Picks the figure that is printed so, from a place that holds several."""

    @classmethod
    def parse(cls, text: str) -> Self:
        if (parts := SHORT_LOCATOR.fullmatch(text.strip())) is None:
            raise InputError(
                f"{text[:200]!r} is not a short locator. One looks like ev:TICKER/HASH/START+LENGTH. "
                "Copy it whole from a reply."
            )
        anchor = anchor_in(parts)
        if parts["first"]:
            anchor = Anchor("bytes", int(parts["first"]), int(parts["first"]) + int(parts["length"]))
        return cls(unquote(parts["ticker"]).upper(), parts["hash"].lower(), anchor, parts["printed"])

    def __str__(self) -> str:
        text = f"{SCHEME}{quote(self.ticker, safe='')}/{self.sha256}"
        if self.anchor and self.anchor.unit == "bytes":
            text += f"/{self.anchor.start}+{self.anchor.end - self.anchor.start}"
        elif self.anchor:
            text += f"/{fragment(self.anchor)[1:]}"
        return f"{text}~{self.printed}" if self.printed else text


def short_form(locator: Locator) -> ShortLocator:
    return ShortLocator(locator.ticker, locator.sha256[:SHORT_DIGITS], locator.anchor)


def with_short_locators(text: str) -> str:
    """`text`, with each locator in its short form."""

    def short(found: re.Match[str]) -> str:
        try:
            return str(short_form(Locator.parse(found[0])))
        except InputError:
            return found[0]

    return LOCATOR.sub(short, text)
