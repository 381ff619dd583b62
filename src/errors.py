"""The errors that callers can catch."""


class RequestError(ValueError):
    """A request that cannot be answered: `code` is the kind of fault, `field` where it lies."""

    def __init__(self, code: str, field: str | None, message: str) -> None:
        super().__init__(code, field, message)
        self.code = code
        self.field = field
        self.message = message

    def __str__(self) -> str:
        return self.message


class Unavailable(Exception):
    """The engine, or a service behind it, did not answer in time."""


class SetupError(Exception):
    """A setting or a missing program keeps Plystorm from starting. The message says what to do."""
