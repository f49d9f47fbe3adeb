"""Bringing a server's files into the store, and from there into a folder."""
