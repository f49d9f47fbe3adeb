"""Ranked passages for a question. Importing this package does not load tantivy; its modules do."""

DEFAULT_LIMIT = 5
