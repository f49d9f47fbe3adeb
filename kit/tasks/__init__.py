"""The task board: work that notebooks and agents hand to each other."""
