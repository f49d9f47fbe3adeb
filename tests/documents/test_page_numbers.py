import pytest

from kit.documents import extract
from kit.documents.page_numbers import printed_pages

BREAK = '<hr style="page-break-after:always">'
WORDS = ["alpha", "bravo", "charlie", "delta"]


def pages_of(*pages):
    """The printed page of each word."""
    text = extract(BREAK.join(pages).encode(), "filing.htm")
    found = printed_pages(text)
    places = [text.text.index(word) for word in WORDS]
    return [next((page.label for page in found if page.start <= at < page.end), None) for at in places]


def prose(word):
    return f"<p>We sell {word} widgets.</p>"


@pytest.mark.parametrize(
    "footer", ["{}", "- {} -", "Page {} of 90", "Acme Inc. | 2024 Form 10-K | {}", "{} Annual Report"]
)
def test_a_page_has_the_number_at_its_foot(footer):
    pages = (f"{prose(word)}<p>{footer.format(number)}</p>" for number, word in enumerate(WORDS, 7))
    assert pages_of(*pages) == ["7", "8", "9", "10"]


def test_a_series_keeps_its_letter_and_a_rule_across_a_page_does_not_end_it():
    pages = (f"{prose(word)}<hr>{prose(word[::-1])}<p>F-{n}</p>" for n, word in enumerate(WORDS, 1))
    assert pages_of(*pages) == [None, "F-2", "F-3", "F-4"]


def test_a_header_numbers_the_page_below_it():
    pages = (f"<p>Page {number}</p>{prose(word)}" for number, word in enumerate(WORDS, 2))
    assert pages_of(*pages) == ["2", "3", "4", "5"]


def test_a_number_out_of_sequence_is_no_page():
    pages = (f"{prose(word)}<p>{number}</p>" for number, word in zip([4, 5, 310, 52], WORDS, strict=True))
    assert pages_of(*pages) == ["4", "5", None, None]


def test_a_bare_number_that_may_close_the_page_before_is_no_page():
    page = '{}<p style="page-break-after:always">{}</p>'
    assert (
        pages_of("".join(page.format(prose(word), n) for n, word in enumerate(WORDS, 1)))[1:3] == [None] * 2
    )
