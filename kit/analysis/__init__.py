"""Everything that is worked out from stored bytes."""
