"""What Streamlit keeps of closed tabs and of downloads until somebody else comes or goes."""

import gc
import logging
from typing import Any

from streamlit import runtime

_tabs: dict[str, Any] = {}
"""The sessions that were open, or could still come back, at the last look."""


def clear() -> None:
    """On a quiet server, their buttons would keep a visitor's data for good."""
    if not runtime.exists():
        return
    server = runtime.get_instance()
    try:
        _end_closed_tabs(server._session_mgr)
    except AttributeError:  # there is no public way, and the sweep must outlive this one
        logging.getLogger("dashboard").warning("This Streamlit keeps closed tabs in another way.")
    gc.collect()
    server.media_file_mgr.remove_orphaned_files()


def _end_closed_tabs(sessions: Any) -> None:
    """Streamlit leaves that to the garbage collector, which `gc.freeze` keeps from the first."""
    with sessions._storage_lock:
        expired = [info for _, info in sessions._session_storage._cache.expire()]
        listed = [*sessions.list_active_sessions(), *sessions._session_storage.list()]
    _tabs.update({info.session.id: info.session for info in (*expired, *listed)})
    for closed in _tabs.keys() - {info.session.id for info in listed}:
        session = _tabs.pop(closed)
        session.shutdown()
        session.session_state.clear()
