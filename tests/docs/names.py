"""The text of docs/names.md, from the kit's vocabulary."""

import re
import tomllib
from importlib.resources import files

INTRODUCTION = """\
# Standard names

Generated from the vocabulary by `python -m tests.docs.reference`. [Metrics](metrics.md) says what the
main ones mean, and how to add your own.
"""


def names():
    source = (files("kit.analysis.financials") / "vocabulary.toml").read_text(encoding="utf-8")
    # Comments such as "# Balance sheet: assets" divide the file.
    _, *pieces = re.split(r"(?m)^# ((?:\w+ )+(?:statement|sheet): [^.\n]+).*$", source)
    lines = [INTRODUCTION, "| Part | Names |", "|---|---|"]
    for title, entries in zip(pieces[::2], pieces[1::2], strict=True):
        listed = re.findall(r"(?m)^\[\w+\.(\w+)\]", entries)
        lines.append(f"| {title} | {', '.join(f'`{name}`' for name in listed)} |")
    lines += ["", "| Name | Formula |", "|---|---|"]
    for name, entry in tomllib.loads(source)["formulas"].items():
        lines.append(f"| `{name}` | `{entry if isinstance(entry, str) else entry['formula']}` |")
    return "\n".join(lines) + "\n"
