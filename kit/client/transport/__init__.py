"""Reaching an MCP server and calling its tools."""
