"""Ranked search over pages, from an index in memory."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import tantivy

from kit.wiki.page import ParsedPage

MAX_QUERY_WORDS = 64
SNIPPET_CHARACTERS = 200
LEAD_CHARACTERS = 60
# A replaced page still counts in tantivy's word statistics, so scores would depend on the history of edits.
# The index is therefore rebuilt after any change. Past this size, that waits until a share has been replaced.
QUICK_REBUILD_CHARACTERS = 2_000_000
REPLACED_SHARE = 0.02
_BOOSTS = {"title": 4.0, "text": 1.0}
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_HEADING_MARK = re.compile(r"\n#+ ")
_MARKS = str.maketrans("", "", "*`[\\")
# Chinese and Japanese have no spaces, so each character is indexed as a word, and a run is a phrase.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")
_GAP = "\u200b"


def searchable(page: ParsedPage) -> str:
    """The words of a page, without Markdown's marks or the addresses of its links."""
    edges = (
        f"{e.ticker or ''} {e.name or ''} ({e.kind}) {e.note or ''} {e.citation or ''}" for e in page.edges
    )
    text = "\n".join([page.thesis or "", *page.drivers, page.body, *edges, page.other_fields])
    return _split(" ".join(_HEADING_MARK.sub("\n", _LINK_TARGET.sub("", text)).translate(_MARKS).split()))


def _split(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED.sub(lambda run: _GAP.join(["", *run[0], ""]), unicodedata.normalize("NFC", text))


class PageIndex:
    def __init__(self) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("ticker", stored=True, tokenizer_name="raw")
        for field in _BOOSTS:
            schema.add_text_field(field, tokenizer_name="words")
        self._schema = schema.build()
        words = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        words = words.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.ascii_fold())
        self._words = words.filter(tantivy.Filter.stemmer("english")).build()
        self._revisions: dict[str, str] = {}
        self._texts: dict[str, str] = {}
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._index = tantivy.Index(self._schema)
        self._index.register_tokenizer("words", self._words)
        self._index.config_reader("manual")
        self._searcher = self._index.searcher()
        self._replaced = 0

    def update(self, pages: Mapping[str, ParsedPage], changed: Iterable[str]) -> None:
        """Bring the `changed` tickers into line with `pages`."""
        stale = [t for t in changed if self._revisions.get(t) != (pages[t].revision if t in pages else None)]
        if not stale:
            return
        replaced = self._revisions.keys() & stale
        self._replaced += len(replaced)
        for ticker in stale:
            if page := pages.get(ticker):
                self._revisions[ticker], self._texts[ticker] = page.revision, searchable(page)
            else:
                del self._revisions[ticker], self._texts[ticker]
        is_small = sum(map(len, self._texts.values())) <= QUICK_REBUILD_CHARACTERS
        if is_small or self._replaced > REPLACED_SHARE * len(pages):
            self._start_afresh()
            stale = list(self._texts)
        writer = self._index.writer(heap_size=50_000_000, num_threads=1)
        for ticker in replaced:
            writer.delete_documents_by_term("ticker", ticker)
        for ticker in sorted(self._texts.keys() & stale):
            title = _split(f"{ticker} {pages[ticker].name or ''}")
            writer.add_document(tantivy.Document(ticker=ticker, title=title, text=self._texts[ticker]))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, query: str, limit: int) -> tuple[list[dict[str, Any]], bool]:
        """The best pages for any of the words, and whether there are more. No word is an operator."""
        query = unicodedata.normalize("NFC", query)
        words = self._words.analyze(_UNSPACED.sub(" ", query))
        phrases = [*((word,) for word in words), *map(tuple, _UNSPACED.findall(query))]
        phrases = list(dict.fromkeys(phrases))[:MAX_QUERY_WORDS]
        either = tantivy.Query.boolean_query(
            [(tantivy.Occur.Should, self._query(field, phrase)) for phrase in phrases for field in _BOOSTS]
        )
        hits = self._searcher.search(either, limit + 1, count=False).hits
        snippets = tantivy.SnippetGenerator.create(self._searcher, either, self._schema, "text")
        snippets.set_max_num_chars(SNIPPET_CHARACTERS)
        # The stem of "company" is "compani".
        beginnings = [_GAP.join(phrase).removesuffix("i") or "i" for phrase in phrases]
        results = []
        for score, address in hits[:limit]:
            ticker = self._searcher.doc(address)["ticker"][0]
            snippet = _snippet(snippets, self._texts[ticker], beginnings)
            results.append({"ticker": ticker, "score": round(score, 3), **snippet})
        return sorted(results, key=lambda result: (-result["score"], result["ticker"])), len(hits) > limit

    def _query(self, field: str, phrase: Sequence[str]) -> tantivy.Query:
        if len(phrase) > 1:
            query = tantivy.Query.phrase_query(self._schema, field, list(phrase))
        else:
            query = tantivy.Query.term_query(self._schema, field, phrase[0])
        return tantivy.Query.boost_query(query, _BOOSTS[field])


def _snippet(snippets: tantivy.SnippetGenerator, text: str, beginnings: Sequence[str]) -> dict[str, Any]:
    # Stemming a whole page is most of a search's time, so the likeliest passage is tried first.
    for passage in (_likeliest(text, beginnings), text):
        snippet = snippets.snippet_from_doc(tantivy.Document(text=passage))
        if fragment := snippet.fragment():
            break
    encoded = fragment.encode()
    return {
        "snippet": (fragment or text[:SNIPPET_CHARACTERS]).replace(_GAP, ""),
        "words": sorted({encoded[part.start : part.end].decode() for part in snippet.highlighted()}),
    }


def _likeliest(text: str, beginnings: Sequence[str]) -> str:
    """Of the passages where each word first occurs, the one with the most of them."""
    lowered, passages = f" {text.lower()}", []
    for beginning in beginnings:
        if (at := lowered.find(f" {beginning}")) >= 0 or (at := lowered.find(beginning)) >= 0:
            lead = at - LEAD_CHARACTERS
            start = max(text.find(" ", lead, at) + 1, lead) if lead > 0 else 0
            passages.append(text[start : start + SNIPPET_CHARACTERS + LEAD_CHARACTERS // 2])
    return max(passages, key=lambda passage: sum(map(passage.lower().__contains__, beginnings)), default="")
