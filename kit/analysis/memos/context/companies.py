"""Which companies words name, by ticker and by name."""

from collections import defaultdict
from collections.abc import Iterator

from kit.analysis.company_names import NAME_WORD, NO_PART_OF_NAME, name_words

LONGEST_NAME = 6
# Too many names, and too many sentences, begin with these.
_COMMON = frozenset(
    NAME_WORD.findall(
        "general american united international first national bank global advanced applied new north south "
        "western eastern southern northern capital digital energy financial best home public royal standard "
        "texas china japan taiwan canadian british old state union data services consumer total net free "
        "core real one dollar marathon universal analog automatic air "
    )
)


class Companies:
    """The companies that a memo may mean."""

    def __init__(self) -> None:
        self._tickers: set[str] = set()
        self._by_name: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_initials: dict[str, set[str]] = defaultdict(set)
        self.names: dict[str, str] = {}

    def add(self, ticker: str, name: str | None = None) -> None:
        self._tickers.add(ticker)
        words = name_words(name or "")
        if not (name and words):
            return
        self.names.setdefault(ticker, name)
        for length in range(1, len(words) + 1):
            if length == len(words) or length > 1 or (len(words[0]) > 1 and words[0] not in _COMMON):
                self._by_name[words[:length]].add(ticker)
        self._by_name["".join(words),].add(ticker)
        if len(words) > 1:
            initials = [word[0].upper() for word in words]
            self._by_initials[("&" if "&" in name else "").join(initials)].add(ticker)

    def are_one(self, ticker: str, other: str) -> bool:
        """Two tickers may be two classes of one company's shares."""
        names = [name_words(self.names.get(each, each)) for each in (ticker, other)]
        return ticker == other or (bool(names[0]) and names[0] == names[1])

    def find(self, text: str) -> Iterator[tuple[int, int, frozenset[str]]]:
        """Each name with its place, and the tickers that it may mean."""
        words = list(NAME_WORD.finditer(text))
        end = 0
        for at, first in enumerate(words):
            word = first[0]
            if first.start() < end or word.islower():
                continue
            tickers = {word} & self._tickers if len(word) > 1 else set()
            tickers |= self._by_initials.get(word, set())
            spelled: tuple[str, ...] = ()
            end = seen = first.end()
            for following in words[at : at + LONGEST_NAME]:
                if text[seen : following.start()].strip(" .,-‑"):
                    break
                seen = following.end()
                if (lowered := following[0].lower()) in NO_PART_OF_NAME:
                    if not spelled:
                        break
                    end = (
                        following.end() if lowered not in ("&", "and") and following[0][0].isupper() else end
                    )
                elif named := self._by_name.get((*spelled, lowered)):
                    spelled, end = (*spelled, lowered), following.end()
                    tickers = tickers | named if following is first else set(named)
                elif spelled or lowered not in _COMMON:
                    break
                else:
                    spelled = (lowered,)
            if tickers:
                yield (
                    first.start(),
                    end + text.startswith(".’", end) + text.startswith(".'", end),
                    frozenset(tickers),
                )
