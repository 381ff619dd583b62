"""What the routes work with."""

from dataclasses import dataclass

from fastapi import Request

from plystorm.engine.base import BaseEngine
from plystorm.settings import Limits
from plystorm.web.database import Database
from plystorm.web.health import Health
from plystorm.web.metrics import Metrics
from plystorm.web.searches import Searches


@dataclass(frozen=True)
class Services:
    engine: BaseEngine
    limits: Limits
    searches: Searches
    database: Database
    health: Health
    metrics: Metrics


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services
