"""Reads the files that people bring: a reader for each form, and `Source`, which picks one."""
