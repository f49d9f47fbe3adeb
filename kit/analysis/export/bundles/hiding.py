"""Keeping secrets and this machine's folders out of a memo that is about to be sent."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from kit.analysis.memos.memo import Memo
from kit.net.secrets import redactor

FOLDER = "(folder)"


def fit_to_send(memo: Memo, folders: Iterable[Path]) -> str:
    """Its text, which is unchanged if there was nothing to hide."""
    hide = _hider([*folders, Path.cwd(), Path.home(), Path(sys.prefix), Path(sys.base_prefix)])
    if not memo.is_notebook:
        return hide(memo.source)
    notebook = json.loads(memo.source)
    hidden = _everywhere(notebook, hide)
    return memo.source if hidden == notebook else json.dumps(hidden, indent=1, ensure_ascii=False) + "\n"


def _hider(folders: Iterable[Path]) -> Callable[[str], str]:
    paths = {path for folder in folders for path in (folder.absolute(), folder.resolve()) if path.name}
    spellings = {text for path in paths for text in (str(path), path.as_posix(), repr(str(path))[1:-1])}
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    # After a word it is part of a URL or a locator. A traceback's colour code also ends in a letter.
    local = re.compile(rf"(?:(?<![\w.%-])|(?<=\dm))(?:{longest_first})(?![\w-])")
    redact = redactor()
    return lambda text: local.sub(FOLDER, redact(text))


def _everywhere(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        # A picture's base64 is no text, and may spell anything by chance.
        return {key: held if _is_picture(key) else _everywhere(held, hide) for key, held in value.items()}
    if isinstance(value, list):
        return [_everywhere(held, hide) for held in value]
    return hide(value) if isinstance(value, str) else value


def _is_picture(key: str) -> bool:
    return key.startswith("image/") and not key.endswith("+xml")
