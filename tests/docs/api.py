"""The text of docs/api.md, from the signatures and docstrings of the public names."""

import dis
import inspect
import re
from functools import cached_property

import kit
import kit.agent
import kit.connections
import kit.documents
import kit.errors
from kit.analysis.partial import PartialRows
from kit.client.evidence.helpers import EvidenceClient
from kit.client.review.skills import SkillsClient
from kit.client.tasks.helpers import TaskClient
from kit.client.wiki.helpers import WikiClient
from kit.display import Result, Rows

INTRODUCTION = """\
# Python reference

Generated from the docstrings by `python -m tests.docs.reference`. Start with `kit.connect`, which gives a
[Client](#client). Its `evidence.snapshot` gives a [Snapshot](#snapshot), and their methods give
[results](#results). A result that can be incomplete has `skipped`, `truncated` and `complete`. Every failure
is a [KitError](#kiterrors).
"""
HELPERS = {
    "client.evidence": EvidenceClient,
    "client.wiki": WikiClient,
    "client.tasks": TaskClient,
    "client.skills": SkillsClient,
}
# What these give every result is listed once, under their own names.
COMMON = (Result, Rows)
# Public only because the kit's own layers call them.
INTERNAL = {"exit_status", "holds", "in_context", "in_pieces"}


def prose(docstring, spelled=str):
    """A docstring as Markdown, with its `Args:` as a list."""
    text, _, arguments = inspect.cleandoc(docstring or "").partition("\nArgs:\n")
    arguments = re.sub(r"\n {8}", " ", arguments)
    arguments = re.sub(r"(?m)^ {4}(\w+):", lambda found: f"- `{spelled(found[1])}`:", arguments)
    return f"{text}\n{arguments}".strip()


def parameter(given):
    plain = given.default is given.empty or isinstance(given.default, str | int | float | tuple | None)
    text = str(given.replace(annotation=given.empty, default=given.default if plain else ...))
    return text.replace("Ellipsis", "...").replace("'", '"')


def call_line(name, function):
    signature = inspect.signature(function)
    words = []
    for given in signature.parameters.values():
        if given.kind is given.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        if given.name not in ("self", "cls"):
            words.append(parameter(given))
    returned = signature.return_annotation
    returned = returned if isinstance(returned, str) else inspect.formatannotation(returned)
    returned = "DataFrame" if "DataFrame" in returned else returned
    arrow = "" if returned == "None" else " -> " + re.sub(r"(\w+\.)+|['~]", "", returned)
    awaited = "await " if inspect.iscoroutinefunction(inspect.unwrap(function)) else ""
    return f"{awaited}{name}({', '.join(words)}){arrow}"


def entry(line, docstring):
    first, _, rest = prose(docstring).partition("\n")
    return f"- `{line}`  \n  {first}" + "".join(f"\n  {each}".rstrip(" ") for each in rest.splitlines())


def ancestors(cls):
    """The class and those of its bases that have no section of their own."""
    listed = [base for base in cls.__mro__[1:] if base in COMMON or base in RESULTS.values()]
    covered = {each for base in listed for each in base.__mro__}
    return [each for each in cls.__mro__ if each.__module__.startswith("kit.") and each not in covered]


def fields_of(cls):
    """The attributes that the class declares, or that its `__init__` sets."""
    declared = [name for name, kind in inspect.get_annotations(cls).items() if "ClassVar" not in str(kind)]
    made = vars(cls).get("__init__")
    steps = dis.get_instructions(made) if inspect.isfunction(made) else ()
    return declared + [step.argval for step in steps if step.opname == "STORE_ATTR"]


def class_section(title, cls):
    own = ancestors(cls)[::-1]
    members = {name: member for each in own for name, member in vars(each).items()}
    fields, entries = [name for each in own for name in fields_of(each)], []
    for name, member in members.items():
        member = getattr(member, "__func__", member)
        if name.startswith("_") or name in INTERNAL:
            continue
        if isinstance(member, property | cached_property):
            if member.__doc__ and member is not PartialRows.complete:
                entries.append(entry(name, member.__doc__))
            else:
                fields.append(name)
        elif inspect.isfunction(member) and member.__doc__ and member.__module__.startswith("kit."):
            entries.append(entry(call_line(name, member), member.__doc__))
    shown = [
        f"`{name}`" for name in dict.fromkeys(fields) if not name.startswith("_") and name not in INTERNAL
    ]
    base = next((base.__name__ for base in cls.__mro__[1:] if base in RESULTS.values() or base is Rows), "")
    parts = [
        f"### {title}",
        prose(cls.__doc__),
        base and f"A kind of [{base}](#{base.lower()}).",
        shown and f"Fields: {', '.join(shown)}.",
        "\n".join(entries),
    ]
    return "\n\n".join(filter(None, parts))


def module_section(module, skipped=()):
    named = {name: getattr(module, name) for name in module.__all__ if name not in skipped}
    functions = [
        entry(call_line(name, value), value.__doc__)
        for name, value in named.items()
        if inspect.isfunction(value)
    ]
    classes = [class_section(name, value) for name, value in named.items() if inspect.isclass(value)]
    return [f"## {module.__name__}", "\n".join(functions), *classes]


RESULTS = {
    name: getattr(kit, name)
    for name in kit.__all__
    if name[0].isupper() and name not in ("Client", "KitError")
}


def api():
    tree = kit.errors.__doc__.partition("\n\n")[2]
    parts = [
        "## Connecting",
        "\n".join(
            entry(call_line(f"kit.{each.__name__}", each), each.__doc__)
            for each in (kit.connect, kit.current)
        ),
        class_section("Client", kit.Client),
        *(class_section(title, cls) for title, cls in HELPERS.items()),
        class_section("Snapshot", kit.Snapshot),
        "## Results",
        *(class_section(cls.__name__, cls) for cls in COMMON),
        *(class_section(name, cls) for name, cls in RESULTS.items() if cls is not kit.Snapshot),
        *module_section(kit.agent, skipped=kit.connections.__all__),
        *module_section(kit.connections),
        *module_section(kit.documents),
        "## kit.errors",
        f"```text\n{tree}```",
    ]
    return INTRODUCTION + "\n" + "\n\n".join(parts) + "\n"
