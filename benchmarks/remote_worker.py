"""A worker whose browser is on another computer: the server gets its requests, and nothing is drawn here."""

import re
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect


class RemoteWorker:
    """Each step lasts until the whole page has arrived."""

    def __init__(self, socket: ClientConnection, number: int) -> None:
        self._socket, self._number = socket, number
        self._elements: list[Any] = []
        self.case_id = ""

    @classmethod
    async def connected(cls, url: str, cookies: dict[str, str], number: int) -> "RemoteWorker":
        socket = await connect(
            f"{url.replace('http', 'ws', 1)}/_stcore/stream",
            origin=url,
            subprotocols=["streamlit", cookies["_streamlit_xsrf"]],
            additional_headers={"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())},
            max_size=None,
            proxy=None,
        )
        worker = cls(socket, number)
        await worker.open_inbox()
        return worker

    async def open_inbox(self) -> None:
        await self._load(BackMsg())
        assert "up-entry" in self._html

    async def open_case(self) -> None:
        listed = list(dict.fromkeys(re.findall(r"case\?id=([\w-]+)", self._html)))
        self.case_id = listed[self._number + 1]
        await self._load(self._case_request())
        assert "up-conversation" in self._html

    async def decide(self, reason: str) -> bool:
        """Whether the page says that it is saved."""
        request = self._case_request()
        widgets = request.rerun_script.widget_states.widgets
        status = widgets.add(id=self._id("button_group", f"status-{self.case_id}"))
        status.string_array_value.data.append("Closed")
        widgets.add(id=self._id("text_area", f"reason-{self.case_id}"), string_value=reason)
        widgets.add(id=self._id("button", "action-decide"), trigger_value=True)
        await self._load(request)
        saved = "The decision is logged" in self._html
        assert saved or "changed in another window" in self._html
        return saved

    @property
    def _html(self) -> str:
        return "".join(element.html.body for element in self._elements)

    def _id(self, kind: str, key: str) -> str:
        return next(id for element in self._elements if key in (id := getattr(element, kind).id))

    def _case_request(self) -> BackMsg:
        return BackMsg(rerun_script={"page_name": "case", "query_string": f"id={self.case_id}"})

    async def _load(self, request: BackMsg) -> None:
        request.rerun_script.SetInParent()
        await self._socket.send(request.SerializeToString())
        self._elements = []
        async for frame in self._socket:
            answer = ForwardMsg.FromString(frame)
            if answer.HasField("script_finished"):
                return
            self._elements.append(answer.delta.new_element)
