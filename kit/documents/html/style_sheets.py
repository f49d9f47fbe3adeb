"""Each element's style, from its page's style sheets, its own attributes and its `style`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from kit.documents.markup import attributes, mentions

_SHEET = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(?i:script\b.*?(?:</script|\Z)|style\b([^<>]*+)>(.*?)(?:</style|\Z)))", re.S
)
_IGNORED = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:import|charset)[^;{}]*+;?", re.S)
_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE = re.compile(r"(?:[a-z][\w-]*+|\*)?+(?:[.#][\w-]++)*+", re.I)
_NAME = re.compile(r"[.#]?[\w-]+")
_QUALIFIER = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]|:[\w-]++")
_NOT_THE_ELEMENT = re.compile(r"::|:(?:before|after|hover|focus|active|first-l)")
_FOR_EVERY_SCREEN = re.compile(r"(?:@media)?\s*(?:only )?(?:screen|all)?(?:, ?print)?", re.I)
_FOR_PAPER = re.compile(r"(?:@media)?\s*(?:only )?print\b[^,]*|@(?!media|supports|layer|container).*", re.I)
_PROPERTY = re.compile(
    r"(?<![\w-])(display|visibility|opacity|color|background(?:-color|-image)?|font(?:-size)?|position|left|top"
    r"|overflow|clip|transform|text-indent|(?:max-)?(?:width|height)|(?:margin|padding)(?:-left|-right)?)\s*:",
    re.I,
)
_DEEPEST = 8
_PRESENTATION = {"bgcolor": "background-color", "background": "background-image"}
_COLOURED = frozenset(("body", "table", "thead", "tbody", "tr", "td", "th"))


class _Rule(NamedTuple):
    rank: tuple[int, ...]
    names: frozenset[str]
    style: str


def is_for_paper(media: str) -> bool:
    return bool(_FOR_PAPER.fullmatch(media.strip()))


class StyleSheets:
    """Selectors of a tag, classes and an id are applied. Any other only makes its properties unknown."""

    def __init__(self, source: str) -> None:
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        self._count = 0
        if mentions(source, "<style"):
            for sheet in _SHEET.finditer(source):
                if sheet[2]:
                    self._read(sheet[2], attributes(sheet[1]).get("media", ""))
        self._has_attributes = mentions(source, "color=")
        self._matching = cache(self._match)

    def styles_more(self, tag: str) -> bool:
        """Whether such an element can have more style than its `style` attribute."""
        return bool(self._rules) or (self._has_attributes and (tag == "font" or tag in _COLOURED))

    def style(self, tag: str, attribute: Callable[[str], str | None]) -> str:
        """All of an element's declarations, the weakest first."""
        style = attribute("style") or ""
        if self._rules:
            style = self._matching(tag, attribute("class") or "", attribute("id") or "") + style
        if tag == "font":
            if colour := attribute("color"):
                style = f"color:{colour};{style}"
            if attribute("size"):
                style = f"font-size:medium;{style}"
        elif tag in _COLOURED:
            for name, means in _PRESENTATION.items():
                if value := attribute(name):
                    style = f"{means}:{value};{style}"
            if tag == "body" and (colour := attribute("text")):
                style = f"color:{colour};{style}"
        return style

    def _match(self, tag: str, classes: str, identity: str) -> str:
        names = {"*", tag, f"#{identity}", *(f".{name}" for name in classes.split())}
        rules = (rule for name in names for rule in self._rules.get(name, ()) if rule.names <= names)
        return "".join(rule.style for rule in sorted(rules))

    def _read(self, sheet: str, media: str) -> None:
        for conditions, selectors, style in _blocks(sheet, media):
            if not any(map(is_for_paper, conditions)) and _PROPERTY.search(style):
                always = all(map(_FOR_EVERY_SCREEN.fullmatch, conditions))
                for selector in selectors.split(","):
                    if selector.strip() and not _NOT_THE_ELEMENT.search(selector):
                        self._add(selector.strip(), style, always)

    def _add(self, selector: str, style: str, always: bool) -> None:
        certain = always and bool(_SIMPLE.fullmatch(selector))
        if not certain:
            selector = re.split(r"[\s>+~]", _QUALIFIER.sub("", selector))[-1]
            # A rule that may hide more is no reason to show what another hides.
            style = re.sub(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden", "", style)
            style = ";".join(f"{name}:?!important" for name in _PROPERTY.findall(style))
        names = [name if name[0] in ".#" else name.lower() for name in _NAME.findall(selector)] or ["*"]
        self._count += 1
        rank = (not certain, selector.count("#"), selector.count("."), selector[:1].isalpha(), self._count)
        self._rules[names[-1]].append(_Rule(rank, frozenset(names), f"{style};"))


def _blocks(sheet: str, media: str) -> Iterator[tuple[list[str], str, str]]:
    """The conditions around each rule, its selectors and its declarations."""
    opened = [media]
    for before, brace in _BRACE.findall(_IGNORED.sub(" ", sheet)):
        if brace == "{":
            opened.append(before.strip())
        elif len(opened) > 1 and not (selectors := opened.pop()).startswith("@"):
            yield opened[:_DEEPEST], selectors, before
