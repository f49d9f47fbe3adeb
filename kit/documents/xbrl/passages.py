"""The inline facts of one passage, read without the thousands in the rest of the filing."""

from kit.documents.text import Text
from kit.documents.xbrl.definitions import MAX_MARKUP, Element, find_elements, read_definitions
from kit.documents.xbrl.reader import SHOWS_HIDDEN, Tagged, format_readers, read_facts


class PassageFacts:
    """`source` is the decoded HTML that `text` was extracted from."""

    def __init__(self, source: str, text: Text) -> None:
        self._source, self._text = source, text
        self._reader_for = format_readers(source)
        # The header has the definitions and the hidden facts. Whatever it lacks, `within` gives up on.
        first, last = max(0, source.find("<ix:header")), max(0, source.find("</ix:header"))
        self._header = "" if source.find("<!--", first, last) >= 0 else source[first:last]

    def _named(self, name: str) -> Element | None:
        if (at := self._header.find(f' id="{name}"')) < 0:
            return None
        start = self._header.rfind("<", 0, at)
        first = next(find_elements(self._header, within=(start, start + MAX_MARKUP)), None)
        return first if first and first.start == start else None

    def within(self, start: int, end: int) -> Tagged | None:
        """Those of the lines that this span of the text meets. None if the whole file must be read."""
        text, to_source = self._text.text, self._text.to_source
        start, end = text.rfind("\n", 0, start), text.find("\n", end)
        # A tag may open and close beyond the line breaks, so take all up to the next visible characters.
        closing = to_source.end(max(0, end - 1)) if end >= 0 else len(self._source)
        while start >= 0 and text[start].isspace():
            start -= 1
        while 0 <= end < len(text) and text[end].isspace():
            end += 1
        first = to_source.end(start) if start >= 0 else 0
        last = to_source.start(end) if 0 <= end < len(text) else len(self._source)
        hidden = SHOWS_HIDDEN.findall(self._source, first, last)
        if any(self._named(name) or f' id="{name}"' not in self._header for name in hidden):
            return None
        elements = find_elements(self._source, within=(first, last))
        facts = [e for e in elements if e.name.endswith("fraction") and e.start < closing]
        used = {fact.attributes.get("contextref") for fact in facts}
        defined = read_definitions(self._header, self._needed_by(facts), used)
        tagged = read_facts(self._source, self._text, facts, defined, self._reader_for, {})
        return None if tagged.unread else tagged

    def _needed_by(self, facts: list[Element]) -> list[Element]:
        names = {
            fact.attributes.get(reference, "") for fact in facts for reference in ("contextref", "unitref")
        }
        return [element for name in names if (element := self._named(name))]
