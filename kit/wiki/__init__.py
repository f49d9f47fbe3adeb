"""Company pages in Markdown, the dependencies between them, and search over them."""
