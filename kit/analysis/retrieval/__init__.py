"""Ranked passages for a question. Importing this package does not load tantivy; its modules do."""

DEFAULT_LIMIT = 5
DEFAULT_SHARE = 3
"""Of several companies, how many passages each gets."""
