"""`client.evidence`, and the snapshots that it pins."""
