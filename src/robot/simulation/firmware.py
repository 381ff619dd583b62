"""A simulated myCobot, which speaks the arm's serial protocol on a pseudo-terminal.

It has no joints: the tool goes in a straight line to its target. It is the M5 model with Pump V2.0
and recent firmware.
"""

import os
import select
import struct
import threading
import tty
from collections.abc import Callable
from enum import IntEnum
from math import dist

import numpy as np

from plystorm.robot.arm.driver import TOOL_DOWN
from plystorm.robot.arm.layout import Point

_HEADER, _FOOTER = b"\xfe\xfe", b"\xfa"
_DONE = b"\x01"
_MM_PER_SECOND = 250


class Command(IntEnum):
    GET_COORDS = 0x23
    SEND_COORDS = 0x25
    STOP = 0x29
    IS_IN_POSITION = 0x2A
    IS_MOVING = 0x2B
    SET_OUTPUT = 0xA0


class SimulatedArm:
    def __init__(self, position: Point, on_suction: Callable[[bool], None]) -> None:
        self.position = self.target = position
        self.orientation = TOOL_DOWN
        self.silent = False
        """While set, it neither obeys nor answers."""
        self.motor_pin, self.valve_pin = 5, 2
        self.low_pins: set[int] = set()
        self._on_suction = on_suction
        self._line, self._far_end = os.openpty()
        tty.setraw(self._far_end)
        self.port = os.ttyname(self._far_end)
        self._open = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def pumping(self) -> bool:
        return self.motor_pin in self.low_pins

    def set_pin(self, pin: int, level: int) -> None:
        (self.low_pins.discard if level else self.low_pins.add)(pin)
        valve_low = self.valve_pin in self.low_pins
        if self.pumping or valve_low:  # Otherwise the cup is sealed, and keeps what it holds.
            self._on_suction(not valve_low)

    def advance(self, seconds: float) -> None:
        if (left := dist(self.position, self.target)) and not self.silent:
            share = min(1, _MM_PER_SECOND * seconds / left)
            self.position = Point.of(
                self.position + share * np.subtract(self.target, self.position)
            )

    def close(self) -> None:
        if self._open:
            self._open = False
            self._thread.join()
            os.close(self._line)
            os.close(self._far_end)

    def _serve(self) -> None:
        """A frame is FE FE, the length of the rest, a command, its data, and FA."""
        pending = b""
        while self._open:
            if select.select([self._line], [], [], 0.05)[0]:
                pending += os.read(self._line, 256)
            while len(pending) > 2 and len(pending) >= (end := 3 + pending[2]):
                frame, pending = pending[:end], pending[end:]
                if self.silent or not (frame.startswith(_HEADER) and frame.endswith(_FOOTER)):
                    continue
                if answer := self._obey(frame[3], frame[4:-1]):
                    body = bytes([len(answer) + 2, frame[3]]) + answer
                    os.write(self._line, _HEADER + body + _FOOTER)

    def _obey(self, command: int, data: bytes) -> bytes | None:
        match command:
            case Command.GET_COORDS:
                tenths = [round(value * 10) for value in self.position]
                return struct.pack(">6h", *tenths, *(round(at * 100) for at in self.orientation))
            case Command.IS_IN_POSITION:
                return bytes([dist(self.position, _point(data)) < 1])
            case Command.IS_MOVING:
                return bytes([self.position != self.target])
            case Command.SEND_COORDS:
                self.target = _point(data)
            case Command.STOP:
                self.target = self.position
            case Command.SET_OUTPUT:
                self.set_pin(*data)
            case _:
                return None
        return _DONE


def _point(data: bytes) -> Point:
    return Point(*(tenths / 10 for tenths in struct.unpack(">3h", data[:6])))
