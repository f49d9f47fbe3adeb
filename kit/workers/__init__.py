"""The one pool of worker processes. They use the other cores, and take the fall for a reader that crashes."""
