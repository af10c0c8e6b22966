"""A carom-server process and a bare MessagePack-RPC client, for black-box tests.

The client shares no code with the project's own, so that a mistake on both ends cannot hide.
"""

import contextlib
import os
import re
import signal
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import msgpack
import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("CAROM_BIN", ROOT / "build" / "bin"))
DEADLINE = 60  # seconds; only a failing test waits this long
NONE = 0xFFFFFFFF

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")


def u32(values):
    """Packs numbers as a column."""
    values = list(values)
    return struct.pack(f"<{len(values)}I", *values)


def f32(values):
    """Packs numbers, or vecs, as a column."""
    flat = [x for item in values for x in (item if isinstance(item, (list, tuple)) else [item])]
    return struct.pack(f"<{len(flat)}f", *flat)


def from_u32(column):
    return [value for (value,) in struct.iter_unpack("<I", column)]


def from_f32(column):
    return [value for (value,) in struct.iter_unpack("<f", column)]


def from_pairs(column):
    """Unpacks a pair column into (a, b) tuples."""
    return list(struct.iter_unpack("<II", column))


def wait_for(condition, what="the condition", timeout=DEADLINE):
    """Polls until `condition()` gives something true, and returns that."""
    end = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < end, f"waited {timeout} s for {what}"
        time.sleep(0.01)
    return result


def pick_free_port():
    """For a port that must be known in advance; `--port 0` is safer where it will do."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment(extra=None):
    """The tests' environment, without the developer's own settings for Carom."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("CAROM_")}
    return kept | {name: str(value) for name, value in (extra or {}).items()}


