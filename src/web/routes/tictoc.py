"""The routes of a published tic-tac-toe API, so that its clients work unchanged."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from plystorm.web import schemas
from plystorm.web.bodies import read_object
from plystorm.web.services import services_of
from plystorm.web.stored.tictoc import Row

router = APIRouter(prefix="/tictoc", tags=["Tictoc"])


class TictocMove(BaseModel):
    letter: schemas.Side
    action: str | None = Field(None, pattern="^[012]{2}$")


class TictocRow(BaseModel):
    board: str = Field(pattern="^[012]{9}$")
    player: schemas.Side | None = None
    action: str | None = Field(None, pattern="^[012]{2}$")
    winner: schemas.Side | None = None
    terminal: bool = False


@router.post("/startnewgame", status_code=201)
def start_new_game(request: Request) -> Row:
    return services_of(request).tictoc.start()


@router.post(
    "/moveapi",
    status_code=201,
    openapi_extra=schemas.body(TictocMove, {"action": "01", "letter": "X"}),
)
async def move_and_answer(request: Request) -> Row:
    """The caller's move and the engine's. With letter O on an empty board, the engine opens."""
    services = services_of(request)
    fields = await read_object(request, services.limits)
    return await services.searches.run(request, lambda engine: services.tictoc.move(engine, fields))


@router.get("/lastsessionapi")
def newest_row(request: Request) -> list[Row]:
    return services_of(request).tictoc.newest()


@router.get("/list")
def list_rows(request: Request) -> list[Row]:
    return services_of(request).tictoc.rows()


@router.post(
    "/list",
    status_code=201,
    openapi_extra=schemas.body(TictocRow, {"board": "120000000", "player": "O", "action": "01"}),
)
async def add_row(request: Request) -> Row:
    fields = await read_object(request, services_of(request).limits)
    return await run_in_threadpool(services_of(request).tictoc.add, fields)


@router.get("/list/{row_id}")
def get_row(request: Request, row_id: str) -> Row:
    return services_of(request).tictoc.row(row_id)


@router.delete("/deleteall", status_code=204)
def delete_all_rows(request: Request) -> None:
    """The games of `/v1/games` stay."""
    services_of(request).tictoc.delete_all()
