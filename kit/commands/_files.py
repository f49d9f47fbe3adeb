"""Reading and writing files that were named on the command line."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from kit.display import Result
from kit.errors import InputError

if TYPE_CHECKING:
    from kit.analysis.figures.display import ShownAsFigures


async def exported(result: "ShownAsFigures", file: Path | None) -> Result:
    if file:
        await asyncio.to_thread(result.export, file)
    return result


def read_text(file: Path) -> str:
    from kit.documents import decode_text

    try:
        return decode_text(file.expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Could not read {file}: {error.strerror}. Check the path.") from None
