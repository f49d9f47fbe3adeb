"""A web page that is one file, and that a browser lets run nothing and load nothing."""

import os
from collections.abc import Callable
from pathlib import Path

from markupsafe import Markup

from kit.errors import InputError
from kit.progress import progress_bar
from kit.store.storage import write_atomically
from kit.terminal import printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
_PAGE = Markup(
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    '<meta name="viewport" content="width=device-width,initial-scale=1"><title>{title}</title>'
    "{style}</head><body>{body}</body></html>\n"
)


def web_page(title: str, style: Markup, body: Markup) -> str:
    return printable(str(_PAGE.format(title=title, style=style, body=body)))


def write_page(path: str | os.PathLike[str], page: Callable[[], str]) -> Path:
    target = Path(path).expanduser()
    # Another suffix is more likely a slip that would overwrite a memo.
    if target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The export is a web page, but {target} is not named like one. End it in .html.")
    with progress_bar("Exporting"):
        write_atomically(target, page().encode(errors="replace"))
    return target
