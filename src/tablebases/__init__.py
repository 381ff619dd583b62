"""Builds a tablebase on an engine's slots, and publishes it."""
