"""The MCP server: thin tools over the layers below, one module per family in `tools/`."""
