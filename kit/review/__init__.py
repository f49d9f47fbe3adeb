"""Skills, and the reviews that they define for TypeSafe's Jev."""
