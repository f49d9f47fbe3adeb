import sys
from pathlib import Path

from tests.kernel import COUNT_SERVERS


def test_the_demo_says_that_changes_vanish_and_local_does_not(kernel):
    Path("note.txt").write_text("Sales rose.")
    changes = ["%kit add NEW note.txt", "%%wiki NEW\nA page.", "%%research\nWho makes wafers?"]
    for server in ("demo", "local"):
        for cell in (f"%kit connect {server}", *changes):
            assert ("vanish" in kernel.run(cell).text) == (server == "demo")


def test_connecting_again_leaves_earlier_clients_and_snapshots_working(kernel):
    Path("note.txt").write_text("Sales rose.")
    for server in ("demo", "local"):
        kernel.run(f"%kit connect {server}\n%kit add NEW note.txt")
        kernel.run("client = kit.current()\nsnapshot = await client.evidence.snapshot('NEW')")
        kernel.run(f"%kit connect {server}")
        assert kernel.run("len(await snapshot.search('Sales', server_side=True))").text == "1"
        assert kernel.run("len(await client.evidence.snapshot('NEW'))").text == "1"
        assert kernel.run("'NEW' in kit.current().store.catalog().tickers()").text == str(server == "local")


def test_connecting_again_starts_no_second_server(kernel):
    server = f'"{sys.executable} -m kit serve"'
    for servers, words in enumerate((server, f"local --tasks {server}"), 1):
        for _ in range(2):
            kernel.run(f"%kit connect {words}\nawait kit.current().tasks.list()")
        assert kernel.run(COUNT_SERVERS).text == str(servers)
