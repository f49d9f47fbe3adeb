import re

import pytest

REPORT = """<html><body><p>Loomcraft Inc. makes looms.</p>
<p>Orders rose 12% to $4.25 billion, from $3.8 billion, and 310 dealers placed them.</p>
<p>We may borrow up to $900 million. Scrap was &lt;1% of output. The plant cost €75 million.</p>
<p>Statements of Operations</p><p>(In millions, except per share data)</p>
<table>
<tr><td></td><td>2025</td><td>2024</td></tr>
<tr><td>Revenue</td><td>$130,497</td><td>$60,922</td></tr>
<tr><td>Gross profit</td><td>97,858</td><td>44,301</td></tr>
<tr><td>Rent</td><td>1,250</td><td>1,150</td></tr>
<tr><td>Net income (loss)</td><td>72,880</td><td>(11,817)</td></tr>
<tr><td>Diluted earnings per share</td><td>$2.94</td><td>$1.19</td></tr>
<tr><td>Tax rate</td><td>13.3%</td><td>12.0%</td></tr>
</table></body></html>"""


@pytest.fixture
async def linked(publish):
    """Turns each {words} of a memo into the locator of those words in REPORT, and {*} into the whole."""
    document = await (await publish(REPORT)).document("report.htm")

    def locator(found):
        start = 0 if found[1] == "*" else document.text.index(found[1].replace("|", "\t"))
        return document.locate(start, len(document.text) if found[1] == "*" else start + len(found[1]))

    return lambda memo: re.sub(r"\{([^{}]+)\}", locator, memo)


@pytest.fixture
def verify(client, linked):
    return lambda memo, **options: client.verify(linked(memo), **options)


@pytest.fixture
def outcomes(verify):
    """The status of each memo's first citation, or else that a number beside it is unsupported."""

    async def each(memos):
        verdicts = {memo: await verify(memo) for memo in memos}
        return {memo: "unsupported" if v.unsupported else v[0].status for memo, v in verdicts.items()}

    return each
