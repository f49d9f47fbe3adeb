"""Outputs for the compaction benchmark: real commands, run on a scratch project, and real filings.

Each case names its failures by a rule of its own, written from the program's format and not from the
kit's. A failure is a tuple of strings, and counts as kept when all of them are in the compacted output.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

STDLIB = Path(sysconfig.get_path("stdlib"))

SERVICE = """
import json, logging, random, sys
random.seed(1)
layout = {"text": "%(asctime)s %(levelname)s %(name)s %(message)s",
          "json": '{"time": "%(asctime)s", "level": "%(levelname)s", "message": "%(message)s"}'}
logging.basicConfig(stream=sys.stdout, level="DEBUG", format=layout[sys.argv[1]])
log = logging.getLogger("prices")
def parse(row): return float(json.loads(row)["close"])
for n in range(int(sys.argv[2])):
    ticker = random.choice("NVDA AAPL AMZN META TSLA IBM JNJ KO CRM BA".split())
    log.info("fetched %s in %d ms, request %032x", ticker, random.randrange(900), random.getrandbits(128))
    if n % 7 == 0: log.debug("cache holds %d rows", n * 13)
    if n % 90 == 5: log.warning("slow reply from host-%d", n % 4)
    if n % 130 == 77: log.error("quote %d for %s was refused with code %d", n, ticker, 400 + n % 100)
    if n in (101, 303, 404) and sys.argv[1] == "text":
        try: parse({101: "{", 303: "{}", 404: '{"close": "n/a"}'}[n])
        except Exception: log.exception("could not parse row %d", n)
"""
TESTS = """
import json, pytest
@pytest.mark.parametrize("n", range(150))
def test_rounding(n):
    assert round(n / 7, 2) * 7 == pytest.approx(n, abs=0.04)
@pytest.mark.parametrize("revenue", [60922, 130497, 26974])
def test_segments_add_up(revenue):
    segments = {"compute": revenue * 0.8, "graphics": revenue * 0.19}
    assert sum(segments.values()) == revenue
def test_reads_reply():
    print("asking the server")
    assert json.loads('{"files": [}')
def test_columns():
    assert ["period", "revenue", "margin"] == ["period", "revenue", "gross"]
