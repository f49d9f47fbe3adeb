import gc
import json
import os
import signal
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

import kit
from kit.cli import run_verb
from tests.kernel import Kernel

SHARED = Path(__file__).resolve().parents[2] / "shared"
OWN_VARIABLES = ("KIT_", "HYPERDD_", "HYPA_", "OPENROUTER_", "OPENAI_", "TYPESAFE_")


def pytest_configure():
    # Otherwise each process that a test starts compiles the kit again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # A run in the background ignores some signals. Children inherit that, but not a handler.
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: None)


def pytest_collection_finish():
    """Spare each garbage collection the modules and the tests, which live for the whole run."""
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip, where `-rs` would print one for each test."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.most_common():
        terminalreporter.line(f"Skipped {count}: {reason.removeprefix('Skipped: ')}", yellow=True)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty store and working folder, with none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith(OWN_VARIABLES) and not name.startswith("KIT_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "kit home é"))
    # On a busy machine, a wiki would take a sound server for a slow one.
    monkeypatch.setenv("KIT_PATIENCE_MS", "60000")
    # It would also write progress where a test expects nothing.
    monkeypatch.setenv("KIT_QUIET_LOG", "1")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "kit home é"


@pytest.fixture(scope="session")
def shared():
    """The folder of real filings, which is not part of the project. KIT_TEST_REQUIRE insists on it."""
    if not (SHARED / "filings").is_dir():
        give_up = pytest.fail if os.environ.get("KIT_TEST_REQUIRE") else pytest.skip
        give_up("the real filings are not in ../shared")
    return SHARED


@pytest.fixture
async def client():
    """A client on the test's own empty store."""
    async with kit.connect() as client:
        yield client


@pytest.fixture
async def demo():
    async with kit.connect("demo") as client:
        yield client


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(capsys):
    """Run `kit ...` in this process, which saves each test the second that importing the SDK takes."""

    def run(*words):
        capsys.readouterr()
        status = run_verb([str(word) for word in words])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def _running_kernel(tmp_path_factory):
    own = tuple(name for name in os.environ if name.startswith(OWN_VARIABLES))
    with Kernel(tmp_path_factory.mktemp("kernel"), without=own) as running:
        yield running


@pytest.fixture
def kernel(_running_kernel, home, tmp_path):
    """A real kernel with the extension freshly loaded, on the test's own store and working folder."""
    # `%reset` would collect garbage a second time, which takes longer than most tests.
    _running_kernel.run("get_ipython().reset(new_session=False)")
    _running_kernel.run(f"import os; os.environ['KIT_HOME'] = {str(home)!r}; os.chdir({str(tmp_path)!r})")
    _running_kernel.run("%reload_ext kit\nimport kit")
    return _running_kernel


def pytest_collection_modifyitems(items):
    """A sweep over all the real filings takes minutes on a busy machine."""
    for item in items:
        if item.get_closest_marker("slow") and not item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(900))
