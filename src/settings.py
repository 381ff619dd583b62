"""Settings: the "plystorm" section of config.json, with the environment on top."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from plystorm.errors import SetupError

REQUESTS_TOPIC = "plystorm.requests"
BULK_TOPIC = "plystorm.requests.bulk"
REPLIES_TOPIC = "plystorm.replies"


@dataclass(frozen=True)
class Limits:
    """The most that one request may ask."""

    message_bytes: int = 65_536
    nesting: int = 16
    id_length: int = 256
    depth: int = 200
    time_ms: int = 86_400_000
    stored_nodes: int = 250_000


@dataclass(frozen=True)
class Settings:
    kafka: str = "127.0.0.1:9092"
    kafka_options: Mapping[str, Any] = field(default_factory=dict)
    """Passed to every kafka-python client: SASL and TLS go here."""
    redis: str = "redis://127.0.0.1:6379"
    redis_options: Mapping[str, Any] = field(default_factory=dict)
    """Passed to every redis-py client: the password and TLS go here."""
    partitions: int = 4
    workers: int = 1
    slots: int = 2
    spouts: int = 1
    bolts: int = 1
    """Tasks of each bolt other than the searching one, which has `slots`."""
    batch: int = 500
    table_mb: int = 64
    keep_seconds: int = 600
    limits: Limits = Limits()

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        _check_names(cls, values)
        limits = values.get("limits", {})
        _check_names(Limits, limits)
        return cls(**{**values, "limits": Limits(**limits)})

    @classmethod
    def load(cls, path: Path = Path("config.json")) -> "Settings":
        section = json.loads(path.read_text()).get("plystorm", {}) if path.exists() else {}
        settings = cls.from_dict(section)
        return replace(
            settings,
            kafka=os.environ.get("PLYSTORM_KAFKA", settings.kafka),
            redis=os.environ.get("PLYSTORM_REDIS", settings.redis),
        )


def _check_names(kind: type[Settings | Limits], values: Mapping[str, Any]) -> None:
    for name in values.keys() - {each.name for each in fields(kind)}:
        raise SetupError(f"unknown setting {name!r}")
