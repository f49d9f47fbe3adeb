"""What browsers know of HTML's elements: which break the line, which are empty, and what ends each."""

from kit.documents.writer import BLOCK, CELL, ROW


def name_set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = name_set(
    "address article aside blockquote body br center dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary textarea ul "
    # The wrapper that EDGAR puts around a document.
    "description document filename page sequence type"
)
GAPS = {
    **dict.fromkeys(_BLOCKS, BLOCK),
    **dict.fromkeys(name_set("td th"), CELL),
    **dict.fromkeys(name_set("caption table tbody tfoot thead tr"), ROW),
}
UNSEEN = name_set("iframe ix:header ix:hidden noembed noframes script style template title")
VOID = name_set("area base br col embed hr img input link meta source track wbr")
# An element whose end tag may be left out: the start tags that end it, unless one of the others is open.
ENDED_BY = {
    "p": (frozenset(GAPS) - {"br"}, ()),
    "li": (name_set("li"), ("ol", "ul")),
    "tr": (name_set("tr tbody tfoot"), ("table",)),
    **dict.fromkeys(("dd", "dt"), (name_set("dd dt"), ("dl",))),
    **dict.fromkeys(("tbody", "thead"), (name_set("tbody tfoot"), ("table",))),
    "option": (name_set("option"), ()),
}
ENDED_BY_NEXT_CELL = (name_set("td th tr"), ("table",))
