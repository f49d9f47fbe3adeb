"""A research kit in which every quote and figure leads back to pinned source bytes."""
