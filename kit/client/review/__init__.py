"""Skills, and Jev's reviews."""
