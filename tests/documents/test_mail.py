import binascii
import io
import random
from decimal import Decimal
from email.message import EmailMessage
from email.policy import SMTP

import openpyxl
import pytest

from kit.documents import Phrase, Text, decode_text, extract
from kit.documents.office import read_office
from kit.documents.table_reading import read_tables
from kit.errors import UnreadableError
from tests.documents.samples import found

SENTENCE = "In the quarter that ended in March, Société’s total revenue was $4,120,000 < plan."
TABLE = "<table><tr><td><td>2024<td>2023<tr><td>Sales<td>1,200<td>900<tr><td>Costs<td>7<td>5</table>"


def message(body=SENTENCE, **options):
    mail = EmailMessage(SMTP)
    mail["Received"], mail["From"], mail["Subject"] = "by relay", "ir@example.com", "Résultats " * 9 + "T1"
    mail.set_content(body, **options)
    return mail


@pytest.mark.parametrize("cte", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "cp1252"])
@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_each_word_of_a_message_leads_to_its_bytes(cte, charset, subtype):
    rng = random.Random(f"{cte}{charset}{subtype}")
    for _ in range(10):
        words = rng.choices(["net", "€12", "a=b", "société", "R&D", "$4,120,000", "it’s"], k=60)
        data = message(" ".join(words), cte=cte, charset=charset, subtype=subtype).as_bytes()
        text = extract(data, "a.eml")
        assert text.text.split() == ["From:", "ir@example.com", "Subject:", *["Résultats"] * 9, "T1", *words]
        body = data.index(b"\r\n\r\n") + 4
        for start, end in text.find(Phrase(word := rng.choice(words))):
            _, first, last = anchor = text.anchor(start, end)
            assert text.span(anchor) == (start, end)
            if cte == "base64":
                before, through = (len(b"".join(data[body:at].split())) for at in (first, last))
                held = binascii.a2b_base64(data[body:])[(before * 3 + 3) // 4 : through * 3 // 4]
            else:
                held = data[first:last] if cte == "8bit" else binascii.a2b_qp(data[first:last])
            assert held.decode(charset) == word


def test_one_alternative_is_read_with_its_tables_and_attachments_are_listed():
    mail = message()
    mail.add_alternative(f"<p>{SENTENCE}</p>{TABLE}", subtype="html", cte="base64")
    mail.add_attachment(b"%PDF-1.4", "application", "pdf", filename="Présentation.pdf")
    data = mail.as_bytes()
    text = extract(data, "no-suffix")
    assert (text.text.count("$4,120,000"), text.unread_parts) == (1, "Présentation.pdf")
    assert "Présentation.pdf" in Text.from_bytes(text.to_bytes()).unread_reason
    (table,), _ = read_tables(data, text)
    assert [cell.value for cell in table.lines[0].cells[1:]] == [1200, 900]


def test_a_saved_page_is_read_with_its_style_sheet():
    page = message('<link rel=stylesheet href="cid:a"><p>Shown<p class=x>Not', subtype="html")
    page.add_related(".x{display:none}", subtype="css", headers=["Content-Location: cid:a"])
    page.add_related(b"GIF89a", "image", "gif", disposition="inline")
    text = extract(page.as_bytes(), "a.mhtml")
    assert (text.text, text.unread_reason) == ("Shown", "")


def test_damaged_mail_is_read_in_order_or_refused():
    rng = random.Random(5)
    mail = message(cte="quoted-printable")
    mail.add_attachment(message(TABLE, subtype="html", cte="base64"))
    mail.set_boundary("part")
    for _ in range(300):
        data = bytearray(mail.as_bytes())
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 9, 999])] = rng.choice([b"", b"\n", b"=", b"\xff", b"\0"])
        try:
            text = extract(bytes(data), "a.eml")
        except UnreadableError:
            continue
        anchors = [text.anchor(at, at + 1) for at in range(0, len(text.text), 5)]
        assert [a.start for a in anchors] == sorted(a.start for a in anchors), data
        assert all(a.start < a.end <= len(data) for a in anchors), data


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.doc", rb"{\rtf1\ansi revenue}", "RTF"),
        ("a.msg", b"\xd0\xcf\x11\xe0", "Outlook"),
        ("Inbox", b"From a@b Mon Jan  1 10:00:00 2024\nMIME-Version: 1.0\n\nx", "mailbox"),
        ("a.webarchive", b"bplist00 <html>words", "web archive"),
        ("a.b64", (b"aB3d" * 19 + b"\n") * 4, "base64"),
        ("Results_files/app.js.download", b"go()", "script"),
        ("Results_files/css2", b"body { color: red; }", "style sheet"),
    ],
)
def test_encoded_files_and_scripts_are_refused(name, data, reason):
    with pytest.raises(UnreadableError, match=reason):
        extract(data, name)


