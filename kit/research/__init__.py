"""The research tools, written once for the MCP server and the built-in agent."""
