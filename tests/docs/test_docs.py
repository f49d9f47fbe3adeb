import ast
import inspect
import re
from pathlib import Path

import nbformat
import pytest

import kit
from kit.commands import application, verb_names
from kit.commands._words import split_words
from tests.docs.reference import DOCS, generated_pages

ROOT = DOCS.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCE = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "kit").rglob("*.py"))


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


@pytest.mark.anyio
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
async def test_the_python_examples_run(page):
    namespace = {"__name__": "example"}
    try:
        for example in examples(page):
            outcome = eval(compile(example, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), namespace)
            if inspect.iscoroutine(outcome):
                await outcome
    finally:
        for value in list(namespace.values()):
            if isinstance(value, kit.Client):
                await value.close()


def help_examples():
    apps = [application()[name] for name in verb_names()]
    apps += [app[name] for app in apps for name in app if not name.startswith("-")]
    return sorted({line for app in apps for line in re.findall(r"`kit ([^`]*--server demo[^`]*)`", app.help)})


@pytest.mark.parametrize(
    "line", [line for line in help_examples() if not line.startswith(("serve", "agent"))]
)
def test_the_demo_examples_in_the_help_run(command, line):
    ran = command(*(word.text for word in split_words(line)))
    assert ran.status == 0, ran.err


@pytest.mark.anyio
async def test_the_generated_pages_are_current():
    for name, text in (await generated_pages()).items():
        assert read(DOCS / name) == text, f"{name} is out of date. Run `python -m tests.docs.reference`."


def test_every_setting_is_on_the_settings_page():
    used = set(re.findall(r"\"((?:KIT|HYPA|HYPERDD|TYPESAFE|OPENROUTER)_[A-Z_]+[A-Z])\"", SOURCE))
    assert {name for name in used if f"`{name}`" not in read(ROOT / "docs/settings.md")} == set()


def test_troubleshooting_quotes_real_messages():
    # A message may be split over several string literals.
    joined = re.sub(r"[\"']\s*\n\s*f?[\"']", "", SOURCE)
    for message in re.findall(r"^\| `(.+?)` \|", read(ROOT / "docs/troubleshooting.md"), re.MULTILINE):
        assert all(part.strip() in joined for part in message.split("…")), message


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#([^)]+)", prose):
        assert anchor in anchors(page.parent / target if target else page), f"{target}#{anchor}"
    assert page == PAGES[0] or f"docs/{page.name}" in read(PAGES[0])


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: Path(path).name
)
def test_no_tutorial_cell_escapes_nbval(path):
    """Strict nbval passes over a cell that was never run, or that is marked."""
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            assert cell.execution_count
            assert "NBVAL" not in cell.source
            assert not cell.metadata.get("tags")
