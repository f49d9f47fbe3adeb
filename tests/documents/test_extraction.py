import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kit.documents import Anchor, Text, decode_text, extract, extraction, indexing
from kit.errors import InputError, UnreadableError
from tests.documents.samples import found, make_pdf


@pytest.mark.parametrize(
    ("markup", "visible"),
    [
        ("<p>One\n  two</p>\n<p> &nbsp; </p><div>th<b>re</b>e<br>four</div>", "One two\nthree\nfour"),
        ("<table><tr><td><p>a</p><td> <td><div>b</div><tr><th>c</table>d", "a\tb\nc\nd"),
        ("<head><title>T</title><style>p{}</style></head><script>a<b</script><!-- c -->x", "x"),
        ("<ix:header><ix:hidden>no</ix:hidden></ix:header>yes", "yes"),
        ('<div style="DISPLAY: none"><div>no</div>no</p>no</div>yes<p hidden>no<p>too', "yes\ntoo"),
        ('<table><tr><td style="display:none">no<td>a<td style="display:none"/><td>b', "a\tb"),
        ('<table><tr style="display:none"><td><table><tr><td>no</table>no<tr><td>a</table>', "a"),
        ('<div><span style="display:none">no</div>a<img style="display:none">b', "ab"),
        ('<head><title/><script src="a"/></head><p>shown</p>', "shown"),
        ('<p title="a>b">1 < 2 &amp; AT&T &bogus; &#150;&#x1F600;&lt', "1 < 2 & AT&T &bogus; –😀<"),
        ('in<div style="display:inline">li</div>ne', "inline"),
        ("7<sup>1</sup> and <sup>2</sup>60", "7 1 and 2 60"),
        ("<pre>a   b\n  c</pre>d   e", "a   b\n  c\nd e"),
        ("a</>b<![CDATA[no]]>c<!-- never closed <p>no", "abc"),
        ("a\0b <p cut='", "a b"),
        ("<b>a</b>&#32;<i>b</i>&#0;", "a b\ufffd"),
    ],
)
def test_html_gives_what_a_reader_sees(markup, visible):
    assert extract(markup.encode(), "a.HTM").text == visible


@pytest.mark.parametrize(
    ("name", "source", "kind", "visible"),
    [
        ("a.txt", "a  <b>\r\n&amp;\rc", "text", "a  <b>\n&amp;\nc"),
        ("a.md", "<div>x</div>\n# *a*", "markdown", "<div>x</div>\n# *a*"),
        ("a.CSV", 'a;"b,c"\r\n1;2', "csv", 'a;"b,c"\n1;2'),
        ("a.json", r'{"a": "\"\u00e9\ud83d\ude00\\n\n\ud800"}', "json", '{"a": ""é😀\\n\n\ufffd"}'),
        ("a", r'[{"a": "\u0041"}]', "json", '[{"a": "A"}]'),
        (
            "a.xml",
            "<r><title x='>'>1</title><b>R&amp;<i>D</i>!<![CDATA[ <x>]]></b></r>",
            "xml",
            "1\nR&D! <x>",
        ),
        ("a.bin", '<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e "x">]><r><body>1</body></r>', "xml", "1"),
        ("a.xml", '<?xml version="1.0"?><!-- c --><html><style>x</style>a</html>', "html", "a"),
        ("a.txt", "<DOCUMENT>\n<TYPE>10-K\n<TEXT>\n<HTML><P>a&amp;b", "html", "10-K\na&b"),
        ("a.txt", "<PAGE>\n<TABLE>\n<S>  <C>", "text", "<PAGE>\n<TABLE>\n<S>  <C>"),
        ("a.txt", "Pages begin with <html> tags", "text", "Pages begin with <html> tags"),
        ("a.pdf", "<html><p>Not found</p>", "html", "Not found"),
    ],
)
def test_formats(name, source, kind, visible):
    text = extract(source.encode(), name)
    assert (text.kind, text.text) == (kind, visible)


@pytest.mark.parametrize("name", ["a.htm", "a.pdf", "a.json", "a.xml", "a"])
@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_is_an_empty_text(name, data):
    text = Text.from_bytes(extract(data, name).to_bytes())
    assert (text.text, text.span(Anchor("bytes", 0, 0)), found(data, "a", name)) == ("", (0, 0), [])


