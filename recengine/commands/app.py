import os
import runpy
import sys
from typing import Annotated

import typer

from recengine.reading.limits import LIMITS
from recengine.runtime.locations import PROJECT
from recengine.runtime.units import MEGABYTE


def app(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open it in a browser.")] = True,
) -> None:
    """Start the dashboard, for this computer only (127.0.0.1)."""
    from recengine.runtime.app_settings import Settings

    for name, value in local_environment().items():
        os.environ.setdefault(name, value)
    Settings.from_environment()  # a mistake is told here, and not on the first page
    options = ["--server.address=127.0.0.1"]
    options += [f"--server.port={port}"] if port else []
    options += [] if browser else ["--server.headless=true"]
    # In this process, so that stopping the command stops the server, on every system.
    sys.argv = ["streamlit", "run", str(PROJECT / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")


def local_environment() -> dict[str, str]:
    """The larger limits for one's own computer."""
    from recengine.runtime.app_settings import variable
    from recengine.runtime.machine import memory

    settings = {
        "memory_mb": int(0.7 * memory() / MEGABYTE),
        "max_ratings": LIMITS.ratings,
        "max_fit_seconds": 24 * 3_600,
        "keep_minutes": 24 * 60,
    }
    upload = {"STREAMLIT_SERVER_MAX_UPLOAD_SIZE": str(LIMITS.file_megabytes)}
    return upload | {variable(name): str(value) for name, value in settings.items()}
