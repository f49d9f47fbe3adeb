import re

from kit.commands._session import DEFAULTS, UNFILTERED, FileFilters, FreeText, VerbSession
from kit.display import Result


async def screen(
    *query: FreeText,
    tickers: str | None = None,
    section: str | None = None,
    files: FileFilters = UNFILTERED,
    limit: int | None = None,
    counts: bool = False,
    session: VerbSession = DEFAULTS,
) -> Result:
    """Find whole words and phrases in every company's files.

    Example: `kit screen 'wafer* OR "single supplier"' --section 1A --server demo`

    Args:
        query: Words, "phrases" and starts*, joined by OR, AND, NOT or NEAR/5, with brackets.
        tickers: Only these, with commas between them.
        section: Only this Item, such as 1A or "Risk Factors", or this section of a release.
        limit: List at most this many hits. All are still counted.
        counts: Show the hits by ticker and year instead.
    """
    evidence = (await session.client()).evidence
    found = await evidence.screen(_as_typed(query), tickers, section=section, limit=limit, **files.filters)
    return found.counts() if counts else found


def _as_typed(words: tuple[str, ...]) -> str:
    """The query, with the quotation marks that a shell or `%kit` took from its phrases."""

    def lost_quotes(word: str) -> bool:
        is_phrase = " " in word and not re.search(r'["“”()~]|\b(?:AND|OR|NOT|NEAR)\b', word)
        # `%kit` reads "a b"~5 OR "c d" as one quotation.
        return bool(
            (is_phrase and words[1:]) or re.fullmatch(r'[^"]*[^\s("]"[~)*](?:[^"]*"[^"]*")*[^"]*"[^"]+', word)
        )

    return " ".join(f'"{word}"' if lost_quotes(word) else word for word in words)
