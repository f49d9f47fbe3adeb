"""Pinned text, the locators of places in it, and citations of those places."""
