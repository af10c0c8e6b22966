"""A node on loopback that follows the rules of a case in script.json."""

import contextlib
import socket
import struct
import threading

import msgpack

TOKEN = "secret"


def error(code, **more):
    return {"code": code, "message": "as scripted", **more}


def id_of(method, args):
    if method == "batch":
        return id_of(*args["ops"][0])
    if method == "sweep_many":
        ids = args["ids"]
        return ids[0] if isinstance(ids, list) else struct.unpack("<I", ids)[0]
    return args.get("id", args.get("history"))


def result_of(method, args):
    if method == "batch":
        return [[None, result_of(*args["ops"][0])]]
    if method == "sweep_many":
        ids, vec = struct.pack("<I", id_of(method, args)), bytes(8)
        return {"ids": ids, "t": bytes(4), "pos": vec, "points": vec, "normals": vec}
    return {"query": [args.get("id")], "remove": args.get("id"), "stats": {}}.get(method, True)


class ScriptedNode:
    def __init__(self, rules, case, peers):
        self.asked, self.ran, self.connections = [], [], []
        self._case, self._peers = case, peers
        self._rules = [] if rules == "down" else [dict(rule) for rule in rules]
        self._dead = rules == "down"
        # A node that is down still holds its port, so that nothing else can answer on it.
        self._listener = self._bound(0)
        self._port = self._listener.getsockname()[1]
        self.address = f"127.0.0.1:{self._port}"
        if not self._dead:
            self._listener.listen()
            threading.Thread(target=self._accept, args=[self._listener], daemon=True).start()

    @staticmethod
    def _bound(port):
        made = socket.socket()
        made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        made.bind(("127.0.0.1", port))
        return made

    def close(self):
        for closing in [self._listener, *self.connections]:
            with contextlib.suppress(OSError):
                closing.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self, listener):
        with contextlib.suppress(OSError):
            while True:
                connection = listener.accept()[0]
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections.append(connection)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _rule_for(self, world, id):
        for rule in self._rules:
            matches = rule.get("id", id) == id and rule.get("world", world) == world
            if matches and rule.get("times") != 0:
                rule["times"] = rule.get("times", -1) - 1
                return rule
        return {}

    def _reports(self):
        return [
            {"name": name, "address": self._peers[name].address, "worlds": 1}
            | {"load": 0 if load == "draining" else load, "draining": load == "draining"}
            for name, load in self._case.get("loads", {}).items()
        ]

    def _answer(self, method, params):
        """An error and a result, or something to do instead."""
        if method in ("hello", "ping", "nodes"):
            return None, {"hello": {}, "ping": "pong", "nodes": self._reports()}[method]
        world, args = (*params, {})[:2]
        id = id_of(method, args)
        # A client may ask for `stats` of its own accord, to find a world.
        noted = [id] * (method != "stats")
        self.asked += noted
        rule = self._rule_for(world, id)
        if "do" in rule:
            return rule["do"]
        if "refuse" in rule:
            return error(rule["refuse"]), None
        if "moved" in rule:
            peer = self._peers.get(rule["moved"])
            return error("moved", address=peer.address if peer else rule["moved"]), None
        self.ran += noted
        return None, result_of(method, args)

    @staticmethod
    def _requests(connection):
        requests = msgpack.Unpacker()
        while data := connection.recv(1 << 16):
            requests.feed(data)
            yield from requests

    def _serve(self, connection):
        admitted = "token" not in self._case
        with connection, contextlib.suppress(OSError):
            for _, number, method, params in self._requests(connection):
                if method == "hello" and not admitted:
                    admitted = params[0].get("token") == TOKEN
                answer = self._answer(method, params) if admitted else (error("unauthorized"), None)
                match answer:
                    case (refusal, result):
                        connection.sendall(msgpack.packb([1, number, refusal, result]))
                    case "nonsense":
                        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
                    case "wrong id":
                        connection.sendall(msgpack.packb([1, number + 9, None, 1]))
                    case "turn away":
                        connection.sendall(msgpack.packb([2, "error", [error("too_large")]]))
                        # Closing over unread bytes would reset the connection and lose the error.
                        connection.shutdown(socket.SHUT_WR)
                        while connection.recv(1 << 16):
                            pass
                        return
                    case "die":
                        self.close()
                        self._listener = self._bound(self._port)
                        return
                    case "hang up":
                        return
                    case other:
                        assert other == "silence"