def test_form_feeds_start_pages_and_html_only_notes_its_breaks():
    text = extract(b"one\ftwo\f\ffour", "a.txt")
    assert [text.page_at(text.text.index(word)) for word in ("one", "two", "four")] == [1, 2, 4]
    assert text.anchor(4, 7) == Anchor("bytes", 4, 7)
    assert extract(b"one", "a.txt").page_at(0) is None
    html = extract(b'a<hr>b<p style="page-break-before:always">c<p style="page-break-after:avoid">d', "a.htm")
    assert ([html.text[at] for at in html.page_breaks], html.page_at(0)) == (["b", "c"], None)


def test_pdf_pages_keep_their_numbers():
    text = extract(make_pdf(["First"], "image", [], ["Last page"]), "report.bin")
    last = text.text.index("Last")
    assert (text.kind, text.encoding, text.unread_pages) == ("pdf", None, (2,))
    assert tuple(text.anchor(last, last + 4)) == ("page", 4, 4)
    assert tuple(text.anchor(0, last + 1)) == ("page", 1, 4)
    assert text.text[slice(*text.span(Anchor("page", 4, 4)))] == "Last page"
    assert Text.from_bytes(text.to_bytes()) == text


@pytest.mark.parametrize("matrix", ["1 0 0 1", "0 1 -1 0"])
def test_a_raised_number_in_a_pdf_is_no_part_of_the_figure(matrix):
    line = f") Tj {matrix} 300 300 Tm (Sales of 1,234) Tj /F 8 Tf 3 Ts (1) Tj /F 12 Tf 0 Ts ( rose 12.5"
    assert extract(make_pdf([line]), "a.pdf").text.split() == ["Sales", "of", "1,234", "1", "rose", "12.5"]


def test_pdfs_can_be_read_from_many_threads():
    with ThreadPoolExecutor(8) as pool:
        texts = pool.map(lambda n: extract(make_pdf([f"Page {n}"]), "a.pdf").text, range(64))
    assert list(texts) == [f"Page {n}" for n in range(64)]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\x89PNG\r\n\x1a\n", "image"),
        (bytes(range(256)) * 9, "binary"),
        (b"<html><img src='scan.png'></html>", "no visible text"),
        (make_pdf("image"), "scanned"),
        (make_pdf(["secret"], trailer=LOCK), "locked"),
        (make_pdf(["cut"])[:40], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_say_why(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        extract(data, "a.txt")


def test_limits(monkeypatch):
    monkeypatch.setattr(extraction, "MAX_DOCUMENT_BYTES", 100)
    monkeypatch.setattr(extraction, "MAX_MARKUP", 10)
    with pytest.raises(UnreadableError, match="too large"):
        extract(b"a" * 101, "a.txt")
    with pytest.raises(UnreadableError, match="tags"):
        extract(b"<b>" * 11, "a.htm")
    monkeypatch.setattr(indexing, "MAX_BLANK_RUN", 50)
    with pytest.raises(UnreadableError, match="padding"):
        extract(b" " * 60, "a.txt")


@pytest.mark.parametrize("name", ["a.htm", "a.xml"])
@pytest.mark.parametrize("unit", ["<div>", "<!--", "<a b='", "<script ", "<![CDATA[", "<p hidden>", "<?"])
def test_endless_markup_is_read_in_one_pass(unit, name):
    assert extract(b"<b>first</b> " + unit.encode() * 30_000, name).text.startswith("first")


@pytest.mark.parametrize("anchor", [("page", 1, 1), ("bytes", 0, 4), ("bytes", 2, 1), ("bytes", -1, 1)])
def test_anchors_outside_the_document_are_refused(anchor):
    with pytest.raises(InputError):
        extract(b"abc", "a.txt").span(Anchor(*anchor))


def test_searching_cached_text_loads_no_heavy_library(tmp_path):
    (tmp_path / "cached").write_bytes(extract(b"<p>one two", "a.htm").to_bytes())
    script = (
        "import sys; from kit.documents import *; text = Text.from_bytes(open('cached', 'rb').read());"
        "print(*text.find(Phrase('two')), {'numpy', 'turbohtml', 'pypdfium2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "(4, 7) set()"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "memo", ["“Nestlé” – €5\r\n", "£5", "it’s", "Zürich", "a\xa0b", "§ 5 of the Act", "São Paulo"]
)
def test_decode_text(memo, encoding):
    assert decode_text(memo.encode(encoding)) == memo
