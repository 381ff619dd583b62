"""Replies and errors as HTTP responses. Every failure gets the protocol's error object."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from plystorm.errors import RequestError, SetupError, Unavailable
from plystorm.protocol import wire
from plystorm.protocol.reply import Reply, error_fields

CLIENT_CLOSED = 499
"""Nobody receives this status, but the metrics count it. The number is nginx's."""

_STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "unknown_id": 404,
    "unknown_route": 404,
    "conflict": 409,
    "too_large": 413,
    "overloaded": 429,
    "internal": 500,
    "unavailable": 503,
}
_RETRY_AFTER = {429: "1", 503: "5"}


def encoded_response(
    value: Any,
    encoding: wire.Encoding = "json",
    status: int = 200,
    headers: Mapping[str, str] | None = None,
) -> Response:
    return Response(wire.encode(value, encoding), status, headers, f"application/{encoding}")


def error_reply(error: Exception, request_id: str | int | None = None, meta: Any = None) -> Reply:
    if not isinstance(error, RequestError):
        error = RequestError("unavailable", None, str(error))
    return Reply.addressed(error_fields(error), request_id, meta)


def error_response(
    error: Exception,
    request_id: str | int | None = None,
    meta: Any = None,
    encoding: wire.Encoding = "json",
) -> Response:
    reply = error_reply(error, request_id, meta)
    status = _STATUSES.get(reply["error"]["code"], 400)
    headers = {"Retry-After": _RETRY_AFTER[status]} if status in _RETRY_AFTER else None
    return encoded_response(reply, encoding, status, headers)


def handle_errors(app: FastAPI) -> None:
    for kind in (RequestError, Unavailable, SetupError, sqlite3.OperationalError):
        app.exception_handler(kind)(_refused)
    app.exception_handler(RequestValidationError)(_bad_parameter)
    app.exception_handler(HTTPException)(_not_routed)
    app.exception_handler(ClientDisconnect)(_disconnected)
    app.exception_handler(Exception)(_failed)


async def _refused(_request: Request, error: Exception) -> Response:
    return error_response(error)


async def _bad_parameter(_request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    field = str(problem["loc"][1])
    return error_response(RequestError("bad_field", field, f"{field}: {problem['msg'].lower()}"))


async def _not_routed(request: Request, error: HTTPException) -> Response:
    if error.status_code in (404, 405):
        message = f"no route takes {request.method} at this path; /docs lists the routes"
        problem = RequestError("unknown_route", None, message)
    else:
        problem = RequestError("bad_message", None, error.detail)
    return encoded_response(error_reply(problem), "json", error.status_code, error.headers)


async def _disconnected(_request: Request, _error: ClientDisconnect) -> Response:
    return Response(status_code=CLIENT_CLOSED)


async def _failed(_request: Request, _error: Exception) -> Response:
    return error_response(RequestError("internal", None, "the server failed; its log says why"))
