"""The words of a memo that give a scale to a number without touching it, as a column's heading does."""

import re

from kit.analysis.memos.claims import Claim
from kit.documents.numerals import KNOWN_CURRENCY, SCALES, any_of, power_of
from kit.documents.tables.captions import stated_scale

_ABBREVIATED = re.compile(rf"(?i)(?:[(,]|(?-i:{KNOWN_CURRENCY})) ?(?:in )?({any_of(SCALES)})s?(?:[),:]|\s*$)")
# Billions would be "(B)", "($b)" or "(bn)".
_FOOTNOTE_MARK = "(b)"
_NOTE = re.compile(r"\([^()\d]*\)|, in [^,\d]*,")


def scale_in(label: str) -> int | None:
    """As a filing states one, or as an analyst does: "Sales (bn)"."""
    found = _ABBREVIATED.search(label.replace(_FOOTNOTE_MARK, ""))
    return stated_scale(label) or (power_of(found[1]) if found else None)


def last_note(words: str) -> list[str]:
    """The "(in millions)" of "Sales (in millions) were", if there is one."""
    return _NOTE.findall(words)[-1:]


def scale_at(claim: Claim, offset: int) -> int | None:
    """The nearest label that states a scale gives it."""
    if cell := claim.cell_at(offset):
        labels = [claim.row_label, cell.heading, claim.cells[0].heading, claim.lead, claim.footer]
    else:
        labels = [*last_note(claim.prose[:offset]), claim.lead if claim.lead.rstrip().endswith(":") else ""]
    return next(filter(None, map(scale_in, [*labels, *reversed(claim.headings)])), None)
