"""`client.wiki`."""
