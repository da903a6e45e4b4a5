"""The routes. Each answers on the event loop itself: a list takes less time than a thread would."""

import gc
import socket
import sys
import threading
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

import recengine
from recengine.errors import InputError, OptionError, UnknownIdError
from recengine.recommending.serving import messages
from recengine.recommending.serving.guard import Guard, check_access, refusal
from recengine.recommending.serving.query_string import QueryString
from recengine.recommending.serving.watching import Watched
from recengine.runtime.text import quoted


def application(watched: Watched, token: str | None = None) -> FastAPI:
    api = FastAPI(
        title="recengine",
        summary="Lists, similar items and explained predictions from one model file.",
        version=recengine.__version__,
        # The pages that show the description would fetch their scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": messages.Error, "description": "One sentence on the cause."}},
        exception_handlers=dict.fromkeys(
            [InputError, RequestValidationError, HTTPException], _refuse
        ),
    )
    api.add_middleware(Guard, token=token)
    for_user = QueryString(messages.UserRequest)

    @api.get("/recommend", response_model=messages.ListAnswer, openapi_extra=for_user.openapi)
    async def list_for_a_user(request: Request) -> Response:
        return JSONResponse(watched.answers.for_user(for_user.read(request)))

    @api.post("/recommend", response_model=messages.ListAnswer)
    async def list_for_a_history(asked: messages.HistoryRequest) -> Response:
        return JSONResponse(watched.answers.for_history(asked))

    @api.get("/similar", response_model=messages.ListAnswer)
    async def items_like_this_one(asked: Annotated[messages.SimilarRequest, Query()]) -> Response:
        return JSONResponse(watched.answers.similar(asked))

    @api.get("/predict", response_model=messages.PredictionAnswer)
    async def explained_prediction(asked: Annotated[messages.PairRequest, Query()]) -> Response:
        return JSONResponse(watched.answers.prediction(asked))

    @api.get("/health")
    async def health() -> messages.Health:
        answers = watched.answers
        return messages.Health(
            status="ok",
            method=answers.model.label,
            digest=answers.digest,
            release=recengine.__version__,
            problem=watched.problem,
        )

    return api


def serve_model(path: Path, host: str, port: int, token: str | None) -> None:
    """Until the process is stopped."""
    check_access(host, token)
    watched, stop = Watched(path), threading.Event()
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise OptionError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"[{host}]" if ":" in host else host
    label, port = watched.answers.model.label, listener.getsockname()[1]
    print(f"Serving {label} at http://{address}:{port}", file=sys.stderr, flush=True)
    gc.freeze()  # a search of all the libraries' objects would stall a request
    threading.Thread(target=watched.follow, args=[stop], daemon=True).start()
    # No access log, as its addresses would hold the users' ids.
    config = uvicorn.Config(
        application(watched, token), access_log=False, log_level="warning", ws="none"
    )
    try:
        uvicorn.Server(config).run([listener])
    finally:
        stop.set()


async def _refuse(_: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}.", error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:] if first["type"] != "json_invalid" else ()))
        return refusal(422, f"{quoted(place) if place else 'The body'}: {first['msg']}.")
    return refusal(404 if isinstance(error, UnknownIdError) else 400, str(error))
