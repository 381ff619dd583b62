"""A plug-in whose code blocks for as long as a test wishes."""

import time
from pathlib import Path

import plystorm


class Gated(plystorm.Game[int]):
    """Whoever counts to three wins. No move is played while the file `closed` exists."""

    name = "gated"

    def start(self):
        return 0

    def moves(self, state):
        return ["<b>up</b>"]

    def play(self, state, move):
        while Path("closed").exists():
            Path("waiting").touch()
            time.sleep(0.01)
        return state + 1

    def result(self, state):
        return -1 if state >= 3 else None

    def parse(self, text):
        return int(text)

    def format(self, state):
        return str(state)
