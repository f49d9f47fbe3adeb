from pathlib import Path

from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result


async def bundle(memo: Path, /, *, to: Path | None = None, session: VerbSession = DEFAULTS) -> Result:
    """Pack a memo, its page and the files that it cites into one file, which `kit verify` checks anywhere.

    A memo that is not verified is packed as it is, and the command then fails.

    Example: `kit bundle memo.md --to memo.zip`

    Args:
        memo: A Markdown file or an .ipynb notebook.
        to: The .zip file to write. By default it is beside the memo, under the same name.
    """
    return await (await session.client()).bundle(memo, to or memo.parent / f"{memo.stem}.zip")
