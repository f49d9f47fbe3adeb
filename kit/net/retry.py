"""The one retry policy. Only a Failure is retried, and only a KitError comes out, so retries never nest."""

import asyncio
import email.utils
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import TypeVar

from kit.errors import KitError, RateLimitError
from kit.net.secrets import redact

T = TypeVar("T")

RETRIES = 3
PATIENT_RETRIES = 5
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60


@dataclass(eq=False)
class Failure(Exception):
    """How one try ended, in the user's terms, and how many more tries it is worth."""

    kind: type[KitError]
    cause: str
    remedy: str = ""
    _: KW_ONLY
    retries: int = 0
    retry_after: float | None = None
    """Seconds to wait, in place of the usual pause."""
    may_have_run: bool = False
    made_progress: bool = False
    """Earlier failures no longer count against `retries`."""

    def __str__(self) -> str:
        return redact(self.cause)


async def retrying(
    attempt: Callable[[], Awaitable[T]],
    *,
    pause_factor: float = 1,
    on_pause: Callable[[Failure, float], object] = lambda *_: None,
) -> T:
    """Call `attempt` until it raises no Failure, or raise the last one's kind with the number of tries."""
    tries = in_a_row = 0
    while True:
        try:
            return await attempt()
        except Failure as error:
            # It is raised outside the handler, so that no library's exception, with its URL, is chained.
            failure = error
        tries += 1
        in_a_row = 1 if failure.made_progress else in_a_row + 1
        usual = FIRST_PAUSE_SECONDS * pause_factor * 2 ** (in_a_row - 1) * random.uniform(0.75, 1.25)
        pause = usual if failure.retry_after is None else failure.retry_after
        if in_a_row > failure.retries or pause > LONGEST_PAUSE_SECONDS:
            raise failure.kind(f"{failure}{times_tried(tries)} {failure.remedy}".strip())
        on_pause(failure, pause)
        await asyncio.sleep(pause)


def times_tried(tries: int) -> str:
    return f" It was tried {tries} times." if tries > 1 else ""


def retry_after(header: str) -> float | None:
    """The wait that a Retry-After header asks for, as a number or a date. None if it asks for none."""
    seconds = 0.0
    try:
        seconds = float(header)
    except ValueError:
        with suppress(ValueError, OverflowError):
            seconds = email.utils.parsedate_to_datetime(header).timestamp() - time.time()
    return seconds if seconds > 0 else None


def rate_limited(cause: str, wait: float | None) -> Failure:
    remedy = f"Wait {f'{wait:.0f} s' if wait else 'a minute'}, or make fewer calls at once."
    return Failure(RateLimitError, cause, remedy, retries=PATIENT_RETRIES, retry_after=wait)
