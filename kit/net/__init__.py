"""What every network call shares: one transport, one retry policy and one idea of a secret."""
