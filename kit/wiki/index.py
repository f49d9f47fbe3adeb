"""Ranked search over pages, from an index in memory."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import tantivy

from kit.wiki.page import Page

MAX_QUERY_WORDS = 64
SNIPPET_CHARACTERS = 200
_BOOSTS = {"title": 4.0, "text": 1.0}
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_MARKUP = re.compile(r"(?m)^#+ |[*`\[\\]")


def searchable(page: Page) -> str:
    """The words of a page, without Markdown's marks or the addresses of its links."""
    edges = (f"{e.target} ({e.kind}) {e.note or ''} {e.citation or ''}" for e in page.edges)
    text = "\n".join([page.thesis or "", *page.drivers, page.body, *edges])
    return " ".join(_MARKUP.sub("", _LINK_TARGET.sub("", text)).split())


class PageIndex:
    def __init__(self) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("ticker", stored=True, tokenizer_name="raw")
        schema.add_text_field("title", tokenizer_name="words")
        schema.add_text_field("text", stored=True, tokenizer_name="words")
        self._schema = schema.build()
        words = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        for step in (
            tantivy.Filter.lowercase(),
            tantivy.Filter.ascii_fold(),
            tantivy.Filter.stemmer("english"),
        ):
            words = words.filter(step)
        self._words = words.build()
        self._index = tantivy.Index(self._schema)
        self._index.register_tokenizer("words", self._words)
        self._index.config_reader("manual")
        self._revisions: dict[str, str] = {}
        self._searcher = self._index.searcher()

    def update(self, pages: Mapping[str, Page], changed: Iterable[str]) -> None:
        """Bring the `changed` tickers into line with `pages`."""
        stale = [t for t in changed if self._revisions.get(t) != (pages[t].revision if t in pages else None)]
        if not stale:
            return
        writer = self._index.writer(heap_size=50_000_000, num_threads=1)
        for ticker in sorted(stale):
            if self._revisions.pop(ticker, None):
                writer.delete_documents_by_term("ticker", ticker)
            if page := pages.get(ticker):
                title = f"{ticker} {page.name or ''}"
                writer.add_document(tantivy.Document(ticker=ticker, title=title, text=searchable(page)))
                self._revisions[ticker] = page.revision
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, query: str, limit: int) -> tuple[list[dict[str, Any]], bool]:
        """The best pages for any of the words, and whether there are more. No word is an operator."""
        terms = list(dict.fromkeys(self._words.analyze(query)))[:MAX_QUERY_WORDS]
        either = tantivy.Query.boolean_query(
            [
                (
                    tantivy.Occur.Should,
                    tantivy.Query.boost_query(tantivy.Query.term_query(self._schema, field, term), boost),
                )
                for term in terms
                for field, boost in _BOOSTS.items()
            ]
        )
        hits = self._searcher.search(either, limit + 1, count=False).hits
        snippets = tantivy.SnippetGenerator.create(self._searcher, either, self._schema, "text")
        snippets.set_max_num_chars(SNIPPET_CHARACTERS)
        results = []
        for score, address in hits[:limit]:
            document = self._searcher.doc(address)
            snippet = snippets.snippet_from_doc(document)
            fragment = snippet.fragment()
            encoded = fragment.encode()
            results.append(
                {
                    "ticker": document["ticker"][0],
                    "score": round(score, 3),
                    "snippet": fragment or document["text"][0][:SNIPPET_CHARACTERS],
                    "words": sorted(
                        {encoded[part.start : part.end].decode() for part in snippet.highlighted()}
                    ),
                }
            )
        return sorted(results, key=lambda result: (-result["score"], result["ticker"])), len(hits) > limit
