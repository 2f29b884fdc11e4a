"""Short-text expansion from concept lattices."""
