import logging

import pytest


@pytest.fixture(autouse=True)
def _engine_logs_again():
    """The dashboard silences it for the whole process, which other tests share."""
    yield
    logging.getLogger("recengine").propagate = True
