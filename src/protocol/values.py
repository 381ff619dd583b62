"""Reads the values of a request's plain fields. Numbers and switches may come as text."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from plystorm.errors import RequestError
from plystorm.games.wording import is_unicode, quoted
from plystorm.scoring.learned.home import EVALUATORS
from plystorm.settings import REPLIES_TOPIC, Limits

FieldReader = Callable[[str, Any, Limits], Any]
"""Takes a field's name and its value as sent. Returns the checked value, or raises RequestError."""

_LONGEST_NAME = 64
_MSGPACK_INTEGERS = range(-(2**63), 2**64)
_NUMBER = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]*)?")
_TOPIC = re.compile(r"[A-Za-z0-9._-]{1,249}")
_SWITCHES = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)


def bad_message(cause: str) -> RequestError:
    """The error for a message or a file that cannot be read as far as its fields."""
    return RequestError("bad_message", None, cause)


def over_limit(field: str | None, what: str, limit: str, limits: Limits) -> RequestError:
    """The refusal names the setting, so that an operator knows which one to raise."""
    most = getattr(limits, limit)
    return RequestError("over_limit", field, f"{what}: the limit is {most} (limits.{limit})")


def read_switch(field: str, value: object) -> bool:
    if isinstance(value, bool):
        return value
    word = value.strip().lower() if isinstance(value, str) else quoted(value)
    if word not in _SWITCHES:
        raise _bad(field, f"must be true or false, not {quoted(value)}")
    return _SWITCHES[word]


def switch(field: str, value: object, _limits: Limits) -> bool:
    return read_switch(field, value)


class WholeNumber(NamedTuple):
    least: int
    most: int | None = None
    limit: str | None = None
    """The setting, if any, with which an operator caps the field."""

    def __call__(self, field: str, value: object, limits: Limits) -> int:
        least, most, limit = self
        number = read_count(field, value, least, most)
        return _capped(field, number, limit, limits) if limit else number


class Milliseconds(WholeNumber):
    """Fractions are rounded up, since callers work these out from clocks.

    One with a `most` of its own is no search time, and so the operator's limit does not cap it.
    """

    def __call__(self, field: str, value: object, limits: Limits) -> int:
        number = _number(value)
        if number is None or math.ceil(number) < self.least:
            wanted = f"a number of milliseconds, {self.least} or more"
            raise _bad(field, f"must be {wanted}, not {quoted(value)}")
        if self.most:
            return read_count(field, math.ceil(number), self.least, self.most)
        return _capped(field, math.ceil(number), "time_ms", limits)


def read_count(field: str, value: object, least: int, most: int | None = None) -> int:
    number = _number(value)
    if number is None or number != int(number) or not least <= number <= (most or number):
        span = f" from {least} to {most}" if most else f", {least} or more"
        raise _bad(field, f"must be a whole number{span}, not {quoted(value)}")
    return int(number)


def read_seed(field: str, value: object, _limits: Limits) -> int:
    number = _number(value)
    if number is None or number != int(number):
        raise _bad(field, f"must be a whole number, not {quoted(value)}")
    # A float would round the digits of a long seed.
    seed = int(value.partition(".")[0] if isinstance(value, str) else number)
    if seed not in _MSGPACK_INTEGERS:
        raise _bad(field, f"must fit in 64 bits, which {quoted(value)} does not")
    return seed


def read_id(field: str, value: object, limits: Limits) -> str | int:
    if not isinstance(value, str) and type(value) is not int:
        raise _bad(field, f"must be text or an integer, not {quoted(value)}")
    if isinstance(value, str) and len(value) > limits.id_length:
        raise over_limit(field, f"{field} has {len(value)} characters", "id_length", limits)
    if value == "":
        raise _bad(field, "must not be empty")
    _check_scalar(field, value)
    return value


def read_name(field: str, value: object, _limits: Limits) -> str:
    if isinstance(value, str) and 0 < len(value) <= _LONGEST_NAME and is_unicode(value):
        return value
    raise _bad(field, f"must be text of 1 to {_LONGEST_NAME} characters, not {quoted(value)}")


def read_evaluator(field: str, value: object, _limits: Limits) -> str:
    if isinstance(value, str) and (name := value.strip().lower()) in EVALUATORS:
        return name
    raise _bad(field, f"must be own, playouts or learned, not {quoted(value)}")


def read_checksum(field: str, value: object, _limits: Limits) -> str:
    if isinstance(value, str) and re.fullmatch("[0-9a-f]{16}", value):
        return value
    raise _bad(field, f"must be the 16 hexadecimal digits that `learn` gave, not {quoted(value)}")


def read_step(field: str, value: object, _limits: Limits) -> str:
    if isinstance(value, str) and re.fullmatch("(verify|[0-9a-f]{16})(:[0-9]{1,12}){2}", value):
        return value
    raise _bad(field, f"must be as `plystorm tablebase` writes it, not {quoted(value)}")


def read_meta(field: str, meta: Any, limits: Limits) -> Any:
    """Accepts what comes back unchanged from both JSON and msgpack."""
    level, size = [meta], 0
    # The request's own object is the first level.
    for _ in range(limits.nesting):
        inner: list[Any] = []
        for value in level:
            inner += _parts_of(field, value)
            size += len(value) if isinstance(value, str) else 1
            if size + len(inner) > limits.message_bytes:
                raise over_limit(field, f"{field} is too large", "message_bytes", limits)
        if not inner:
            return meta
        level = inner
    raise over_limit(field, f"{field} is nested too deeply", "nesting", limits)


def read_reply_to(field: str, topic: object, _limits: Limits) -> str:
    if isinstance(topic, str) and topic.startswith(REPLIES_TOPIC) and _TOPIC.fullmatch(topic):
        return topic
    raise RequestError(
        "bad_reply_to",
        field,
        f"{field} must be a topic whose name starts with {REPLIES_TOPIC}, not {quoted(topic)}",
    )


def _capped(field: str, number: int, limit: str, limits: Limits) -> int:
    if number > getattr(limits, limit):
        raise over_limit(field, f"{field} is {quoted(number)}", limit, limits)
    return number


def _parts_of(field: str, value: Any) -> list[Any]:
    """The values directly inside one value of `meta`, which is itself checked."""
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise _bad(field, "must have only text as keys")
        return [*value, *value.values()]
    if type(value) in (list, tuple):
        return list(value)
    _check_scalar(field, value)
    return []


def _check_scalar(field: str, value: object) -> None:
    """Refuses what a reply could not echo in both JSON and msgpack."""
    if isinstance(value, str):
        if not is_unicode(value):
            raise _bad(field, "holds text that is not valid Unicode")
    elif isinstance(value, int):
        if int(value) not in _MSGPACK_INTEGERS:
            raise _bad(field, "holds an integer of more than 64 bits; send it as text")
    elif value is not None and _number(value) is None:
        raise _bad(field, f"holds {quoted(value)}, which JSON cannot carry")


def _number(value: object) -> int | float | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        return float(value)
    if type(value) is int or (isinstance(value, float) and math.isfinite(value)):
        return value
    return None


def _bad(field: str, complaint: str) -> RequestError:
    return RequestError("bad_field", field, f"{field} {complaint}")
