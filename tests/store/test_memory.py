import tracemalloc

from kit.store.file import File
from kit.store.store import Store


def test_many_short_texts_stay_within_the_memory_limit(home, monkeypatch):
    monkeypatch.setenv("KIT_MEMORY_MB", "1")
    store = Store(home)
    sha256, size = store.blobs.put([b"A short note."])
    store.texts.get(File(path="first.txt", size=size, sha256=sha256))
    tracemalloc.start()
    try:
        for number in range(1000):
            store.texts.get(File(path=f"{number}.txt", size=size, sha256=sha256))
        # Python may enlarge its table of interned names at any time, on pathlib's account.
        traces = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(False, "*pathlib*")]).traces
        held = sum(trace.size for trace in traces)
    finally:
        tracemalloc.stop()
    assert 500_000 < held < 1_100_000
