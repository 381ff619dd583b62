"""Leaf values, heuristics, the compiled searches and their table."""