@pytest.mark.parametrize("body", ["<html><p>We weave sailcloth.</p></html>", "We weave sailcloth."])
def test_a_submissions_encoded_files_are_not_text(body):
    encoded = "".join(binascii.b2a_uu(random.Random(n).randbytes(45)).decode() for n in range(40))
    enclosed = "<DOCUMENT>\n<TYPE>X\n<FILENAME>{0}\n<TEXT>\nbegin 644 {0}\n{1}`\nend\n</TEXT>\n</DOCUMENT>\n"
    files = "".join(enclosed.format(name, encoded) for name in ("logo.jpg", "deck.pdf"))
    data = f"<DOCUMENT>\n{body}\n</DOCUMENT>\n{files}Signed".encode()
    text = extract(data, "a.txt")
    assert (len(text.text) < 60, text.unread_parts) == (True, "deck.pdf")
    assert found(data, "sailcloth", "a.txt")
    assert data[slice(*text.anchor(*next(text.find(Phrase("Signed"))))[1:])] == b"Signed"


@pytest.mark.parametrize(
    ("declared", "saved", "words"),
    [
        ("windows-1250", "cp1250", "Zysk wzrósł, Łódź"),
        ("iso-8859-2", "iso8859-2", "Zysk wzrósł, świąt"),
        ("ISO-8859-15", "iso8859-15", "Cost 5 €"),
        ("windows-1250", "utf-8", "Łódź"),
        ("utf-8", "cp1252", "“Nestlé” €5"),
        ("windows-1252", "utf-16", "“Nestlé” €5"),
    ],
)
def test_a_declared_charset_counts_unless_the_bytes_deny_it(declared, saved, words):
    assert extract(f'<meta charset="{declared}"><p>{words}'.encode(saved), "a.htm").text == words


def test_utf8_cut_inside_its_last_character():
    data = "Société — 5 €".encode()[:-1]
    assert decode_text(data).rstrip("\ufffd") == extract(data, "a").text.rstrip("\ufffd") == "Société — 5 "


@pytest.mark.parametrize(
    ("cells", "values", "noted"),
    [
        (["1200,5", "1.300", "2 400,25"], ["1200.5", "1300", "2400.25"], False),
        (["1,200", "1.5", "2 400"], ["1200", "1.5", "2400"], False),
        (["1200,5", "1.5", "1,200"], ["1200.5", "1.5", None], True),
        (["1,2"], [None], True),
    ],
)
def test_numbers_in_a_sheets_text_cells(cells, values, noted):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for cell in cells:
        book.active.append(["Sales", cell])
    book.save(saved)
    (grid,) = read_office(saved.getvalue())[1]
    assert [row[1].value for row in grid.rows] == [value and Decimal(value) for value in values]
    assert bool(grid.notes) == noted


def test_a_submissions_large_picture_is_listed():
    encoded = binascii.b2a_uu(bytes(range(45))).decode() * 1000
    data = f"We weave.\nbegin 644 slide1.jpg\n{encoded}`\nend\n".encode()
    assert extract(data, "a.txt").unread_parts == "slide1.jpg"
