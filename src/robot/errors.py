"""What can go wrong at the table. Each message is for the person who sits there."""


class Unreadable(Exception):
    """The picture does not show a board for certain. The message says what it does show."""


class NoMoreFrames(Exception):
    """The video has ended, or the camera is gone."""


class Unsafe(ValueError):
    """A place that the arm must not be sent to, or places that cannot be a mat and a bin."""


class ArmError(Exception):
    """The arm did not do as it was told."""
