"""Matches between two players: `sides.match` for requests, and `runner.play_match` for any."""