@pytest.fixture
def store(): raise OSError("the store is locked")
def test_store(store): pass
"""
CHAINED = """
import pandas
frame = pandas.DataFrame({"revenue": [1, 2]})
try: frame.groupby("revenue").apply(lambda rows: rows["margin"])
except KeyError as error: raise RuntimeError("the model needs a margin column") from error
"""
FRAME = """
import json, sys, pandas
facts = json.load(open(sys.argv[1]))["facts"]["us-gaap"]
rows = [{"concept": name, **row} for name, fact in facts.items() for row in fact["units"].get("USD", [])]
frame = pandas.DataFrame(rows)[["concept", "end", "val", "fy", "form"]][:400]
print(frame.to_csv(index=False) if sys.argv[2] == "csv" else frame[:250].to_string())
"""

CHANGES = r"^(?!\+\+\+|---)([+-].*\S)"
EXCEPTIONS = r"^([\w.]+Error: .*)"
PLACED = r"^(\S+:\d+(?::\d+)?): (?:error: |warning: )?(?!note:)(.*)"
PYTEST = r"^E +(\S.*)|^(?:FAILED|ERROR) (\S+)"


@dataclass
class Case:
    name: str
    kind: str
    command: str
    failure_pattern: str | None = None

    def failures(self, output):
        # Each tool runs the command afresh, so a failure is compared up to its first memory address.
        found = re.finditer(self.failure_pattern or "(?!)", re.sub(" at 0x.*", "", output), re.MULTILINE)
        return {tuple(filter(None, match.groups())) for match in found}


def run(command, folder, **environment):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env={**os.environ, "PATH": path, "KIT_HOME": str(folder.parent / "home"), **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ).stdout


def build_project(folder, shared):
    """A repository of standard-library modules with a history and changes, and things to run in it."""
    random.seed(7)
    shutil.copytree(STDLIB / "email", folder / "mail", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("shlex", "sched", "netrc"):
        shutil.copy(STDLIB / f"{name}.py", folder / f"old_{name}.py")
    for name, source in {"service": SERVICE, "test_model": TESTS, "chained": CHAINED, "frame": FRAME}.items():
        (folder / f"{name}.py").write_text(source, "utf-8")
    (folder / ".gitignore").write_text("data\nnode_modules\n__pycache__\n.*_cache\nweb\n", "utf-8")
    run("git init -q -b main && git config user.name Analyst && git config user.email a@example.com", folder)
    modules = sorted((folder / "mail").rglob("*.py"))
    for n in range(40):
        with (module := random.choice(modules)).open("a", encoding="utf-8") as file:
            file.write(f"REVISION_{n} = {n}\n")
        run(
            f"git add . && git commit -qm 'Revise {module.stem}' -m 'Step {n} of the tidying of mail.'",
            folder,
        )
    for module in modules[::2]:
        module.write_text(module.read_text("utf-8").replace("charset", "character_set", 3), "utf-8")
    for n in range(25):
        (folder / f"mail/note_{n}.md").write_text("to do\n", "utf-8")

    data = folder / "data"
    data.mkdir()
    shutil.copy(shared / "edgar/data.sec.gov/api/xbrl/companyfacts/CIK0001045810.json", data / "facts.json")
    facts = json.loads((data / "facts.json").read_bytes())["facts"]["us-gaap"]
    (data / "assets.json").write_text(
        json.dumps({name: facts[name] for name in ("Assets", "Goodwill")}), "utf-8"
    )
    shutil.copy(next((shared / "edgar").rglob("nvda-20260302.htm")), data / "8-K.htm")
    filing = next((shared / "filings/AAPL/10-Q").iterdir())
    from kit.documents import extract

    (data / "10-Q.txt").write_text(extract(filing.read_bytes(), filing.name).text, "utf-8")
    run(["kit", "add", "AAPL", str(filing)], folder)

    for n in range(40):
        (package := folder / f"web/packages/part-{n}").mkdir(parents=True)
        manifest = {"name": f"part-{n}", "version": "1.0.0", "engines": {"node": "<4" if n % 8 == 0 else "*"}}
        (package / "package.json").write_text(json.dumps(manifest), "utf-8")
    manifest = {"name": "web", "workspaces": ["packages/*"], "scripts": {"build": "node build.js"}}
    (folder / "web/package.json").write_text(json.dumps(manifest), "utf-8")
    (folder / "web/build.js").write_text("JSON.parse(require('fs').readFileSync('settings.json'))", "utf-8")
    (folder / "bad.c").write_text(
        "".join(f"int f{n}(int x) {{ int y; return z{n}; }}\n" for n in range(12)), "utf-8"
    )
    return filing.name


def cases(filing):
    search = """kit call evidence_search '{"ticker": "AAPL", "query": "net sales"}'"""
    read = f"""kit call evidence_read '{{"ticker": "AAPL", "path": "{filing}", "max_bytes": 6000}}'"""
    locators = r'"(evidence://[^"]+)"'
    logged = r"ERROR\W+(?:prices|message)\W+([^\"\n]*)"
    return [
        Case("search reply", "JSON", search, locators),
        Case("read reply with base64", "JSON", read, locators),
        Case("XBRL facts on one line", "JSON", "cat data/assets.json"),
        Case("DataFrame", "tables", "python frame.py data/facts.json text"),
        Case("CSV", "tables", "python frame.py data/facts.json csv"),
        Case("8-K as HTML", "filings", "cat data/8-K.htm"),
        Case("10-Q as text", "filings", "cat data/10-Q.txt"),
        Case("service log", "logs", "python service.py text 450", f"{logged}|{EXCEPTIONS}"),
        Case("JSON log", "logs", "python service.py json 220", logged),
        Case("chained traceback", "tracebacks", "python chained.py", EXCEPTIONS),
        Case("Node stack", "tracebacks", "node web/build.js", r"^(Error: .*)"),
        Case("git status", "git", "git status"),
        Case("git diff", "git", "git diff", CHANGES),
        Case("git log", "git", "git log --stat"),
        Case("git log -p", "git", "git log -p -12", CHANGES),
        Case("pytest", "pytest", "pytest test_model.py", PYTEST),
        Case("pytest -v", "pytest", "pytest -v test_model.py", PYTEST),
        Case(
            "ruff",
            "linters",
            "ruff check --isolated --select E,F,B,UP,SIM mail/u*.py mail/g*.py old_*.py",
            r"^([A-Z]+\d+ .*)\n *--> (\S+)",
        ),
        Case("mypy", "linters", "mypy --strict old_shlex.py old_sched.py old_netrc.py", PLACED),
        Case("gcc", "linters", "gcc -Wall -fsyntax-only bad.c", PLACED),
        Case("pip install", "packages", "python -m pip install --no-index ipykernel pandas mcp"),
        Case("pip failure", "packages", "python -m pip install --no-index nbval ./mail", r"^(ERROR: .*)"),
        Case(
            "npm install",
            "packages",
            "npm install --prefix web --offline --no-audit --no-update-notifier --loglevel silly",
        ),
        Case("grep", "grep and listings", "grep -rn header mail --include=*.py"),
        Case(
            "find", "grep and listings", f"find {STDLIB}/encodings {STDLIB}/asyncio {STDLIB}/xml -name '*.py'"
        ),
        Case("ls -l", "grep and listings", f"ls -l {STDLIB}"),
        Case("import times", "generic", "python -X importtime -c 'import asyncio, nothing'", EXCEPTIONS),
        Case("compileall", "generic", "python -m compileall -f mail"),
        Case("disassembly", "generic", "python -m dis old_netrc.py"),
    ]
