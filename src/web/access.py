"""Access control: checks each request's token, Origin and Host."""

import hmac
from base64 import b64decode
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from plystorm.errors import RequestError
from plystorm.games.wording import quoted
from plystorm.web.responses import error_response

OPEN_PATH = "/healthz"
# A browser cannot send a bearer token for a page, but it asks its user for a password.
_CHALLENGES = ('Bearer realm="Plystorm"', 'Basic realm="Plystorm", charset="UTF-8"')


class AccessControl:
    """Middleware that refuses a request before anything reads its body."""

    def __init__(self, app: ASGIApp, token: str | None, origins: Collection[str]) -> None:
        self._app = app
        self._token = token.encode() if token else None
        self._origins = origins
        self._hosts = {_hostname(urlsplit(origin).netloc) for origin in origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if scope["path"].startswith("/static/"):
            headers.pop(b"origin", None)  # a script's request has one, and these files are public
        problem = None if scope["path"] == OPEN_PATH else self._refusal(headers)
        if problem is None:
            await self._app(scope, receive, send)
            return
        response = error_response(problem)
        if problem.code == "unauthorized":
            for challenge in _CHALLENGES:
                response.headers.append("WWW-Authenticate", challenge)
        await response(scope, receive, send)

    def _refusal(self, headers: dict[bytes, bytes]) -> RequestError | None:
        host = headers.get(b"host", b"").decode("latin-1").lower()
        origin = headers.get(b"origin", b"").decode("latin-1").lower()
        scheme, _, site = origin.partition("://")
        names = [host]
        if origin and site != host and origin not in self._origins:
            # A proxy may have replaced Host.
            if not (site and _is_same_origin(headers)):
                return _forbidden(f"pages from {quoted(origin)} may not call this server")
            if scheme != "https":  # where the proxy's certificate has vouched for the name
                names.append(site)
        if self._token is None:
            # Against DNS rebinding: a site can point its own name here, and be the same origin.
            for name in map(_hostname, names):
                if not _is_local_or_numeric(name) and name not in self._hosts:
                    return _forbidden(f"without a token, this server does not go by {quoted(name)}")
        elif not hmac.compare_digest(_token_in(headers.get(b"authorization", b"")), self._token):
            message = "send the server's token as `Authorization: Bearer TOKEN`, or as a password"
            return RequestError("unauthorized", None, message)
        return None


def _is_same_origin(headers: dict[bytes, bytes]) -> bool:
    """A browser says so itself, but over plain HTTP only to localhost. So our page adds a header,
    which another origin's cannot send, since its preflight is refused."""
    if b"sec-fetch-site" in headers:
        return headers[b"sec-fetch-site"] == b"same-origin"
    return b"plystorm-page" in headers


def _forbidden(why: str) -> RequestError:
    return RequestError("forbidden", None, f"{why}; --allow-origin permits it")


def _token_in(authorization: bytes) -> bytes:
    scheme, _, credentials = authorization.partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return b64decode(credentials).partition(b":")[2]
        except ValueError:
            return b""
    return credentials.strip() if scheme.lower() == b"bearer" else b""


def _hostname(host: str) -> str:
    """The host without its port."""
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _is_local_or_numeric(name: str) -> bool:
    if name == "127.0.0.1" or "." not in name or name.endswith(".localhost"):
        return True
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
