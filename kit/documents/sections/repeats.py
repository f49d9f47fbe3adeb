"""An Item's heading that stands more than once: a running header, a reference, or another registrant's."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from kit.documents.sections.candidates import HeadingCandidate

# A running header may stand below a link to the contents, a company's name and a Part.
HEADER_LINES = 3
HEADER_REACH = 200
_QUALIFIER = re.compile(r"(?:\(|\s[-–—]+\s|[–—])([^()–—]+)\)?$")


def doubt_lookalikes(headings: list[HeadingCandidate], text: str, pages: Sequence[int]) -> None:
    """Add a doubt to each running header, and to each line that is spelt unlike most headings."""
    titled = [heading for heading in headings if heading.usual_title]
    capitals = {h.start: text[h.start : h.start + 4].isupper() for h in titled}
    # Each Item has one vote for a spelling, however many pages repeat it.
    votes = Counter(spelling for _, spelling in {(h.order, capitals[h.start]) for h in titled})
    at_top = {h.start for h in titled if _is_at_top(h.start, text, pages)}
    headers = [h for above, h in pairwise(titled) if h.start in at_top and h.order == above.order]
    header_spellings = {capitals[h.start] for h in headers} if len(headers) > 1 else set()
    # A header may name the Item that starts further down its page.
    lower_down = {(h.order, bisect_right(pages, h.start)) for h in titled if h.start not in at_top}
    for heading in titled:
        spelling = capitals[heading.start]
        if heading.start in at_top and spelling in header_spellings:
            heading.doubts += (heading.order, bisect_right(pages, heading.start)) in lower_down
        if not spelling and votes[True] > votes[False]:
            heading.doubts += 1


def _is_at_top(start: int, text: str, pages: Sequence[int]) -> bool:
    page = bisect_right(pages, start)
    if not page or start - pages[page - 1] > HEADER_REACH:
        return False
    above = [line.strip() for line in text[pages[page - 1] + 1 : start].split("\n") if line.strip()]
    return len(above) <= HEADER_LINES and not any(line.lower().startswith("item") for line in above)


def repeated_items(
    headings: list[HeadingCandidate], chosen: list[HeadingCandidate], text: str
) -> list[HeadingCandidate]:
    """The headings with which a combined filing gives an Item again, for another registrant.

    Either the Items start over and rise, or the titles differ in whom they name.
    """
    first = {heading.order: heading for heading in chosen}
    sure = [h for h in headings if h.usual_title and not h.doubts and h.order in first and h.weight > 1]
    if all(heading is first[heading.order] for heading in sure):
        return []
    named = {(h.order, _qualifier(h)) for h in chosen}
    repeats: list[HeadingCandidate] = []
    runs: list[list[HeadingCandidate]] = [[]]
    current = None
    for heading in sure:
        original = first[heading.order]
        if heading.start <= original.start:
            current = heading if heading is original else current
            runs.append([])
        elif (
            _qualifier(original) and _qualifier(heading) and (heading.order, _qualifier(heading)) not in named
        ):
            named.add((heading.order, _qualifier(heading)))
            repeats.append(current := heading)
        elif current and heading.order != current.order and _has_body(heading, text):
            if heading.order < current.order:
                runs.append([])
            runs[-1].append(current := heading)
    # One stray line, and then the running header of the Item that holds it, is no second round.
    said = Counter((h.order, h.title) for h in sure)
    rounds = Counter(h.order for run in runs for h in run)
    for run in runs:
        if len(run) > 2 or (len(run) == 2 and said[run[1].order, run[1].title] <= rounds[run[1].order] + 1):
            repeats += run
    return repeats


def _qualifier(heading: HeadingCandidate) -> str | None:
    found = _QUALIFIER.search(heading.title)
    return found[1].strip().lower() if found else None


def _has_body(heading: HeadingCandidate, text: str) -> bool:
    """Whether the next line is other than a further Item, as it would be in a list of them."""
    lines = text[heading.start : heading.start + 2 * HEADER_REACH].split("\n")
    below = [line.strip() for line in lines[1:] if line.strip()][0 if heading.title_on_line else 1 :]
    return bool(below) and not below[0].lower().startswith("item")
