from datetime import datetime

import pytest

from kit.errors import UnreadableError
from tests.analysis.figures.samples import records

pytestmark = pytest.mark.anyio

CLEAN = "site,day,code,sales\nCafé,2024-03-31,007,1234.5\nB,2024-04-01,120,-2\n"
EXPECTED = [
    ["site", "day", "code", "sales"],
    ["Café", datetime(2024, 3, 31), "007", 1234.5],
    ["B", datetime(2024, 4, 1), "120", -2],
]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "sep=|\n" + CLEAN.replace(",", "|"),
        "Sales report,,,\nExported,5\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        "site;day;code;sales\nCafé;31.03.2024;007;1.234,5\nB;01.04.2024;120;-2\n".encode("cp1252"),
        'site,day,code,sales\nCafé,3/31/2024,007,"$1,234.50"\nB,4/1/2024,120,(2)',
    ],
)
async def test_every_way_of_saving_gives_the_same_table(document_of, verifies, content):
    (table,) = (await document_of(content, "a.csv")).tables
    assert records(table) == EXPECTED
    await verifies(table)


async def test_numbers_that_look_like_years_stay_data_and_a_dash_is_missing(document_of):
    (table,) = (await document_of("item,2023,2024\nA,2000,1950\nB,-,3\n", "a.csv")).tables
    assert records(table) == [["item", "2023", "2024"], ["A", 2000, 1950], ["B", None, 3]]


async def test_an_unclear_decimal_mark_is_asked_about(document_of):
    document = await document_of("a;b\nx;1.234\n", "a.csv")
    with pytest.raises(UnreadableError, match=r"1\.234 on line 2 has two readings"):
        document.read_tables()
    assert [document.read_tables(decimal=mark)[0][0]["b"] * 1000 for mark in ".,"] == [1234, 1_234_000]


async def test_unclear_dates_stay_text(document_of):
    (table,) = (await document_of("day,n\n01/02/2024,1\n", "a.csv")).tables
    assert table[0]["day"] == "01/02/2024" and "day or the month first" in repr(table)


async def test_an_open_quotation_mark_is_reported(document_of):
    with pytest.raises(UnreadableError, match=r"line 2 .* never closed"):
        (await document_of('a,b\n"x,1\ny,2\n', "a.csv")).read_tables()


async def test_one_long_row_does_not_make_a_title_of_those_above(document_of):
    (table,) = (await document_of("name,role\nA,buyer\nB,seller\nC,buyer,left\n", "a.csv")).tables
    assert [row.label for row in table] == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("name,tags\n" + "A,x;y\n" * 9, ["name", "tags"]),
        ("Sales, by site\nMay, 2024\nsite;sales\n" + "A;1,5\n" * 9, ["site", "sales"]),
        ("site;sales, EUR\nA;1,5\nB;2,5\n", ["site", "sales, EUR"]),
        ('site,"sales; net"\nA,1\nB,2\n', ["site", "sales; net"]),
        ("sales\n1\n2\n", ["sales"]),
    ],
)
async def test_other_separators_inside_fields_do_not_mislead(document_of, content, columns):
    assert list((await document_of(content, "a.csv")).tables[0].columns) == columns
