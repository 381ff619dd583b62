"""Rules and notation."""
