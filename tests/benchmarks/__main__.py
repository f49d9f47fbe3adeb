"""Run every benchmark, or those named: `python -m tests.benchmarks [NAME...]`."""

import subprocess
import sys
from pathlib import Path


def main():
    modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    runnable = [path.stem for path in modules if '__name__ == "__main__"' in path.read_text(encoding="utf-8")]
    if unknown := set(sys.argv[1:]) - set(runnable):
        sys.exit(f"There is no benchmark {', '.join(sorted(unknown))}. There are: {', '.join(runnable)}.")
    failed = []
    for name in sys.argv[1:] or runnable:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode:
            failed.append(name)
    sys.exit(f"\nThese did not finish: {', '.join(failed)}." if failed else 0)


if __name__ == "__main__":
    main()
