"""Fitting output into an agent's context: `engine.compact` shortens it, and `saved.read_back` restores it.

Nothing is imported here, because `kit shell` and `kit hook` pay for it before every command.
"""
