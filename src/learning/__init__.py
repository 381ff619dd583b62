"""Learns to play an ArrayGame from its rules, by self-play."""
