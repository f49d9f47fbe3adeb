"""The public surface: what `kit` exports, and that help and type hints work on all of it."""

import inspect
import pydoc
import subprocess
import sys
import typing
from functools import cached_property

import pytest

import kit
from kit.client.evidence.helpers import EvidenceClient
from kit.client.review.skills import SkillsClient
from kit.client.tasks.helpers import TaskClient
from kit.client.wiki.helpers import WikiClient
from kit.commands import application, verb_names

EXPORTED = """
    Added Board BoardReport Breakdown Bundle News WatchReport
    CellFigure ChangedPassage Changes Check Citation Cited Client
    ComparedCompany Comparison Coverage Diff Document DownloadReport Evaluation Excerpt Fact Facts
    Figure File Files GatherRun Graph Installed Item KitError Match Matches Neighbors PageHits PaidCalls
    Passage Passages Pinned Records Sections Series SkillFile Skills Snapshot Statement StatementRow
    SuggestedEdges
    Table TableRow Tables Task Tasks Verdict WikiPage __version__ connect current load_ipython_extension
    Counts Screen ScreenHit unload_ipython_extension
"""
HELPERS = [kit.Client, kit.Snapshot, EvidenceClient, SkillsClient, TaskClient, WikiClient]
CLASSES = [*HELPERS, *filter(inspect.isclass, (getattr(kit, name) for name in kit.__all__))]


def public_methods(cls):
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        function = member.func if isinstance(member, cached_property) else getattr(member, "fget", member)
        if (
            not name.startswith("_")
            and inspect.isfunction(function)
            and function.__module__.startswith("kit")
        ):
            yield name, function


def test_the_exported_names():
    assert kit.__all__ == sorted(EXPORTED.split())


def test_importing_the_package_loads_nothing_else():
    code = "import sys, kit; print(*[name for name in sys.modules if name.startswith('kit')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["kit"]


@pytest.mark.parametrize("cls", dict.fromkeys(CLASSES), ids=lambda cls: cls.__name__)
def test_every_public_method_has_help_and_type_hints(cls):
    page = pydoc.render_doc(cls, renderer=pydoc.plaintext)
    for name, function in public_methods(cls):
        assert name in page
        assert "return" in typing.get_type_hints(function), name
        assert function.__qualname__.endswith(f".{name}"), f"{name} is attached, not defined in a class"
    undocumented = [name for name, _ in public_methods(cls) if not inspect.getdoc(getattr(cls, name))]
    assert not undocumented


@pytest.mark.parametrize("function", [kit.connect, kit.current])
def test_the_functions_have_type_hints(function):
    assert "return" in typing.get_type_hints(function)


@pytest.mark.parametrize("cls", HELPERS, ids=lambda cls: cls.__name__)
def test_what_a_helper_returns_is_exported(cls):
    for name, function in public_methods(cls):
        returned = typing.get_type_hints(function)["return"]
        for kind in typing.get_args(returned) or [returned]:
            if getattr(kind, "__module__", "").startswith("kit"):
                assert getattr(kit, kind.__name__) is kind, name


def test_path_works_wherever_prefix_does():
    signatures = [inspect.signature(function) for cls in HELPERS for _, function in public_methods(cls)]
    with_prefix = [signature for signature in signatures if "prefix" in signature.parameters]
    assert with_prefix and all("path" in signature.parameters for signature in with_prefix)
    verbs = [application()[name] for name in verb_names() if application()[name].default_command]
    options = [
        {name for option in verb.assemble_argument_collection() for name in option.names} for verb in verbs
    ]
    assert all("--path" in names for names in options if "--prefix" in names)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("helper", "arguments"),
    [("search", ["wafers"]), ("facts", []), ("tables", []), ("series", ["Revenues"]), ("download", [])],
)
async def test_path_and_prefix_choose_the_same_files(demo, helper, arguments):
    method = getattr(await demo.evidence.snapshot("ACME"), helper)
    by_path = await method(*arguments, path="10-K/2025-02-20.htm")
    assert (
        0
        < len(by_path)
        == len(await method(*arguments, prefix="10-K/2025-02-20.htm"))
        < len(await method(*arguments))
    )
    with pytest.raises(kit.errors.InputError, match="one choice"):
        await method(*arguments, path="10-K", prefix="data")
