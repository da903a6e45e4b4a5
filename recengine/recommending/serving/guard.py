"""Who may ask, and how much they may send."""

import ipaddress
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recengine.errors import OptionError
from recengine.recommending.serving.messages import MOST_BODY_BYTES

SHORTEST_TOKEN = 16


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def check_access(host: str, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise OptionError(
            f"Others could reach {host}, and the model holds people's histories: "
            "set a token with RECENGINE_TOKEN or --token."
        )
    if token is not None and len(token) < SHORTEST_TOKEN:
        raise OptionError(f"A token needs at least {SHORTEST_TOKEN} characters.")


def refusal(status: int, sentence: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": sentence.encode(errors="replace").decode()}, status, headers)


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def within_limit() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MOST_BODY_BYTES:
                raise HTTPException(413, f"A request holds at most {MOST_BODY_BYTES:,} bytes")
            return message

        refused = self._refused(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, within_limit, send)

    def _refused(self, headers: Headers) -> JSONResponse | None:
        if self._token is None:
            # A web page can point a name of its own at 127.0.0.1, and would then read the answers.
            host = re.sub(r":\d*$", "", headers.get("host", "localhost")).strip("[]")
            local = "Without a token, this server answers only as localhost or 127.0.0.1."
            return None if is_loopback(host) else refusal(403, local)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(given.encode("latin-1"), self._token.encode())
        if scheme.lower() == "bearer" and matches:
            return None
        needed = 'Send the token in the header "Authorization: Bearer TOKEN".'
        return refusal(401, needed, {"WWW-Authenticate": "Bearer"})
