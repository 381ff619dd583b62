"""The streamparse topology."""
