"""Splitting and folding a search tree, and the store that holds it."""
