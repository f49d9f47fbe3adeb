"""After a filing is added, only that filing is worked on."""

import pytest

from kit.analysis import table_cache
from kit.analysis.financials import reports
from kit.analysis.retrieval import index
from kit.analysis.screening import word_index
from kit.store import texts
from tests.analysis.financials.printing import INCOME, income_statement
from tests.analysis.financials.test_instances import LINKBASES, instance
from tests.files import write_files

pytestmark = pytest.mark.anyio

STEPS = [
    (texts, "extracted"),
    (index, "cut"),
    (word_index, "build"),
    (table_cache, "read_tables"),
    (reports, "ReportReader"),
]


def release(quarter):
    """It has no dates, so it takes them from the other filings."""
    cover = f"<p>Tolvane Reports {quarter}-Quarter 2025 Results</p>"
    return income_statement(f"|{quarter} Quarter 2025|{quarter} Quarter 2024", *INCOME, cover=cover)


async def test_retrieve_screen_and_compare_work_only_on_the_new_filing(client, tmp_path, monkeypatch):
    async def add_and_ask(ticker, files):
        write_files(folder := tmp_path / str(len(list(tmp_path.iterdir()))), files)
        await client.evidence.add(ticker, folder)
        assert await client.evidence.retrieve(["AAA"], "net income")
        assert await client.evidence.screen("income")
        return await client.evidence.compare(["AAA"], ["revenue"], period="Q2 2025")

    earlier = {"annual.htm": income_statement(), "q2.htm": release("Second"), "t-2024.xml": instance()}
    before = await add_and_ask("AAA", earlier | LINKBASES)
    done = []
    for module, name in STEPS:
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, n=name, s=step: done.append(n) or s(*given))

    after = await add_and_ask("AAA", {"q3.htm": release("Third")})

    assert sorted(done) == sorted(name for _, name in STEPS)
    assert after.to_dataframe()["revenue"].tolist() == before.to_dataframe()["revenue"].tolist()
