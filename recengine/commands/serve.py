from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def serve(
    model: Annotated[Path, Argument(help="A file from `recengine fit`. Replace it at any time.")],
    host: Annotated[str, Option(help="Any other address needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="RECENGINE_TOKEN", help="What every request has to bring.")
    ] = None,
) -> None:
    """Answer requests for lists and predictions, as JSON over HTTP."""
    from recengine.recommending.serving.api import serve_model

    serve_model(model, host, port, token)
