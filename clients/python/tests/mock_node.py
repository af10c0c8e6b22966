"""A node on loopback that answers as a test tells it to."""

import contextlib
import socket
import threading

import msgpack

HANG_UP, SILENCE = object(), object()


class Refusal(dict):
    def __init__(self, code, **more):
        super().__init__(code=code, message="as the test asked", **more)


class Raw(bytes):
    """Sent in place of a reply."""


def in_turn(*answers, then=1):
    remaining = iter(answers)
    return lambda *_: next(remaining, then)


class MockNode:
    """`answer(method, world, args)` gives a result, a Refusal, Raw bytes, HANG_UP or SILENCE."""

    def __init__(self, answer=in_turn()):
        self.answer = answer
        self.seen = []
        self.tokens = []
        self._connections = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def methods(self):
        return [method for method, _, _ in self.seen]

    def close(self):
        for closing in [self._listener, *self._connections]:
            with contextlib.suppress(OSError):
                closing.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def die(self):
        """Refuses connections, but holds the port so that nothing else can answer on it."""
        place = self._listener.getsockname()
        self.close()
        self._listener = socket.socket()
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._listener.bind(place)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection = self._listener.accept()[0]
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._connections.append(connection)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _reply_to(self, method, params):
        if method == "hello":
            self.tokens.append(params[0].get("token"))
        if method in ("hello", "ping"):
            return "pong"
        self.seen.append((method, params[0] if len(params) == 2 else None, params[-1]))
        return self.answer(*self.seen[-1])

    def _serve(self, connection):
        requests = msgpack.Unpacker()
        with connection, contextlib.suppress(OSError):
            while data := connection.recv(1 << 16):
                requests.feed(data)
                for _, number, method, params in requests:
                    reply = self._reply_to(method, params)
                    if reply is HANG_UP:
                        return
                    if isinstance(reply, Raw):
                        connection.sendall(reply)
                    elif isinstance(reply, Refusal):
                        connection.sendall(msgpack.packb([1, number, reply, None]))
                    elif reply is not SILENCE:
                        connection.sendall(msgpack.packb([1, number, None, reply]))
