"""The simulated arm, with what no simulated game needs: going limp, and the older models."""

from plystorm.robot.simulation.firmware import Command, SimulatedArm

POWER_ON, RELAX = 0x10, 0x13
QUESTIONS = (Command.GET_COORDS, Command.IS_IN_POSITION, Command.IS_MOVING)


class AnyArm(SimulatedArm):
    limp = False
    acknowledges = True
    """Older firmware does not: it answers questions, but obeys commands in silence."""
    pump_version = 2

    def set_pin(self, pin, level):
        if self.pump_version == 2:
            super().set_pin(pin, level)
        else:
            (self.low_pins.discard if level else self.low_pins.add)(pin)
            self._on_suction(self.pumping and self.valve_pin in self.low_pins)

    def _obey(self, command, data):
        if command in (POWER_ON, RELAX):
            self.limp, answer = command == RELAX, b"\x01"
        else:
            answer = super()._obey(command, data)
        return answer if self.acknowledges or command in QUESTIONS else None
