"""Making citations from quotes, and checking memos against pinned bytes."""
