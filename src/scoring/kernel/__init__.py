"""The compiled search. These files are never imported: setup.py links them into kernels.

A kernel is the shared search plus one game's answers to `rules.py`, in one translation unit, so
that the C compiler inlines the rules into the search as it would a C++ template.
"""
