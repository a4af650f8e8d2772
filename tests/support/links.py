"""What a test puts between a member and NATS, or beside them."""

import asyncio
import contextlib
import socket
import threading

import nats


class Relay:
    """A loopback port that leads to another. While not `passing`, bytes wait and neither side is told."""

    def __init__(self, port):
        self.passing = threading.Event()
        self.passing.set()
        self._target, self._sockets = port, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.passing.set()
        for one in [self._listener, *self._sockets]:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                self._sockets.append(near := self._listener.accept()[0])
                try:
                    self._sockets.append(far := socket.create_connection(("127.0.0.1", self._target)))
                except OSError:
                    near.close()
                    continue
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.passing.wait()
                sink.sendall(data)
        self.passing.wait()
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


def with_client(url, use):
    """The result of `await use(client)`, for a plain NATS client."""

    async def connected():
        client = await nats.connect(url, allow_reconnect=False)
        try:
            return await use(client)
        finally:
            await client.close()

    return asyncio.run(connected())


def traffic(url, seconds, meanwhile=lambda: None):
    """Every message that the server carries in that time."""

    async def listen(client):
        heard = asyncio.Queue()
        await client.subscribe(">", cb=heard.put)
        await client.flush()
        await asyncio.gather(asyncio.to_thread(meanwhile), asyncio.sleep(seconds))
        return [heard.get_nowait() for _ in range(heard.qsize())]

    return with_client(url, listen)
