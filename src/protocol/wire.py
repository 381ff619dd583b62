"""Messages as bytes: JSON, msgpack, or a line of plain text that is a tic-tac-toe board."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

import msgpack

from plystorm.errors import RequestError
from plystorm.protocol import values
from plystorm.protocol.parse import FIELDS, misplaced_cancel, parse_request, unknown_field
from plystorm.protocol.request import FIELD_READERS, Cancel, Request
from plystorm.protocol.text import decode_text
from plystorm.protocol.values import bad_message
from plystorm.settings import REPLIES_TOPIC, Limits

Encoding = Literal["json", "msgpack"]

# Maps, arrays and strings. None of these bytes begins a text that anyone would send.
_MSGPACK_STARTS = frozenset([*range(0x80, 0xC0), *range(0xD9, 0xE0)])
_LEADING_ID = re.compile(rb'\s*\{\s*"id"\s*:\s*("[^"\\]*"|-?[0-9]+(?=\s*[,}]))')
# An oversized message is still opened for its id, up to Kafka's own default limit.
_MOST_BYTES_OPENED = 1_048_588
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)


@dataclass(slots=True)
class Message:
    """What arrived, with whatever could be read of where its reply should go."""

    encoding: Encoding
    """The encoding of its replies."""
    id: str | int | None
    meta: Any
    reply_to: str | None
    body: Request | Cancel | RequestError


def decode(payload: bytes | None, limits: Limits) -> Message:
    """Never raises: a message that cannot be served has a RequestError as its body."""
    payload = payload or b""
    encoding: Encoding = "msgpack" if payload and payload[0] in _MSGPACK_STARTS else "json"
    fields: Mapping[str, Any] = {}
    try:
        if len(payload) > limits.message_bytes:
            fields = _address_of_oversized(payload, encoding, limits)
            size = f"the message has {len(payload)} bytes"
            raise values.over_limit(None, size, "message_bytes", limits)
        fields = _fields_of(payload, encoding, limits)
        if "cancel" in fields:
            return Message(encoding, None, None, None, _cancel(fields, limits))
        request = parse_request(fields, limits)
    except RequestError as error:
        fields = fields or _leading_id(payload)
        reply_to = _if_valid("reply_to", fields, limits)
        if reply_to is None and (fault := _misaddressed(fields)):
            # Anyone may read this error, though its sender wanted a topic of their own.
            return Message(encoding, _if_valid("id", fields, limits), None, None, fault)
        return Message(encoding, *salvage(fields, limits), reply_to, error)
    return Message(encoding, request.id, request.meta, request.reply_to, request)


def encode(fields: Mapping[str, Any], encoding: str) -> bytes:
    if encoding == "msgpack":
        packed: bytes = msgpack.packb(fields)
        return packed
    return _JSON.encode(fields).encode()


def looks_like_json(text: str) -> bool:
    """A bare number does not count, since digits are a board or moves."""
    return text.lstrip().startswith(("{", "[", '"'))


def load_json(text: str, limits: Limits) -> Any:
    """Raises RequestError."""
    try:
        return json.loads(text)
    except RecursionError:
        raise _too_deep(limits) from None
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").lower()
        raise bad_message(f"not valid JSON: {cause} at character {error.pos + 1}") from None
    except ValueError:
        raise bad_message("the JSON holds a number that is too long to read") from None


def salvage(fields: Mapping[str, Any], limits: Limits) -> tuple[str | int | None, Any]:
    """A bad request's `id` and `meta`, as far as they are fit to be echoed."""
    return _if_valid("id", fields, limits), _if_valid("meta", fields, limits)


def _fields_of(payload: bytes, encoding: Encoding, limits: Limits) -> Mapping[str, Any]:
    if encoding == "msgpack":
        value = _unpack(payload, limits)
    else:
        try:
            text = decode_text(payload)
        except UnicodeDecodeError:
            raise bad_message("the message is neither UTF-8 text nor a msgpack map") from None
        if not text.strip("\r\n"):
            raise bad_message("the message is empty")
        value = load_json(text, limits) if looks_like_json(text) else text
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        raise bad_message("a message holds one request, not a list of them")
    return {"board": value}


def _unpack(payload: bytes, limits: Limits) -> Any:
    try:
        # Odd keys and bad UTF-8 are let through, to be refused under their field and their id.
        return msgpack.unpackb(payload, strict_map_key=False, unicode_errors="surrogateescape")
    except msgpack.StackError:
        raise _too_deep(limits) from None
    except msgpack.ExtraData:
        raise bad_message("not valid msgpack: more bytes follow the first value") from None
    except (ValueError, TypeError, OverflowError):
        raise bad_message("not valid msgpack: it is cut short or damaged") from None


def _cancel(fields: Mapping[str, Any], limits: Limits) -> Cancel:
    if fields.keys() - {"cancel", "id", "meta", "reply_to"}:
        raise misplaced_cancel()
    return Cancel(values.read_id("cancel", fields["cancel"], limits))


def _address_of_oversized(payload: bytes, encoding: Encoding, limits: Limits) -> dict[str, Any]:
    """Leaves `meta` out, since echoing it could make the reply too large as well."""
    if len(payload) > _MOST_BYTES_OPENED:
        return {}
    try:
        fields = _fields_of(payload, encoding, limits)
    except RequestError:
        return {}
    return {name: fields[name] for name in ("id", "reply_to") if name in fields}


def _misaddressed(fields: Mapping[str, Any]) -> RequestError | None:
    """For fields without a valid `reply_to`: an error that quotes no value, if one was meant."""
    if fields.get("reply_to") is not None:
        message = f"reply_to must be a topic whose name starts with {REPLIES_TOPIC}"
        return RequestError("bad_reply_to", "reply_to", message)
    for name, value in fields.items():
        if isinstance(name, str) and name not in FIELDS:
            names_topic = isinstance(value, str) and value.startswith(REPLIES_TOPIC)
            if names_topic or get_close_matches(name[:40].lower(), ["reply_to"]):
                return unknown_field(name)
    return None


def _leading_id(payload: bytes) -> dict[str, Any]:
    """The id of broken JSON, if it comes first, as it does from most senders."""
    match = _LEADING_ID.match(payload)
    try:
        return {"id": json.loads(match[1].decode())} if match else {}
    except ValueError:
        return {}


def _if_valid(name: str, fields: Mapping[str, Any], limits: Limits) -> Any:
    try:
        return FIELD_READERS[name](name, fields.get(name), limits)
    except RequestError:
        return None


def _too_deep(limits: Limits) -> RequestError:
    return values.over_limit(None, "the message is nested too deeply", "nesting", limits)
