"""Thin Storm adapters over the tree logic, one component a file."""
