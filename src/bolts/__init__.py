"""Storm bolts."""
