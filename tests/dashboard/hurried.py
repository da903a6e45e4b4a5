"""The dashboard, on which data is kept for seconds, and a test can see what is still in memory.

The first argument is a file, which lists the uploaded files and the small ratings at each sweep.
"""

import gc
import sys
from pathlib import Path

from streamlit.web.cli import main

from dashboard.server import leftovers, upload_store
from dashboard.server.uploads import File
from recengine.dataset.ratings import Ratings

census, clear = Path(sys.argv.pop(1)), leftovers.clear


def clear_and_count():
    clear()
    alive = [each for each in gc.get_objects() if type(each) in (File, Ratings)]
    files = [each.name for each in alive if isinstance(each, File)]
    theirs = [each for each in alive if isinstance(each, Ratings) and 11 < len(each) < 1_000]
    census.write_text(" ".join([*files, *["ratings"] * bool(theirs), "."]))


leftovers.clear, upload_store.UPLOADS.minutes, upload_store._SWEEP_SECONDS = clear_and_count, 0.2, 1
main()
