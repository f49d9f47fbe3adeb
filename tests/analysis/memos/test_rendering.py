import re

import pytest

from kit.analysis.memos import notes
from tests.documents.test_pdf import pdf, say

pytestmark = pytest.mark.anyio


def unfolded(html):
    """What shows before any click."""
    while (shorter := re.sub(r"(?s)<details(?:(?!<details).)*?</details>", "", html)) != html:
        html = shorter
    return re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", html)


async def test_a_fault_shows_at_once_and_a_source_only_after_a_click(client, publish):
    citation = await (await publish("<p>We buy wool from one farm in Peru.</p>")).cite("one farm")
    verdict = await client.verify(f"It has {citation.markdown}.\n\n- Not [two farms]({citation.locator}).")
    for html in (verdict._repr_html_(), verdict.to_html()):
        assert "<mark>one farm</mark> in Peru" in html and "Peru" not in unfolded(html)
        assert "✗2 Misquoted: “two farms”. The source does not say this" in unfolded(html)


async def test_a_stale_citation_is_marked_and_counted(demo):
    first = await demo.evidence.snapshot("ACME", (await demo.evidence.versions("ACME"))[0])
    verdict = await demo.verify(f"Revenue was {(await first.figure('revenue', 'FY2024')).markdown} in 2024.")
    newer = verdict[0].newer
    for shown in (str(verdict), unfolded(verdict._repr_html_()), unfolded(verdict.to_html())):
        assert "1 of 1 citation verified, 1 stale" in shown and newer.note in shown
    assert newer.markdown in str(verdict) and "↻1" in verdict.to_html() and "✓" not in verdict.to_html()


async def test_pictures_stop_at_their_limit_and_the_words_go_on(client, publish, monkeypatch):
    monkeypatch.setattr(notes, "PICTURE_BYTES", 1)
    snapshot = await publish(pdf(say("We buy wool and silk.")), "a.pdf")
    links = [(await snapshot.cite(word)).markdown for word in ("wool", "silk")]
    html = (await client.verify(" and ".join(links))).to_html()
    assert html.count("<img") == 1 and "<mark>silk</mark>" in html and "too many pictures" in html
