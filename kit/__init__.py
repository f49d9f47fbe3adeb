"""A research kit in which every quote and figure leads back to pinned source bytes.

client = await kit.connect("demo")
snapshot = await client.evidence.snapshot("ACME")
await snapshot.search("single supplier")
"""

# Importing `typing` here would slow down `kit shell` and `kit hook`, which run before every command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kit.analysis.diff import ChangedPassage as ChangedPassage
    from kit.analysis.diff import Diff as Diff
    from kit.analysis.document import Document as Document
    from kit.analysis.figures.fact import Fact as Fact
    from kit.analysis.figures.facts import Facts as Facts
    from kit.analysis.figures.series import Series as Series
    from kit.analysis.figures.table import Table as Table
    from kit.analysis.figures.table import TableRow as TableRow
    from kit.analysis.figures.tables import Tables as Tables
    from kit.analysis.memos.check import Check as Check
    from kit.analysis.memos.verdict import Verdict as Verdict
    from kit.analysis.quoting.citation import Citation as Citation
    from kit.analysis.quoting.citing import Cited as Cited
    from kit.analysis.quoting.excerpt import Excerpt as Excerpt
    from kit.analysis.retrieval.results import Passage as Passage
    from kit.analysis.retrieval.results import Passages as Passages
    from kit.analysis.sections import Item as Item
    from kit.analysis.sections import Sections as Sections
    from kit.client.client import Client as Client
    from kit.client.client import connect as connect
    from kit.client.download.report import DownloadReport as DownloadReport
    from kit.client.evidence.lock import Pinned as Pinned
    from kit.client.evidence.matches import Match as Match
    from kit.client.evidence.matches import Matches as Matches
    from kit.client.evidence.results import Changes as Changes
    from kit.client.evidence.results import Files as Files
    from kit.client.evidence.snapshot import Snapshot as Snapshot
    from kit.client.gather.results import Coverage as Coverage
    from kit.client.gather.results import GatherRun as GatherRun
    from kit.client.magics_client import current as current
    from kit.client.review.results import Evaluation as Evaluation
    from kit.client.review.results import Installed as Installed
    from kit.client.review.results import PaidCalls as PaidCalls
    from kit.client.review.results import Records as Records
    from kit.client.review.results import SkillFile as SkillFile
    from kit.client.review.results import Skills as Skills
    from kit.client.tasks.results import Board as Board
    from kit.client.tasks.results import BoardReport as BoardReport
    from kit.client.tasks.results import Task as Task
    from kit.client.tasks.results import Tasks as Tasks
    from kit.client.wiki.graph import Graph as Graph
    from kit.client.wiki.results import Neighbors as Neighbors
    from kit.client.wiki.results import PageHits as PageHits
    from kit.client.wiki.results import WikiPage as WikiPage
    from kit.errors import KitError as KitError
    from kit.notebook.extension import load_ipython_extension as load_ipython_extension
    from kit.notebook.extension import unload_ipython_extension as unload_ipython_extension
    from kit.store.file import File as File
    from kit.store.intake import Added as Added
    from kit.version import __version__ as __version__

_NAMES_BY_MODULE = {
    "analysis.diff": "ChangedPassage Diff",
    "analysis.document": "Document",
    "analysis.figures.fact": "Fact",
    "analysis.figures.facts": "Facts",
    "analysis.figures.series": "Series",
    "analysis.figures.table": "Table TableRow",
    "analysis.figures.tables": "Tables",
    "analysis.memos.check": "Check",
    "analysis.memos.verdict": "Verdict",
    "analysis.quoting.citation": "Citation",
    "analysis.quoting.citing": "Cited",
    "analysis.quoting.excerpt": "Excerpt",
    "analysis.retrieval.results": "Passage Passages",
    "analysis.sections": "Item Sections",
    "client.client": "Client connect",
    "client.download.report": "DownloadReport",
    "client.evidence.lock": "Pinned",
    "client.evidence.matches": "Match Matches",
    "client.evidence.results": "Changes Files",
    "client.evidence.snapshot": "Snapshot",
    "client.gather.results": "Coverage GatherRun",
    "client.magics_client": "current",
    "client.review.results": "Evaluation Installed PaidCalls Records SkillFile Skills",
    "client.tasks.results": "Board BoardReport Task Tasks",
    "client.wiki.graph": "Graph",
    "client.wiki.results": "Neighbors PageHits WikiPage",
    "errors": "KitError",
    "notebook.extension": "load_ipython_extension unload_ipython_extension",
    "store.file": "File",
    "store.intake": "Added",
    "version": "__version__",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> "Any":
    """Load each name on first use, so that `import kit` costs nothing."""
    from importlib import import_module

    if name in _HOMES:
        return getattr(import_module(f"kit.{_HOMES[name]}"), name)
    if name in ("agent", "connections", "errors"):
        return import_module(f"kit.{name}")
    raise AttributeError(f"module 'kit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "errors"]
