"""The async client: one MCP connection, and a helper for each tool family."""
