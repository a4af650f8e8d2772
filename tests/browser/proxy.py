"""A reverse proxy on loopback, with the faults of real tunnels."""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.browser.chromium import OUTSIDE_NAME


class Proxy(ThreadingHTTPServer):
    """It leads to the port `target`. While `buffers`, it passes an answer on only once that has ended.

    A request whose path holds the text `loses` is never answered.
    """

    def __init__(self, name=OUTSIDE_NAME):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.address = f"http://{name}:{self.server_port}"
        self.target, self.buffers, self.loses = None, False, None
        self.outages, self.lost, self.closed = 0, [], threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def go_silent(self):
        """Whatever is under way, or is asked before `come_back`, is never answered and never closed."""
        self.loses = "/"
        self.outages += 1

    def come_back(self):
        self.loses = None


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy, outages = self.server, self.server.outages
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if proxy.loses and proxy.loses in self.path:
            proxy.lost.append(self.path)
        else:
            with contextlib.suppress(OSError, http.client.HTTPException):
                self._relay(body, lambda: proxy.outages == outages)
            if proxy.outages == outages:
                return
        proxy.closed.wait()

    def do_POST(self):
        self.do_GET()

    def _relay(self, body, is_heard):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.target)) as upstream:
            try:
                upstream.request(self.command, self.path, body, {**self.headers, "X-Forwarded-For": "192.0.2.7"})
            except ConnectionRefusedError:
                return self.send_error(502)
            answer = upstream.getresponse()
            pieces = [answer.read()] if self.server.buffers else iter(answer.read1, b"")
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            for piece in pieces:
                if not is_heard():
                    break
                self.wfile.write(piece)
            return None

    def log_message(self, *_):
        pass
