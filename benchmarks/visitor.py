"""A visitor who speaks Streamlit's protocol as a browser does, at a fraction of its cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

_PATIENCE = 300


class Visitor:
    def __init__(self, address: str, socket: ClientConnection, http: requests.Session) -> None:
        self._address, self._socket, self._http, self._session = address, socket, http, ""
        self._page: dict[tuple[int, ...], Any] = {}
        self._name, self.link = "", ""

    def open(self, page: str = "", **link: object) -> None:
        """Returns when the page is whole."""
        self._name, self.link = page, urlencode(link, doseq=True)
        self._run(BackMsg())

    def upload(self, name: str, data: bytes) -> None:
        """Into the first uploader of the page that is open."""
        request, message = BackMsg(), BackMsg()
        request.file_urls_request.request_id = name
        request.file_urls_request.session_id = self._session
        request.file_urls_request.file_names.append(name)
        self._socket.send(request.SerializeToString())
        while not (answer := self._receive()).HasField("file_urls_response"):
            pass
        place = answer.file_urls_response.file_urls[0]
        token = {"X-Xsrftoken": str(self._http.cookies["_streamlit_xsrf"])}
        sent = self._http.put(
            self._address + place.upload_url, files={name: (name, data)}, headers=token
        )
        sent.raise_for_status()
        widget = message.rerun_script.widget_states.widgets.add(id=self.all("file_uploader")[0].id)
        widget.file_uploader_state_value.uploaded_file_info.add(
            file_id=place.file_id, name=name, size=len(data), file_urls=place
        )
        self._run(message)

    def all(self, kind: str) -> list[Any]:
        """The page's elements of one kind, from the top."""
        elements = (self._page[path] for path in sorted(self._page))
        return [getattr(each, kind) for each in elements if each.WhichOneof("type") == kind]

    def _run(self, message: BackMsg) -> None:
        message.rerun_script.page_name, message.rerun_script.query_string = self._name, self.link
        self._socket.send(message.SerializeToString())
        while True:
            match (answer := self._receive()).WhichOneof("type"):
                case "new_session":
                    self._session, self._page = answer.new_session.initialize.session_id, {}
                case "page_info_changed":
                    self.link = answer.page_info_changed.query_string
                case "delta":
                    path = tuple(answer.metadata.delta_path)
                    inside = [other for other in self._page if other[: len(path)] == path]
                    for other in inside:
                        del self._page[other]
                    self._page[path] = answer.delta.new_element
                case "script_finished":
                    if answer.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                        return

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self._socket.recv(_PATIENCE, decode=False))


@contextmanager
def visiting(address: str) -> Iterator[Visitor]:
    with requests.Session() as http:
        http.trust_env = False  # no proxy: the server is on this computer
        http.get(f"{address}/_stcore/health").raise_for_status()
        stream = f"{address.replace('http', 'ws', 1)}/_stcore/stream"
        with connect(stream, max_size=None, ping_interval=None, proxy=None) as socket:
            yield Visitor(address, socket, http)
