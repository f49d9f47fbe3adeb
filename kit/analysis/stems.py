"""Text as the stems of its words, so that "tariffs" and "Tariff" are one term."""

import re
import unicodedata

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
# Thai, Japanese and Chinese put no space between words, so each of their characters is a term.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = re.compile(f"[{UNSPACED}]")


def prepared(text: str) -> str:
    if text.isascii():
        return text
    # Composing makes an accent part of its letter; without it, a word would end there.
    return _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", text).replace("\xad", ""))


def terms(text: str) -> list[str]:
    return ANALYZER.analyze(prepared(text))


STOP_WORDS = frozenset(
    terms(
        """a about above across after again against all also am among an and another any anything are around
        as at be been before being below between both but by can could d did do does doing done during each
        either else ever for from had has have having he her here his how i if in into is it its itself just
        like ll m many may me might more most much must my no nor not now of off on once only onto or other
        our out over own per re s same shall she should so some such t than that the their them then there
        these they this those through to too under until up upon us ve versus very via vs was we were what
        when where whether which while who whom whose why will with within without would yes you your"""
    )
)
