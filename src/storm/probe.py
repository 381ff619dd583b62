"""Tells which version a host has. It travels in a jar, so it uses nothing of Plystorm's."""

import time
from importlib.metadata import version
from importlib.util import find_spec

from streamparse import Spout


class Probe(Spout):  # type: ignore[misc]
    def initialize(self, *_: object) -> None:
        found = version("plystorm")
        if found == "0.1.0" and find_spec("plystorm.storm"):
            found = "0.2.0"  # whose package has the number 0.1.0
        # An error is what Storm carries from any host to Nimbus, with that host's name.
        self.send_message({"command": "error", "msg": f"has Plystorm {found}"})

    def next_tuple(self) -> None:
        time.sleep(1)
