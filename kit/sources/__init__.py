"""Gathering evidence from the sources in the user's manifest. docs/gather.md describes them."""
