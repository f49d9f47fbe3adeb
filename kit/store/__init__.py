"""Files named by their hash, the snapshots that list them, and caches of what is read from them."""
