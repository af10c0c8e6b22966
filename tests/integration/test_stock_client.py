"""Neovim's MessagePack-RPC client, which knows nothing of Carom, can use the server."""

import subprocess
import sys

from harness import DEADLINE

# It takes over the signals and the event loop, so it gets a process of its own.
SCRIPT = """
import sys
from pynvim.msgpack_rpc import tcp_session

port, world = int(sys.argv[1]), sys.argv[2]
session = tcp_session("127.0.0.1", port)
session.error_wrapper = lambda error: LookupError(error["code"])
assert session.request("ping") == "pong"
assert session.request("create", world) is True
body = {"id": 1, "pos": [5, 0], "shape": {"type": "circle", "radius": 1}}
session.request("insert", world, body, async_=True)
assert session.request("raycast", world, {"origin": [0, 0], "dir": [1, 0]})["t"] == 4
try:
    session.request("get", world, {"id": 2})
except LookupError as error:
    print(error)
"""


def test_pynvim(server, client, world_name):
    name = world_name()
    command = [sys.executable, "-c", SCRIPT, str(server.port), name]
    done = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE)
    assert (done.returncode, done.stdout) == (0, "unknown_id\n"), done.stderr
    assert client.world(name).query(point=[5, 0]) == [1]
