"""What the routes work with."""

from dataclasses import dataclass

from fastapi import Request
from prometheus_client import CollectorRegistry

from plystorm.engine.base import BaseEngine
from plystorm.settings import Limits
from plystorm.web.monitoring import HealthCheck
from plystorm.web.searches import RunningSearches
from plystorm.web.stored.game_service import GameService
from plystorm.web.stored.tictoc import Tictoc


@dataclass(frozen=True)
class Services:
    engine: BaseEngine
    limits: Limits
    searches: RunningSearches
    games: GameService
    tictoc: Tictoc
    health: HealthCheck
    metrics: CollectorRegistry


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services
