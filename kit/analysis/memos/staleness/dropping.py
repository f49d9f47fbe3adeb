"""Whether the latest report of a form no longer says what a quote of an earlier one does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kit.analysis.figures.places import FileFigures
from kit.analysis.figures.repeats import grouped
from kit.analysis.filings import is_amendment, whole_reports
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.memos.context.reading import SentenceReader
from kit.analysis.memos.staleness.finding import StaleFinding, passage_finding
from kit.analysis.memos.staleness.later import LaterFiles, filing_name
from kit.analysis.memos.staleness.passages import Resemblance, index_of, terms
from kit.analysis.memos.staleness.tense import tells_of_the_past
from kit.analysis.memos.support import CitedPlace
from kit.analysis.quoting.matching import locate
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.sections import Sections
from kit.analysis.whereabouts import Whereabouts
from kit.documents.forms import REPORTS
from kit.documents.furniture import ENDS_IN_FIGURE
from kit.documents.sentences import sentences_at
from kit.store.file import File

# The share of a sentence's words that must be left: more, where the report has left one of its subjects.
SAID_OTHERWISE, STILL_SAID = 0.4, 0.55
REWORDED = 0.5
NEARLY_THE_SAME = 0.85
WORTH_SHOWING = 0.42
FEWEST_TERMS = 6
LONG_SENTENCE = 18
# A later report with less of the cited one's text than this is only a part, or was not read whole.
LEAST_LENGTH = 0.3
FEW_PAGES = 0.05
_DENIES = re.compile(r"(?i)\b(?:not|no|never|cannot|unable|none|neither|without|fail\w*|\w+n['’]t)\b")
_GO_WITH_DENIAL = terms("do does longer any")
_KEEPS_EARLIER_UPDATES = re.compile(r"(?i)(?:quarterly reports?|10-Q)\W+(?:on form 10-Q\W+)?(?:for|filed)\b")


class _Said(NamedTuple):
    words: str
    source: FileFigures


def dropped(place: CitedPlace, later: LaterFiles, reader: SentenceReader) -> StaleFinding | None:
    kind = kind_of_file(later.cited)
    filings = _filings(later, kind) if kind in REPORTS else []
    if not filings:
        return None
    section = Whereabouts(place.document).at(place.start).section
    is_risk = (section or "").endswith("Item 1A")
    said = [
        _Said(part, place.file)
        for whole, part in _sentences(place)
        if not tells_of_the_past(reader.outline(whole), is_risk=is_risk)
    ]
    if not (said and (newest := _lacking(said, filings[0], later, section))):
        return None
    if kind == "quarterly" and _is_kept_elsewhere(said, later, filings[0][0], newest[0], is_risk=is_risk):
        return None
    # The first to drop it is the one to name.
    file = (_lacking(said, filings[-1], later, section) or newest)[0]
    nearest = index_of(file).like(max((one.words for one in said), key=len))[:1]
    if nearest and nearest[0].likeness >= WORTH_SHOWING:
        note = "{} no longer says this. Its nearest passage is cited."
        return passage_finding("dropped", note, file, *nearest[0].sentence[:2])
    return StaleFinding(
        "dropped", f"{filing_name(file.document)} no longer says this.", file.document.locator
    )


def _filings(later: LaterFiles, kind: str) -> list[list[File]]:
    """The files of each later period's report, its main document first."""
    files = [file for file in later.of_later_periods(kind) if not is_amendment(file)]
    periods = grouped(files, lambda file: round(later.days_on(file) / 30))
    return [
        sorted(periods[months], key=lambda file: (file not in whole_reports(periods[months]), not file.form))
        for months in sorted(periods, reverse=True)
    ]


def _sentences(place: CitedPlace) -> list[tuple[str, str]]:
    """Each whole sentence, with as much of it as must still be said. A table's rows are figures."""
    text, found = place.document.text, []
    for sentence in sentences_at(place.document.content, place.start, place.end):
        quoted = text[max(place.start, sentence.start) : min(place.end, sentence.end)]
        if "\t" not in sentence.text and not ENDS_IN_FIGURE.search(sentence.text):
            found.append((sentence.text, quoted if len(terms(quoted)) >= FEWEST_TERMS else sentence.text))
    return found


