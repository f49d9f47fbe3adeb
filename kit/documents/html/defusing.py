"""An untrusted HTML file with places marked, and with all that could run or load anything taken out."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence

from turbohtml.clean import DEFAULT_CSS_PROPERTIES, OnDisallowed, Policy, Transform, sanitize

from kit.documents.html.elements import VOID, name_set
from kit.documents.text import Text

_TAGS = name_set(
    "a abbr address article aside b bdi big blockquote br caption center cite code col colgroup dd del div "
    "dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 hr i img ins li mark nobr ol p pre q s section "
    "small span strike strong style sub sup table tbody td tfoot th thead tr tt u ul wbr"
)
_WITH_CONTENT = name_set(
    "script title template noscript noframes iframe object svg math select textarea ix:header"
)
_LAYOUT = name_set(
    "align bgcolor border cellpadding cellspacing class color colspan dir face height hidden id noshade "
    "nowrap rowspan size start style type valign width"
)
_SIDES = ("", "-top", "-right", "-bottom", "-left")
_PROPERTIES = (
    DEFAULT_CSS_PROPERTIES
    | {box + side for box in ("margin", "padding") for side in _SIDES}
    | {f"border{side}{part}" for side in _SIDES for part in ("", "-color", "-style", "-width")}
    | name_set(
        "background border-spacing bottom box-sizing break-after break-before clip clip-path flex "
        "flex-direction justify-content left list-style-type max-height max-width min-height min-width "
        "opacity page-break-after page-break-before position right table-layout text-transform top "
        "transform transform-origin visibility word-spacing z-index"
    )
)
_OWN_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,")
_SELF_CLOSED = re.compile(r"<([A-Za-z][\w:.-]*+)((?:\s[^<>]*)?)/>")


def defused(
    source: str,
    text: Text,
    spans: Sequence[tuple[int, int]],
    every_mark: Mapping[str, str],
    first_mark: Mapping[str, str],
) -> str:
    """`source`, which `text` came from, with a `mark` of these attributes around the text of `spans`."""
    # The marks go in under names that the file cannot know, so that only they get the attributes.
    first, later = (f"mark-{secrets.token_hex(8)}" for _ in range(2))
    parts, at = list[str](), 0
    for start, end in (piece for span in spans for piece in _pieces(source, text, *span)):
        tag = later if parts else first
        parts += [source[at:start], f"<{tag}>{source[start:end]}</{tag}>"]
        at = end
    policy = Policy(
        tags=_TAGS,
        attributes={
            "*": _LAYOUT,
            "a": name_set("href name"),
            "img": name_set("src alt"),
            "mark": frozenset({*every_mark, *first_mark}),
        },
        url_schemes=name_set("data"),
        allow_relative_urls=False,
        allow_fragment_urls=True,
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=_WITH_CONTENT,
        attribute_filter=_without_outside_address,
        css_properties=_PROPERTIES | {"outline", "scroll-margin"},
        transform_tags={
            "mark": "span",
            first: Transform("mark", {**every_mark, **first_mark}),
            later: Transform("mark", dict(every_mark)),
        },
    )
    return sanitize(_SELF_CLOSED.sub(_closed, "".join([*parts, source[at:]])), policy)


def _pieces(source: str, text: Text, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The stretches of the source that hold this text and no tag."""
    piece = None
    for word in re.compile(r"\S").finditer(text.text, start, end):
        first, last = text.to_source.start(word.start()), text.to_source.end(word.start())
        if piece and "<" in source[piece[1] : first]:
            yield piece
            piece = None
        piece = piece[0] if piece else first, last
    if piece:
        yield piece


def _closed(tag: re.Match[str]) -> str:
    """Filings are XHTML, in which `<div/>` is empty. An HTML parser would put the rest of the file in it."""
    return tag[0] if tag[1].lower() in VOID else f"<{tag[1]}{tag[2]}></{tag[1]}>"


def _without_outside_address(tag: str, name: str, value: str) -> str | None:
    if name == "href":
        return value if value.startswith("#") else None
    return value if name != "src" or _OWN_PICTURE.match(value) else None
