"""`client.tasks`."""
