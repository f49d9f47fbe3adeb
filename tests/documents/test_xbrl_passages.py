import random

import pytest

from kit.documents import extract
from kit.documents.extraction import markup_of
from kit.documents.xbrl import read_tagged
from kit.documents.xbrl.passages import PassageFacts


def shown_within(tagged, start, end):
    meeting = (n for n in tagged.numbers if n.start < n.end and n.start < end and start < n.end)
    return [n._replace(context=tagged.contexts[n.context]) for n in meeting]


@pytest.mark.parametrize(
    "pattern", ["AAPL/10-Q/2025*.htm", pytest.param("[!O]*/10-[KQ]/*.htm", marks=pytest.mark.slow)]
)
def test_a_passage_has_the_facts_that_the_whole_file_has_there(shared, pattern):
    chance, compared = random.Random(1), 0
    for path in sorted((shared / "filings").glob(pattern)):
        text = extract(data := path.read_bytes(), path.name)
        source = markup_of(data, text)
        whole, passages = read_tagged(source, text), PassageFacts(source, text)
        for number in chance.sample(whole.numbers, min(150, len(whole.numbers))):
            span = max(0, number.start - chance.choice([0, 200])), number.end + chance.choice([0, 200])
            if passage := passages.within(*span):
                compared += 1
                assert shown_within(passage, *span) == shown_within(whole, *span)
    assert compared > 100
