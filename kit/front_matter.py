"""Finding a Markdown file's front matter, and making what people type there into YAML that means the same.

YAML would misread or refuse a pasted citation, "Moat: scale", "the #1 foundry" or ">50% share".
"""

import json
import re
from collections.abc import Collection
from typing import NamedTuple

OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_INDENT = re.compile(r"^[ \t\xa0]+", re.MULTILINE)
_LINE = re.compile(
    r"(?P<indent> *)(?P<bullet>[-*•][ \t\xa0]+)?"
    r"""(?:(?P<key>\w[\w -]*|"\w+"|'\w+'):(?:[ \t\xa0]+|$))?(?P<value>.*)"""
)
# A block of text, a quoted string or a {key: value} needs no help.
_YAML_ALREADY = re.compile(
    r"[|>][-+\d]*(?: +#.*)?(?:\n[\s\S]*)?"
    r"""|(?:"(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*'|\{[^:]*:[\s\S]*\})(?:\s+#.*)?"""
)
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]|\\[\s\S])*"')
_QUOTED_LINK = re.compile(r"""(["'])(\[.*\]\(.+\))\1""", re.DOTALL)
# It stands apart, unlike the sign in "the # of users".
_COMMENT = re.compile(r"(?:^|  )# .*")
_STRUCTURE = re.compile(r"^ *(?:- |[a-z_]+:(?: |$))", re.MULTILINE)
_FIELD = re.compile(r"(?im)^ *(?:name|thesis|drivers|dependencies|ticker|kind|confidence|citation):")


class Parted(NamedTuple):
    """Joined, the four are the whole file. With no front matter, all of it is the body."""

    opening: str
    front: str
    closing: str
    body: str


def parted(markdown: str) -> Parted:
    opening = OPENING.match(markdown)
    closing = opening and _CLOSING.search(markdown, opening.end())
    if not (opening and closing):
        return Parted("", "", "", markdown)
    return Parted(
        opening[0], markdown[opening.end() : closing.start()], closing[0], markdown[closing.end() :]
    )


def as_yaml(front: str, prose_keys: Collection[str], prose_list: str | None = None) -> str:
    """Line for line. The values of `prose_keys`, and the entries under `prose_list`, are taken for text."""
    lines = _INDENT.sub(lambda m: m[0].replace("\t", "  ").replace("\xa0", " "), front).split("\n")
    section, number = "", 0
    while number < len(lines):
        line = _LINE.fullmatch(lines[number])
        assert line
        indent, bullet, key, value = line.groups("")
        key = key.lower().strip("'\"")
        if key and not (indent or bullet):
            section = key
        start = indent + "-".ljust(len(bullet)) if bullet else indent
        rest = lines[number][len(start) :]
        is_entry = bool(bullet) and section == prose_list
        if is_entry:
            depth, head, value = len(indent), start, rest
        else:
            depth, head = (len(start), f"{start}{line['key']}: ") if key else (len(indent), start)
        is_prose = is_entry or key in prose_keys
        has_text = value[:1] not in ("", "#") if key else value.startswith(("{", "["))
        end = _end_of_value(lines, number, depth) if is_prose or has_text else number + 1
        wrapped = "\n".join(lines[number + 1 : end])
        text = f"{value}\n{wrapped}".strip()
        nested = _STRUCTURE.search(wrapped) or _FIELD.search(wrapped)
        if is_prose and not nested and not _YAML_ALREADY.fullmatch(text):
            lines[number:end] = [head + _quoted(text), *[""] * (end - number - 1)]
        else:
            lines[number] = head + value
            if text.startswith(('"', "{", "[")):
                lines[number:end] = _keeping_escapes("\n".join(lines[number:end])).split("\n")
        number = end
    return "\n".join(lines)


def _keeping_escapes(text: str) -> str:
    """In a link between double quotes, `\\$` is Markdown's escape, which YAML would refuse."""

    def kept(quoted: re.Match[str]) -> str:
        if "](" not in quoted[0]:
            return quoted[0]
        return re.sub(r"\\(.)", lambda m: f"\\{m[0]}" if m[1] in "`*_[]<>$|~&" else m[0], quoted[0])

    return _DOUBLE_QUOTED.sub(kept, text)


def _quoted(text: str) -> str:
    text = _COMMENT.sub("", text)
    # A link that has quotation marks of its own is no YAML string, but was meant as one.
    paragraphs = re.split(r"\n *\n", link[2] if (link := _QUOTED_LINK.fullmatch(text.strip())) else text)
    unwrapped = (" ".join(line.strip() for line in paragraph.split("\n")) for paragraph in paragraphs)
    return json.dumps("\n".join(unwrapped), ensure_ascii=False)


def _end_of_value(lines: list[str], number: int, depth: int) -> int:
    """A value goes on through the lines that are indented further than `depth`."""
    end = number + 1
    while end < len(lines) and not lines[end][: depth + 1].strip():
        end += 1
    return end
