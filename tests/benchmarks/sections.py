"""The Items of every shared filing, against those that edgartools finds.

Needs edgartools, which is told the form. Two Items agree if their lengths, in letters and
digits, are within 5% or 150 of each other, since the two sides keep different page furniture.
"""

import re
from collections import Counter

from kit.documents import decode_text, extract
from kit.documents.sections import find_sections
from tests.benchmarks.parsing import require_edgartools
from tests.benchmarks.timing import require_filings

FORMS = ("10-K", "10-Q", "8-K", "20-F")
SHOWN = 70


def name(form, part, item):
    """edgartools writes 2.02 as 202."""
    return f"{part} " * (form == "10-Q") + item.upper().replace(".", "")


def with_kit(data, form):
    text = extract(data, "filing.htm")
    return {name(form, s.part, s.item): text.text[s.start : s.end] for s in find_sections(text)}


def with_edgartools(data, form):
    """Without its sections that are not Items, such as the signatures."""
    from edgar.documents import ParserConfig, parse_html

    sections = parse_html(decode_text(data), ParserConfig(form=form)).sections.values()
    return {name(form, s.part, s.item): s.text() for s in sections if s.item and s.item[0].isdigit()}


def outcome(ours, theirs):
    if ours is None or theirs is None:
        return "only kit" if ours else "only edgartools"
    our_length, their_length = (len(re.sub(r"\W", "", text)) for text in (ours, theirs))
    if abs(our_length - their_length) <= max(150, our_length / 20):
        return "agree"
    return "longer in kit" if our_length > their_length else "longer in edgartools"


def main():
    attempts = require_edgartools()
    outcomes = Counter()
    folder = require_filings()
    for path in sorted(path for form in FORMS for path in folder.glob(f"*/{form}/*.htm")):
        ours, theirs = (find(path.read_bytes(), path.parent.name) for find in (with_kit, with_edgartools))
        for item in ours | theirs:
            outcomes[result := outcome(ours.get(item), theirs.get(item))] += 1
            if result != "agree":
                print(f"{path.relative_to(folder).as_posix()}, Item {item}: {result}")
                for side, text in (("kit", ours.get(item, "")), ("edgartools", theirs.get(item, ""))):
                    print(f"  {side:10} {len(text):7,} characters, ending {text[-SHOWN:]!r}")
    print(", ".join(f"{times} {result}" for result, times in outcomes.most_common()))
    print(f"Network calls attempted: {len(attempts)}")


if __name__ == "__main__":
    main()
