import json

import pytest

from kit.sources.as_filed import without_injection
from kit.store.intake import store_file
from tests.connections.web import Answer
from tests.sources.conftest import COLUMNS, files_of

pytestmark = pytest.mark.anyio

FILED = b"<html><head><title>10-K</title></head><body><p>Revenue rose by a tenth.</p>\n</body></html>\n"
VIEWER = b"<html><title>EDGAR Inline XBRL Viewer</title><script src='/ix.js'></script><p>Menu</html>"
DENIED = Answer(b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', 403)


def injected(page, mark=b"1"):
    head = b'<script >bazadebezolkohpepadr="%s"</script><script src="/akam/13/%s" defer></script>' % (
        mark,
        mark,
    )
    tail = b'<script  src="/Qp/%s"></script><noscript><img src="/akam/13/pixel_%s" /></noscript>' % (
        mark,
        mark,
    )
    return page.replace(b"</head>", head + b"</head>").replace(b"</body>", tail + b"</body>")


async def read(client, path):
    return await (await client.evidence.snapshot("BRK.B")).read(path)


def hold(client, path, data, url):
    file = store_file(client.store, path, iter([data]), source_url=url)
    client.store.catalog().publish("BRK.B", lambda files: [*files.values(), file])


async def test_injected_scripts_are_left_out(client, edgar):
    route = edgar.file("10-K", "2025-02-01")
    edgar.routes[route] = [injected(FILED), injected(FILED, b"2")]
    first = await client.gather("BRK.B")
    assert await read(client, "10-K/2025-02-01.htm") == FILED
    assert (await client.gather("BRK.B", source="edgar", force=True)).version == first.version


def test_only_what_was_injected_is_removed(shared):
    own = b"<HTML><HEAD><script src='Show.js'></script></HEAD><BODY><script>a</script><P>b\n</BODY></HTML>"
    assert without_injection(own) == own
    assert without_injection(own.replace(b"</BODY>", b"<script>n=1</script>\n</BODY>")) == own
    filings = list((shared / "filings").rglob("*.htm"))[:3]
    assert filings
    for filed in (file.read_bytes() for file in filings):
        assert without_injection(injected(filed)) == filed


async def test_a_held_copy_with_scripts_is_mended_once_and_its_citations_verify(client, edgar):
    route = edgar.file("10-K", "2025-02-01")
    edgar.routes[route] = injected(FILED, b"2")
    hold(client, "10-K/2025-02-01.htm", injected(FILED), edgar.url + route)
    citation = await (await client.evidence.snapshot("BRK.B")).cite("Revenue rose by a tenth.")
    hold(client, "www.sec.gov/main.htm", FILED, edgar.url + route)
    assert [(await client.gather("BRK.B"))[0].replaced for _ in range(2)] == [1, 0]
    assert await read(client, "10-K/2025-02-01.htm") == FILED and len(edgar.asked(route)) == 1
    assert (await client.verify(citation.markdown)).ok


@pytest.mark.parametrize("viewer", ["/ix?doc=", "/ixviewer/ix.html?a=1&doc=", "/ixviewer-plus/ix.xhtml?doc="])
async def test_a_viewer_link_gives_the_document(client, edgar, manifest, viewer):
    route = edgar.file("10-K", "2025-02-01")
    edgar.routes.update({route: injected(FILED), "*": VIEWER})
    manifest(f"[sources.urls]\nurls.BRK.B = '{edgar.url}{viewer}{route.replace('/d', '%2Fd')}#fact-1'")
    assert (await client.gather("BRK.B")).ok
    (file,) = (await files_of(client)).values()
    assert file.source_url == edgar.url + route and await read(client, file.path) == FILED


@pytest.mark.parametrize("path", ["10-K/2025-02-01.htm", "www.sec.gov/ix-1a2b.htm"])
async def test_a_held_viewer_gives_way_to_the_filing(client, edgar, path):
    route = edgar.file("10-K", "2025-02-01")
    edgar.routes[route] = FILED
    hold(client, path, VIEWER, f"{edgar.url}/ix?doc={route}")
    assert (await client.gather("BRK.B")).ok
    assert list(await files_of(client)) == ["10-K/2025-02-01.htm"]
    assert await read(client, "10-K/2025-02-01.htm") == FILED


@pytest.mark.parametrize(("name", "answer"), [("0001.txt", Answer(status=404)), ("0001.htm", DENIED)])
async def test_an_old_filing_without_its_main_document_comes_whole(client, edgar, name, answer):
    route = edgar.file("10-K", "2000-09-28", document=name, exhibits=[("EX-13", "0002.txt")])
    whole = "/Archives/edgar/data/7/0000000007-00-000001.txt"
    edgar.routes.update({route: answer, route.replace(name, "0002.txt"): answer, whole: b"The whole filing"})
    assert (await client.gather("BRK.B")).ok
    edgar.requests.clear()
    assert (await client.gather("BRK.B")).ok and not edgar.asked("/Archives")
    (file,) = (await files_of(client)).values()
    assert (file.path, file.form, file.source_url) == ("10-K/2000-09-28.txt", "10-K", edgar.url + whole)


async def test_access_denied_is_one_missing_file(client, edgar):
    routes = [edgar.file("8-K", f"2025-01-{day}") for day in range(10, 30)]
    edgar.routes[routes[-1]] = DENIED
    run = await client.gather("BRK.B")
    assert (run[0].added, run[0].failed) == (19, 1) and "undeclared" not in str(run)


@pytest.mark.parametrize("notice", ["8-K12B", "8-K12G3"])
async def test_a_predecessors_years_are_named_and_then_gathered(client, edgar, manifest, notice):
    edgar.file(notice, "2024-10-02")
    edgar.file("10-K", "2025-02-01")
    for result in (await client.gather("BRK.B"), await client.coverage("BRK.B")):
        assert "2022, 2023, 2024" in result[0].reason and "ciks.BRK.B = [7, " in result[0].reason
    assert not result.complete

    rows = [("0000000008-23-000001", "10-K", "2023-02-01", "old.htm", "", ""), edgar.filings[1]]
    recent = dict(zip(COLUMNS, zip(*rows, strict=True), strict=True))
    edgar.routes["/submissions/CIK0000000008.json"] = json.dumps({"filings": {"recent": recent}}).encode()
    edgar.routes["/Archives/edgar/data/8/000000000823000001/old.htm"] = FILED
    manifest("[sources.edgar]\nciks.BRK.B = [8, 7]")
    assert (await client.gather("BRK.B")).ok and (await client.coverage("BRK.B")).complete
    assert list(await files_of(client)) == ["10-K/2023-02-01.htm", "10-K/2025-02-01.htm"]


@pytest.mark.parametrize("earlier", [["10-K", "8-K12B"], ["8-K12B"]])
async def test_a_succession_that_costs_no_years_is_no_gap(client, edgar, earlier):
    for form in earlier:
        edgar.file(form, "2023-03-01" if form == "10-K" else f"{2018 + 3 * len(earlier)}-06-01")
    edgar.file("10-K", "2025-02-01")
    assert (await client.gather("BRK.B"))[0].reason is None


async def test_instances_and_exhibits_have_their_filings_form_and_dates(client, edgar):
    data = [("EX-101.INS", "a-2015.xml"), ("EX-101.LAB", "a_lab.xml"), ("XML", "a_htm.xml")]
    edgar.file("10-K", "2015-07-31", exhibits=[("EX-13", "report.htm"), *data])
    edgar.file("10-Q", "2015-10-22", exhibits=data)
    edgar.file("8-K", "2015-10-21", items="2.02", exhibits=[("EX-99.1", "release.htm")])
    for route in [route for route in edgar.routes if route.endswith(".xml")]:
        edgar.routes[route] = b'<?xml version="1.0"?><xbrl><context id="a">7</context></xbrl>'
    assert (await client.gather("BRK.B")).ok
    files = {
        path: (file.form, file.filed, file.period_end) for path, file in (await files_of(client)).items()
    }
    for path in ("10-K/2015-07-31.xml", "10-K/2015-07-31-ex13.htm"):
        assert files[path] == ("10-K", "2015-07-31", "2015-07-01")
    assert files["8-K/2015-10-21-ex99.1.htm"] == ("8-K", "2015-10-21", None)
    assert "10-Q/2015-10-22.xml" in files and len(files) == 7
    assert (await client.gather("BRK.B"))[0].added == 0
