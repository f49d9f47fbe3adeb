"""HTML: the text that a reader sees, and a page made safe to show."""
