"""The store, its snapshots, and everything that is worked out from stored bytes."""
