"""One file with a memo and the evidence that it cites."""
