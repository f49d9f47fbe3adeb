"""Starting and following a server's gather runs."""