def run_program(name, *arguments, env=None, **options):
    """Runs one of the built programs to its end, and returns its status and output as text."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        [BIN / name, *map(str, arguments)],
        env=environment(env),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=DEADLINE,
        **options,
    )
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr
    return done


class RpcError(Exception):
    """An error reply. `error` is the whole map."""

    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.error = error
        self.code = error["code"]
        self.message = error["message"]


@contextlib.contextmanager
def fails(code, *words):
    """Expects the block to get the error `code`, with each of `words` in its message."""
    with pytest.raises(RpcError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    for word in words:
        assert str(word) in caught.value.message, caught.value


class Client:
    """One connection, to a loopback port or to the path of a Unix socket."""

    def __init__(self, address, token=None):
        if isinstance(address, int):
            self.socket = socket.create_connection(("127.0.0.1", address), DEADLINE)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.settimeout(DEADLINE)
            self.socket.connect(str(address))
        self.notices = []  # the notifications passed over on the way to a response
        self._unpacker = msgpack.Unpacker(strict_map_key=False, max_buffer_size=1 << 30)
        self._last_id = 0
        if token is not None:
            self.call("hello", {"token": token})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.socket.close()

    def send_raw(self, data):
        self.socket.sendall(data)

    def send(self, method, *params):
        """Sends a request without waiting, and returns its msgid."""
        self._last_id += 1
        self.send_raw(msgpack.packb([0, self._last_id, method, params]))
        return self._last_id

    def notify(self, method, *params):
        self.send_raw(msgpack.packb([2, method, params]))

    def receive(self):
        """The next message of any kind, or None once the server has closed the connection."""
        while True:
            for message in self._unpacker:
                return message
            try:
                data = self.socket.recv(1 << 18)
            except ConnectionResetError:
                return None
            if not data:
                return None
            self._unpacker.feed(data)

    def response(self, msgid):
        """The next response as (error, result). It must be the one to `msgid`."""
        while (message := self.receive()) and message[0] == 2:
            self.notices.append(message)
        if message is None:
            raise ConnectionError(f"the server closed the connection; it said {self.notices}")
        assert message[:2] == [1, msgid], message
        return message[2], message[3]

    def result(self, msgid):
        """The result of the next response, or its error raised as RpcError."""
        error, result = self.response(msgid)
        if error is not None:
            raise RpcError(error)
        return result

    def call(self, method, *params):
        """As in call("ping"), call("hello", {...}) or call("get", "world", {"id": 1})."""
        return self.result(self.send(method, *params))

    def pipeline(self, requests):
        """Sends every (method, *params) in one write, then returns an (error, result) for each.

        Nothing is read meanwhile, so megabytes each way would wait on the server's back-pressure.
        """
        first = self._last_id + 1
        messages = [[0, first + n, method, params] for n, (method, *params) in enumerate(requests)]
        self._last_id += len(messages)
        self.send_raw(b"".join(map(msgpack.packb, messages)))
        return [self.response(message[1]) for message in messages]

    def world(self, name):
        """A handle on a world, which need not exist."""
        return World(self, name)

    def create(self, name, **args):
        world = self.world(name)
        world.create(**args)
        return world


class World:
    """Any world method as an attribute: world.get(id=1), or world.list({"from": 5})."""

    def __init__(self, client, name):
        self.client = client
        self.name = name

    def call(self, method, args=None, /, **more):
        return self.client.call(method, self.name, {**(args or {}), **more})

    def __getattr__(self, method):
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda args=None, /, **more: self.call(method, args, **more)


class Server:
    """A carom-server that is ready once this returns, on a free port unless `flags` name one.

    `env` adds variables, and other keywords go to Popen. With `wait=False`, call wait_ready().
    """

    def __init__(self, *flags, env=None, wait=True, **popen):
        self.flags = [str(flag) for flag in flags]
        self.env = environment(env)
        self.port = None
        self.http_port = None
        self.process = None
        self._popen = popen
        self._clients = []
        self._output = tempfile.TemporaryFile("a+b")
        self._run_offset = 0
        self.start(wait)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def pid(self):
        return self.process.pid

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def log(self):
        """All that the server has written, over every restart."""
        return self._log_from(0)

    def _log_from(self, offset):
        descriptor = self._output.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, offset).decode(errors="replace")

    def _arguments(self):
        arguments = list(self.flags)
        if "--port" not in arguments and "CAROM_PORT" not in self.env:
            arguments += ["--port", "0"]
        for flag, port in (("--port", self.port), ("--http-port", self.http_port)):
            if port and flag in arguments:
                arguments[arguments.index(flag) + 1] = str(port)
        return arguments

    def start(self, wait=True):
        """Starts it, with `flags` as they are now, on the ports that it had before."""
        assert self.process is None or not self.running
        self._run_offset = os.fstat(self._output.fileno()).st_size
        self.process = subprocess.Popen(
            [BIN / "carom-server", *self._arguments()],
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            **self._popen,
        )
        self._end_expected = False
        if wait:
            self.wait_ready()

    def wait_ready(self):
        try:
            self.port = int(self.wait_for_log(r"listening on \S+:(\d+)\D")[1])
        except BaseException:
            self.kill()
            raise
        http = re.search(r"http on \S+:(\d+)", self._log_from(self._run_offset))
        self.http_port = int(http[1]) if http else None

    def wait_for_log(self, pattern):
        """Waits for a regular expression in the log since the last start; returns the match."""

        def search():
            running = self.running
            match = re.search(pattern, self._log_from(self._run_offset))
            assert match or running, f"carom-server exited {self.process.returncode}:\n{self.log}"
            return match

        return wait_for(search, f"{pattern!r} in the log")

    def connect(self, token=None):
        """A new connection, which close() closes."""
        self._clients.append(Client(self.port, token))
        return self._clients[-1]

    def wait(self):
        """Waits for the process to end, checks its log, and returns its exit status."""
        self._end_expected = True
        try:
            status = self.process.wait(DEADLINE)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"carom-server did not exit:\n{self.log}") from None
        assert not SANITIZER_REPORT.search(self.log), self.log
        return status

    def stop(self):
        """SIGTERM, which must end in exit status 0."""
        # Not after: a SIGCONT would undo the stop with which LeakSanitizer begins, and hang it.
        self.resume()
        self.process.terminate()
        status = self.wait()
        assert status == 0, f"carom-server exited {status}:\n{self.log}"

    def interrupt(self):
        """SIGINT, which does not drain, and keeps only durable worlds."""
        self.process.send_signal(signal.SIGINT)
        assert self.wait() == 0, self.log

    def kill(self):
        self.process.kill()
        self.wait()

    def pause(self):
        """SIGSTOP; returns once every thread has stopped."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def restart(self):
        """Stops it if it runs, and starts it again. Old connections are dead."""
        if not self._end_expected:
            self.stop()
        self.start()

    def close(self):
        """Stops it. Fails if it had died, unless by stop(), kill() or before a wait()."""
        try:
            for client in self._clients:
                client.close()
            if not self._end_expected:
                self.stop()
        finally:
            print(self.log, end="")  # pytest shows this beside a failure
            self._output.close()
