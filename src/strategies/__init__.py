"""The kinds of search. Each module has a STRATEGY, which `tree/plan.py` describes and finds."""
