"""Routes for operators."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from plystorm.engine.client import Client
from plystorm.web.access import OPEN_PATH
from plystorm.web.services import services_of

router = APIRouter(tags=["Status"])


@router.get(OPEN_PATH)
@router.head(OPEN_PATH, include_in_schema=False)
async def health(request: Request) -> dict[str, str]:
    """200 if the engine answers a board, else 503. It needs no token."""
    services = services_of(request)
    await services.health.check()
    engine = "cluster" if isinstance(services.engine, Client) else "embedded"
    return {"status": "ok", "engine": engine}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """In Prometheus's format."""
    return Response(generate_latest(services_of(request).metrics), media_type=CONTENT_TYPE_LATEST)