def _lacking(
    said: Sequence[_Said], files: Sequence[File], later: LaterFiles, section: str | None
) -> list[FileFigures]:
    """A filing's files, if it is certain that they do not say it. What cannot be read may."""
    opened, cited = [figures for figures in map(later.open, files) if figures], said[0].source.document
    if len(opened) < len(files) or _still_says(opened, said):
        return []
    documents = [figures.document for figures in opened]
    reason = next(filter(None, (_unread_in(document, section) for document in documents)), None)
    is_exhibit = later.cited not in whole_reports([later.cited, *files])
    if sum(len(d.text) for d in documents) < LEAST_LENGTH * len(cited.text) or (is_exhibit and not files[1:]):
        reason = reason or "It is only a part of a report."
    if not files[1:] and kind_of_file(later.cited) == "annual" and _points_elsewhere(documents[0], section):
        reason = reason or f"Its {section} only points elsewhere."
    if reason:
        later.company.not_compared(files[0], reason)
    return [] if reason else opened


def _unread_in(document: PinnedText, section: str | None) -> str:
    """A few pages of pictures in other Items hide nothing."""
    content, places = document.content, Whereabouts(document)
    pages = content.unread_pages
    is_slight = section and not content.unread_parts and len(pages) <= FEW_PAGES * len(content.page_starts)
    if is_slight and all(
        places.at(content.page_starts[page - 1]).section not in (section, None) for page in pages
    ):
        return ""
    return content.unread_reason


def _points_elsewhere(document: PinnedText, section: str | None) -> bool:
    return any(f"Item {i.item}" == section and i.is_pointer and not i.target for i in Sections(document))


def _still_says(files: Sequence[FileFigures], said: Sequence[_Said]) -> bool:
    kept = sum(len(one.words) for one in said if _is_said(files, *one))
    return 2 * kept > sum(len(one.words) for one in said)


def _is_said(files: Sequence[FileFigures], words: str, source: FileFigures) -> bool:
    # The very words are found with no index, which takes long to build.
    is_repeated = any(locate(file.document, words, 0, len(file.document.text)) for file in files)
    return is_repeated or any(_rewords(file, words, source) for file in files)


def _rewords(file: FileFigures, words: str, source: FileFigures) -> bool:
    index, earlier = index_of(file), index_of(source)
    alike = index.like(words, earlier)
    needed = STILL_SAID if index.has_left(terms(words), earlier) else SAID_OTHERWISE
    is_said = any(one.covered >= needed or one.likeness >= REWORDED for one in alike)
    is_said = is_said or (len(terms(words)) >= LONG_SENTENCE and index.has_opening_of(words))
    return is_said and not _is_reversed(words, alike)


def _is_reversed(words: str, alike: Sequence[Resemblance]) -> bool:
    """The same sentence with a "not" put in or taken out."""
    same = [one.sentence.text for one in alike if one.likeness >= NEARLY_THE_SAME]
    plain = terms(_DENIES.sub("", words))
    return bool(same) and all(
        bool(_DENIES.search(words)) != bool(_DENIES.search(text))
        and plain ^ terms(_DENIES.sub("", text)) <= _GO_WITH_DENIAL
        for text in same
    )


def _is_kept_elsewhere(
    said: Sequence[_Said], later: LaterFiles, listed: File, newest: FileFigures, *, is_risk: bool
) -> bool:
    """A quarterly report adds to the last annual one, and often to the quarters since."""
    annual = _filings(later, "annual")
    if annual:
        opened = list(map(later.open, annual[0]))
        return not all(opened) or _still_says([figures for figures in opened if figures], said)
    if not is_risk:
        return False
    document, places = newest.document, Whereabouts(newest.document)
    references = (
        places.at(found.start()).section for found in _KEEPS_EARLIER_UPDATES.finditer(document.text)
    )
    is_next_year = listed.fiscal_year != later.cited.fiscal_year
    return is_next_year or any((section or "").endswith("Item 1A") for section in references)
