import sys

import pytest

from tests.kernel import COUNT_SERVERS


def completed(kernel, line):
    reply = kernel.client.complete(line, reply=True, timeout=30)["content"]
    return [line[: reply["cursor_start"]] + match for match in reply["matches"]]


def test_tab_completes_verbs_options_tickers_paths_and_tools(kernel):
    kernel.run("%kit connect demo")
    for typed, expected in [
        ("%kit sea", "%kit search"),
        ("hits = %kit search ac", "hits = %kit search ACME"),
        ("%kit wiki ne", "%kit wiki neighbors"),
        ("%kit wiki graph --depth 2 BR", "%kit wiki graph --depth 2 BRVK"),
        ("%%evidence ACME,Q", "%%evidence ACME,QLTH"),
        ("%%evidence ACME --ye", "%%evidence ACME --year"),
        ("%kit read ACME 10-K/2026", "%kit read ACME 10-K/2026-02-19.htm"),
        ("%kit search ACME wafer --path data/", "%kit search ACME wafer --path data/shipments.csv"),
        ("%%mcp evidence_sn", "%%mcp evidence_snapshot"),
        ("%kit connect d", "%kit connect demo"),
    ]:
        assert completed(kernel, typed) == [expected]
    assert completed(kernel, "%kit read NOPE zzz") == []
    assert completed(kernel, "%kit connect ") == ["%kit connect demo", "%kit connect local"]
    assert "print" in completed(kernel, "prin")


@pytest.mark.parametrize(
    "magic", ["%kit", "%hypa", "%%evidence", "%%memo", "%%wiki", "%%research", "%%compact"]
)
def test_a_magic_has_help_with_an_example(kernel, magic):
    kind = "cell" if magic.startswith("%%") else "line"
    assert magic in kernel.run(f"get_ipython().find_magic({magic.lstrip('%')!r}, {kind!r}).__doc__").text


def test_config_sets_how_many_rows_show(kernel):
    kernel.run("%config KitMagics.display_rows = 3")
    try:
        assert "Showing 3 of 6 rows" in kernel.run("%kit ls ACME --server demo").html
    finally:
        kernel.run("%config KitMagics.display_rows = 20")


def test_reloading_leaks_no_thread_or_server(kernel):
    connect = f"%kit connect \"'{sys.executable}' -m kit serve\"\n%reload_ext kit\n"
    census = f"import threading; {COUNT_SERVERS}, "
    census += "sum(not t.name.startswith(('asyncio', 'kit-worker', 'kit-progress')) "
    census += "for t in threading.enumerate())"
    first = kernel.run(connect + census).text
    assert first.startswith("(0, ")
    assert kernel.run(connect + census).text == first
