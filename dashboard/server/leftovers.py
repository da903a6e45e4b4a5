"""What Streamlit keeps of closed tabs and of downloads until somebody else comes or goes."""

import gc
import logging

from streamlit import runtime


def clear() -> None:
    """On a quiet server, their buttons would keep a visitor's data for good."""
    if not runtime.exists():
        return
    server = runtime.get_instance()
    try:
        sessions = server._session_mgr
        with sessions._storage_lock:  # type: ignore[attr-defined]
            sessions._session_storage._cache.expire()  # type: ignore[attr-defined]
    except AttributeError:  # there is no public way, and the sweep must outlive this one
        logging.getLogger("dashboard").warning("This Streamlit keeps closed tabs in another way.")
    gc.collect()  # a tab gives up its downloads when it is collected
    server.media_file_mgr.remove_orphaned_files()
