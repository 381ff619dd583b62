import sys
from contextlib import closing
from types import SimpleNamespace

import cv2
import pytest
from pymycobot import MyCobot280

from plystorm.robot.simulation.table import SimulatedTable
from tests.robot.arm import QUESTIONS, AnyArm

cv2.setNumThreads(1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYSTORM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def no_boot_wait(monkeypatch):
    """pymycobot waits 1.5 s for a real arm to start."""
    monkeypatch.setattr("pymycobot.mycobot280.time", SimpleNamespace(sleep=lambda _: None))


@pytest.fixture
def table(no_boot_wait, monkeypatch):
    # A halt vents the pump for a second of real time.
    monkeypatch.setattr("plystorm.robot.arm.driver.time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr("plystorm.robot.simulation.table.SimulatedArm", AnyArm)
    with closing(SimulatedTable(seed=0)) as table:
        yield table


@pytest.fixture
def old_firmware(table, monkeypatch):
    """pymycobot is spared its wait of 1.5 s for each answer that cannot come."""
    table.arm.acknowledges = False
    read = MyCobot280._read

    def hurried(cobot, command):
        return read(cobot, command) if command in QUESTIONS and not table.arm.silent else b""

    monkeypatch.setattr(MyCobot280, "_read", hurried)


@pytest.fixture
def gpio(table, monkeypatch):
    """Makes the arm the Pi model. This stands in for RPi.GPIO, which loads only on a Pi."""
    table.arm.motor_pin, table.arm.valve_pin = 20, 21
    gpio = SimpleNamespace(BCM=11, OUT=0, output=table.arm.set_pin)
    gpio.setmode = gpio.setwarnings = gpio.setup = lambda *_, **__: None
    monkeypatch.setitem(sys.modules, "RPi", SimpleNamespace(GPIO=gpio))
    monkeypatch.setitem(sys.modules, "RPi.GPIO", gpio)
    return gpio
