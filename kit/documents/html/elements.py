"""What browsers know of HTML's elements: which break the line, which are empty, and what ends each."""

from kit.documents.writer import BLOCK, CELL, ROW


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _names(
    "address article aside blockquote body br center dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary textarea ul "
    # The wrapper that EDGAR puts around a document.
    "description document filename page sequence type"
)
GAPS = {
    **dict.fromkeys(_BLOCKS, BLOCK),
    **dict.fromkeys(_names("td th"), CELL),
    **dict.fromkeys(_names("caption table tbody tfoot thead tr"), ROW),
}
UNSEEN = _names("iframe ix:header ix:hidden noembed noframes script style template title")
VOID = _names("area base br col embed hr img input link meta source track wbr")
# An element whose end tag may be left out: the start tags that end it, unless one of the others is open.
ENDED_BY = {
    "p": (frozenset(GAPS) - {"br"}, ()),
    "li": (_names("li"), ("ol", "ul")),
    "tr": (_names("tr tbody tfoot"), ("table",)),
    **dict.fromkeys(("dd", "dt"), (_names("dd dt"), ("dl",))),
    **dict.fromkeys(("tbody", "thead"), (_names("tbody tfoot"), ("table",))),
    "option": (_names("option"), ()),
}
ENDED_BY_NEXT_CELL = (_names("td th tr"), ("table",))
