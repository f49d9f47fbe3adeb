"""From what SEC's site shows a browser, back to the document that was filed."""

import re
from urllib.parse import parse_qsl, urlsplit

ARCHIVE = "/Archives/edgar/data/"
_WEB_PAGE_SUFFIXES = (".htm", ".html", ".xhtml")
_LONGEST_INJECTION_BYTES = 65_536
_ACTIVE_ELEMENT = re.compile(
    rb"(?:<(script|noscript)\b(?:(?!<\1\b).)*?</\1\s*>"
    rb"|<link\b[^<>]*\bhref=[\"']/[^<>]*>"
    rb"|<div id=\"sec-overlay\"[^<>]*>\s*<div[^<>]*>\s*</div>\s*</div>)\s*",
    re.IGNORECASE | re.DOTALL,
)
# SEC's own renderings have scripts in their heads, so there the network's are told by what they say.
_NETWORK_MARK = re.compile(rb"/akam/|bazadebezolkohpepadr|BOOMR")


def behind_viewer(url: str) -> str:
    """The address of the filing that a viewer such as /ix?doc= shows, or `url` if it is no viewer's."""
    if "?" not in url:
        return url
    parts = urlsplit(url)
    for name, value in parse_qsl(parts.query):
        _, archive, document = value.partition(ARCHIVE)
        if name.lower() == "doc" and archive:
            return f"{parts.scheme}://{parts.netloc}{archive}{re.split('[?#]', document)[0]}"
    return url


def is_viewer(url: str | None) -> bool:
    return url is not None and behind_viewer(url) != url


def may_be_injected(url: str) -> bool:
    path = urlsplit(url).path
    return ARCHIVE in path and path.lower().endswith(_WEB_PAGE_SUFFIXES)


def without_injection(page: bytes) -> bytes:
    """`page` without what SEC's delivery network adds at the ends of its head and body.

    EDGAR accepts no script in a filing, so one that ends the body is never the filer's.
    """
    lowered = page.lower()
    end = next((at for tag in (b"</body", b"</html") if (at := lowered.rfind(tag)) >= 0), len(page))
    start = end
    for element in reversed([*_ACTIVE_ELEMENT.finditer(page, max(end - _LONGEST_INJECTION_BYTES, 0), end)]):
        if element.end() != start:
            break
        start = element.start()
    page = page[:start] + page[end:]
    head_end = max(lowered.find(b"</head"), lowered.find(b"<body"), 0)
    head = _ACTIVE_ELEMENT.sub(
        lambda found: b"" if _NETWORK_MARK.search(found[0]) else found[0], page[:head_end]
    )
    return head + page[head_end:]
