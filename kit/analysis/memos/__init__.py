"""Reading a memo, and checking it against pinned bytes."""
