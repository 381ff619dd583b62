"""The keys and columns of other programs' files that are no fields of a request."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from plystorm.protocol.parse import FIELDS

_SURELY_A_SIDE = re.compile(
    "(current|next|active)(player|side|turn)|(player|side)?to(move|play)|whoseturn|stm"
)
_PERHAPS_A_SIDE = {"turn", "player", "side", "mark", "color", "colour"}
_SIDES = dict.fromkeys(("x", "1", "black"), "X") | dict.fromkeys(("o", "2", "-1", "white"), "O")


def plain_name(name: str) -> str:
    """`Time (ms)`, `time-ms` and `timeMs` are all one name."""
    return re.sub(r"[\W_]", "", name).lower()


def sides_in(others: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
    """The keys that seem to say who is to move, each with that side if it is clear."""
    for key, value in others.items():
        name, text = plain_name(key[:40]), str(value).strip().lower().removesuffix(".0")
        if _SURELY_A_SIDE.fullmatch(name) and text and value is not None:
            yield key, "X" if text == "0" else _SIDES.get(text)
        elif name in _PERHAPS_A_SIDE and text in _SIDES and not (name == "turn" and text.isdigit()):
            yield key, _SIDES[text]


def with_rest_in_meta(record: dict[str, Any]) -> dict[str, Any]:
    """A near miss of a field's name stays, to be refused. So does all of a record with no position.

    A ConnectX observation says who is to move in `mark`.
    """
    if record.keys() <= FIELDS or not record.keys() & {"board", "moves"}:
        return record
    rest = {key: record[key] for key in record if key not in FIELDS and not _is_near_miss(key)}
    fields = {key: value for key, value in record.items() if key not in rest}
    if rest.get("mark") in (1, 2) and "board" in fields and fields.get("to_move") is None:
        fields["to_move"] = "X" if rest.pop("mark") == 1 else "O"
    meta = fields.get("meta")
    if isinstance(meta, dict) and not meta.keys() & rest.keys():
        return fields | {"meta": meta | rest}
    return fields | {"meta": rest if meta is None else {"meta": meta} | rest} if rest else fields


@lru_cache(maxsize=1024)
def _is_near_miss(key: str) -> bool:
    """The same but for case and punctuation, or for one slip after the first letter."""
    name = plain_name(key[:40])
    for field in (*map(plain_name, FIELDS), "cancel", "deadline"):
        if name[:1] == field[:1] and len(field) > 3:
            same = sum(
                each.size for each in SequenceMatcher(None, name, field).get_matching_blocks()
            )
            if same >= max(len(name), len(field)) - 1:
                return True
    return name == "id"
