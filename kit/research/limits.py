"""A research tool's reply, and how large it may be. Listing the tools loads only this."""

from typing import Any

Reply = dict[str, Any]

DEFAULT_TOKENS = 4000
FEWEST_TOKENS = 200
# Claude Code moves a reply of over 50,000 characters to a file, and Codex cuts one of over 10,000 tokens.
MOST_TOKENS = 9000
MOST_CHARACTERS = 48_000
