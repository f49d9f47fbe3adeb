"""Text, sections, tables and facts of the shared 10-Ks, against edgartools in the same process.

Needs the bench extra. Both start from the file's bytes in memory, with no cache, and the process
refuses every socket.
"""

import gc
import sys
import warnings

from kit.documents import extract
from kit.documents.encoding import decode_source
from kit.documents.sections import find_sections
from kit.documents.table_reading import read_tables
from kit.documents.xbrl import read_tagged
from tests.benchmarks.timing import cpu_seconds, require_filings

RUNS = 2


def with_kit(data):
    text = extract(data, "filing.htm")
    tagged = read_tagged(decode_source(data).characters, text)
    return len(text.text), len(find_sections(text)), len(read_tables(data, text)[0]), len(tagged.numbers)


def with_edgartools(data):
    from edgar.documents import ParserConfig, parse_html

    document = parse_html(data.decode(), ParserConfig(form="10-K"))
    return len(document.text()), len(document.sections), len(document.tables), len(document.xbrl_facts)


def best_seconds(read, data):
    times = []
    for _ in range(RUNS):
        gc.collect()
        started = cpu_seconds()
        counts = read(data)
        times.append(cpu_seconds() - started)
    return min(times), counts


def require_edgartools():
    """Load it with every socket refused. Returns the list of the network calls that it attempts."""
    attempts = []

    def refuse_network(event, arguments):
        if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
            attempts.append(event)
            raise RuntimeError("This benchmark makes no network call.")

    sys.addaudithook(refuse_network)
    warnings.simplefilter("ignore")
    try:
        import edgar.documents  # noqa: F401
    except ImportError:
        sys.exit("Skipped: edgartools is not installed.")
    return attempts


def main():
    attempts = require_edgartools()
    print("CPU seconds, best of two. Counts are characters, sections, tables and facts.")
    size = ours = theirs = 0
    for path in sorted(require_filings().glob("*/10-K/2*.htm")):
        data = path.read_bytes()
        (kit, kit_counts), (peer, peer_counts) = (best_seconds(f, data) for f in (with_kit, with_edgartools))
        size, ours, theirs = size + len(data), ours + kit, theirs + peer
        name = f"{path.parts[-3]} {path.stem[:4]}"
        print(f"{name:10} kit {kit:.3f} {kit_counts}  edgartools {peer:.2f} {peer_counts}  {peer / kit:.1f}x")
    print(f"{size / 1e6:.1f} MB: kit {ours:.2f} s, edgartools {theirs:.2f} s, {theirs / ours:.1f}x")
    print(f"Network calls attempted: {len(attempts)}")


if __name__ == "__main__":
    main()
