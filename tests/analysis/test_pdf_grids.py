"""A PDF that is read in parts has the tables that it has when read whole."""

import pytest

from kit.analysis import pdf_grids
from kit.documents import extract
from kit.documents.table_reading import read_tables
from tests.analysis.figures.test_layout_tables import ASSETS, CLAIMS
from tests.documents.typeset import typeset

pytestmark = pytest.mark.anyio

PROSE = "".join(f"The mill at {'Tol' * n}vane spins and weaves.\n" for n in range(1, 16)) * 2
# Its words look like prose, but its table goes on overleaf.
PROSE_AND_ROWS = f"""{PROSE}
Looms (in thousands)
                          2025        2024       Trend
Narrow                     120         100       up
Broad                      310         290       up
"""
MORE_ROWS = """
Jacquard                   220         210       up
Other                      350         300       up
"""


@pytest.fixture
def parts(monkeypatch):
    """The first and last page of each part that goes to a worker."""
    sent, send = [], pdf_grids.in_worker
    monkeypatch.setattr(pdf_grids, "worker_count", lambda: 2)
    monkeypatch.setattr(pdf_grids, "in_worker", lambda *c: sent.append((c[-1][0], c[-1][-1])) or send(*c))
    return sent


async def tables_of(client, path):
    await client.evidence.add("LOOM", path)
    return repr([table._tidy for table in await (await client.evidence.snapshot("LOOM")).tables()])


def read_whole(path):
    data = path.read_bytes()
    return read_tables(data, extract(data, path.name))[0]


async def test_it_is_cut_at_prose_and_not_through_a_table(client, tmp_path, parts, monkeypatch):
    monkeypatch.setattr(pdf_grids, "PAGES_A_PART", 2)
    path = tmp_path / "a.pdf"
    path.write_bytes(typeset(ASSETS, CLAIMS, PROSE, "Blank", PROSE_AND_ROWS, MORE_ROWS, "Blank", "The end"))
    whole = read_whole(path)
    assert [len(table.lines) for table in whole] == [10, 4]
    assert await tables_of(client, path) == repr(whole)
    assert sorted(parts) == [(1, 3), (3, 5), (3, 8), (5, 8)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["JPMORGAN_2023Q2_10Q", "BESTBUY_2017_10K"])
async def test_a_real_report_has_the_same_tables(client, shared, parts, name):
    path = shared / "financebench" / "pdfs" / f"{name}.pdf"
    assert await tables_of(client, path) == repr(read_whole(path))
    assert len(parts) > 4
