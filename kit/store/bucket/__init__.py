"""An S3-compatible bucket as a store's storage. Only `objects` needs the `team` extra."""
