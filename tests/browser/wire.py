"""Repeats a click on the way to the server, as the second half of a double click does on a slow line."""


class Wire:
    """Stands between a tab and the server from the tab's next load on."""

    def __init__(self, page):
        self.page, self.sent, self.received = page, [], []
        page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, tab):
        self.server = server = tab.connect_to_server()
        tab.on_message(lambda frame: (self.sent.append(frame), server.send(frame)))
        server.on_message(lambda frame: (self.received.append(frame), tab.send(frame)))

    def answer_to(self, request):
        """Send one of the tab's earlier requests again, and return what the server says to it."""
        self.received.clear()
        self.server.send(request)
        # The right answer is none, so there is no event to wait for.
        self.page.wait_for_timeout(2000)
        return b"".join(self.received)
