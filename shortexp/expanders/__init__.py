"""Expansion methods: transformers from texts to a sparse matrix."""
