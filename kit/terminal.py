"""Characters that a terminal or a browser obeys, where it should show them."""

import re

# C0 but tab and newline, DEL, C1, and the embeddings, overrides and isolates that can show 12 as 21.
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    """`text` without them."""
    return re.sub(_CONTROLS, "", text)


def printable_json(encoded: str) -> str:
    """JSON with them as escapes, so that a program still reads the exact text."""
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", encoded)
