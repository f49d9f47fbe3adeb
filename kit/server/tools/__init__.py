"""The tool families. Every `@tool` in a module here is served."""
