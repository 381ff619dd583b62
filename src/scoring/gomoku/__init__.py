"""Gomoku's compiled search. These files are never imported: setup.py links them into one module.

One alpha-beta serves two kinds of request. The exact search leaves out only what cannot change
minimax's value. The selective one, for a clock, spends its time on the likely moves.
"""
