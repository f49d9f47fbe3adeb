"""Whether the words around a verified link contradict what it rests on."""

import re

from kit.analysis.memos.claims import Claim, MemoLink
from kit.analysis.memos.support import Support

_SAYS_NEGATIVE = re.compile(
    r"(?i)\b(?:loss(?:es)?|lost|deficit|negative|outflows?|used|spent|paid|expenses?|costs?|charges?|benefit"
    r"|down|f[ae]ll|drop|declin|decreas|reduc|shr[aiu]nk|lower|less|below|contract|narrow)"
)


def contradiction(claim: Claim, link: MemoLink, support: Support) -> str | None:
    """The reason to fail `link`, or None. It is called for each verified number, calculation and quote.

    The number's digits, and any sign, currency and scale that touch it, have been checked already.
    """
    number, value = support.number, support.value
    if number and value is not None and value < 0 < number.digits:
        headings = " ".join(cell.heading for cell in claim.cells)
        if not _SAYS_NEGATIVE.search(f"{claim.text} {headings}"):
            return f"The figure is negative, and the words do not say so. Write {number.respelled(value)}."
    return None
