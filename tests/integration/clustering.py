"""etcd, a gate that can hold up one node's requests to it, and clusters of carom-servers."""

import base64
import contextlib
import http.client
import http.server
import json
import os
import shutil
import signal
import subprocess
import threading
import uuid

from harness import DEADLINE, ROOT, RpcError, Server, pick_free_port, wait_for

ETCD = shutil.which("etcd") or ROOT / "build" / "tools" / "bin" / "etcd"
TOKEN = "between-nodes"


def encode(text):
    return base64.b64encode(text.encode()).decode()


def decode(text):
    return base64.b64decode(text).decode()


class Etcd:
    """One member on loopback. With `tls`, an SSLContext for talking to it, it serves https."""

    def __init__(self, folder, *flags, tls=None, peer_port=None, wait=True):
        folder.mkdir(exist_ok=True)
        self.port = pick_free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.tls = tls
        self.token = None
        self.log_path = folder / "log"
        peer = f"http://127.0.0.1:{peer_port or pick_free_port()}"
        settings = {
            "--name": folder.name,
            "--data-dir": folder / "data",
            "--listen-client-urls": self.url,
            "--advertise-client-urls": self.url,
            "--listen-peer-urls": peer,
            "--initial-advertise-peer-urls": peer,
            "--initial-cluster": f"{folder.name}={peer}",
            "--heartbeat-interval": 30,
            "--election-timeout": 300,
        }
        self.command = [ETCD, *(f"{flag}={value}" for flag, value in settings.items()), *flags]
        self.start(wait)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self, wait=True):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)
        if wait:
            self.wait_ready()

    def wait_ready(self):
        def answers():
            assert self.process.poll() is None, self.log_path.read_text()
            with contextlib.suppress(OSError, ValueError):
                reply = self.call("kv/range", key=encode("ready"))
                return "header" in reply or "token" in reply["message"]

        try:
            wait_for(answers, "etcd")
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()

    def pause(self):
        """Returns once every thread has stopped."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def post(self, path, body):
        if self.tls:
            link = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)
        else:
            link = http.client.HTTPConnection("127.0.0.1", self.port)
        link.timeout = DEADLINE
        with contextlib.closing(link):
            link.request("POST", path, body, {"Authorization": self.token} if self.token else {})
            reply = link.getresponse()
            return reply.status, reply.read()

    def call(self, path, **body):
        return json.loads(self.post(f"/v3/{path}", json.dumps(body))[1])

    def pairs(self, prefix):
        """etcd's records of the keys under `prefix`, by what follows it."""
        reply = self.call("kv/range", key=encode(prefix), range_end=encode(prefix[:-1] + "0"))
        return {decode(pair["key"])[len(prefix) :]: pair for pair in reply.get("kvs", [])}


class Trap:
    """Holds the first request that `matches`: before etcd has it, or else only its answer."""

    def __init__(self, matches, before):
        self.matches = matches
        self.before = before
        self.caught = threading.Event()
        self.opened = threading.Event()
        self.passed = threading.Event()
        self.answer_is_lost = False
        self.answer_trap = None if before else self

    def wait(self):
        assert self.caught.wait(DEADLINE), "the request never came"

    def hold(self):
        self.caught.set()
        self.opened.wait(DEADLINE)

    def open(self, answer_is_lost=False):
        """Returns once etcd has had the request, whether or not its sender is still there."""
        self.answer_is_lost = answer_is_lost
        self.opened.set()
        assert self.passed.wait(DEADLINE)

    def open_but_hold_answer(self):
        """Lets a held request through to etcd, and returns the trap that holds its answer."""
        self.answer_trap = Trap(self.matches, before=False)
        self.opened.set()
        self.answer_trap.wait()
        return self.answer_trap


def having(kind, key_part):
    """Matches a transaction with such an operation on a key that has `key_part` in it."""
    return lambda body: any(
        key_part in decode(operation[kind]["key"])
        for operation in body.get("success", [])
        if kind in operation
    )


def puts(key_part):
    return having("request_put", key_part)


def reads(key_part):
    return having("request_range", key_part)


class Gate(http.server.ThreadingHTTPServer):
    """Stands between a node and etcd. While `shut`, it hangs up on every request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.relay(self, self.rfile.read(int(self.headers["Content-Length"])))

        def do_GET(self):
            if self.server.version is None:
                return self.send_error(404)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"etcdserver": self.server.version}).encode())

        def log_message(self, *_):
            pass

    def __init__(self, etcd, address=("127.0.0.1", 0), version=None):
        super().__init__(address, self.Handler)
        self.version = version
        self.etcd = etcd
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.shut = False
        self.turned_away = 0
        self._traps = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def trap(self, matches, before):
        self._traps.append(Trap(matches, before))
        return self._traps[-1]

    def relay(self, handler, body):
        if self.shut:
            self.turned_away += 1
            return
        trap = next((trap for trap in self._traps if trap.matches(json.loads(body))), None)
        if trap:
            self._traps.remove(trap)
        if trap and trap.before:
            trap.hold()
        status, reply = self.etcd.post(handler.path, body)
        if trap and trap.answer_trap:
            trap = trap.answer_trap
            trap.hold()
        if trap:
            trap.passed.set()
        if trap and trap.answer_is_lost:
            return
        with contextlib.suppress(OSError):
            handler.send_response(status)
            handler.send_header("Content-Length", str(len(reply)))
            handler.end_headers()
            handler.wfile.write(reply)


class Node(Server):
    def __init__(self, name, *flags, **options):
        self.name = name
        self.gate = None
        super().__init__("--node-name", name, *flags, **options)

    def ask(self, method, *params):
        """One request on a new connection."""
        with self.connect(TOKEN) as client:
            return client.call(method, *params)

    def outcome(self, method, *params):
        """The code of the error, "ok", or "closed" as when the lease ends meanwhile."""
        try:
            self.ask(method, *params)
        except RpcError as error:
            return error.code
        except ConnectionError:
            return "closed"
        return "ok"

    def insist(self, method, *params):
        """As ask, but again while the answer is `unavailable`, as any client would."""

        def answer():
            try:
                return [self.ask(method, *params)]
            except RpcError as error:
                if error.code != "unavailable":
                    raise

        return wait_for(answer, f"{method} on {self.name}")[0]

    def await_outcome(self, code, method, *params):
        wait_for(lambda: self.outcome(method, *params) == code, f"{code} from {self.name}")


class Cluster(contextlib.ExitStack):
    """Nodes with a token and a prefix of their own. A lease is long unless a test waits for it."""

    def __init__(self, etcd, folder):
        super().__init__()
        self.etcd = etcd
        self.folder = folder
        self.prefix = f"/test-{uuid.uuid4().hex}/"
        self.nodes = []
        (folder / "token").write_text(TOKEN)

    def flags(self, url=None, lease=60):
        flags = ["--etcd", url or self.etcd.url, "--etcd-prefix", self.prefix, "--lease", lease]
        return flags + ["--token-file", self.folder / "token"]

    def add(self, *flags, url=None, lease=60, disk=True, gated=False):
        name = "abcdefgh"[len(self.nodes)]
        gate = self.enter_context(Gate(self.etcd)) if gated else None
        if disk:
            flags += ("--data-dir", self.folder / name)
        node = Node(name, *self.flags(gate.url if gate else url, lease), *flags)
        node.gate = gate
        self.nodes.append(self.enter_context(node))
        return node

    def start(self, count, *flags, **options):
        return [self.add(*flags, **options) for _ in range(count)]

    @property
    def addresses(self):
        return [node.address for node in self.nodes]

    def keys(self, kind):
        return self.etcd.pairs(f"{self.prefix}{kind}/")

    def expire(self, node):
        """Spares a test the wait for the lease of a node that it has killed."""
        assert not node.running
        self.etcd.call("lease/revoke", ID=self.keys("nodes")[node.name]["lease"])

    def owners(self, world):
        running = [node for node in self.nodes if node.running]
        return [node for node in running if node.outcome("stats", world) == "ok"]

    def owner(self, world):
        """Waits until a node serves the world, and checks that it alone does."""
        (owner,) = wait_for(lambda: self.owners(world), f"an owner of {world}")
        return owner


def fill(node, world, count=20, **settings):
    """Makes a world that has contacts and a tick behind it, and returns its dump."""
    node.insist("create", world, settings)
    shape = {"type": "circle", "radius": 0.6}
    bodies = [{"id": n, "shape": shape, "pos": [n % 100, n // 100 * 2]} for n in range(count)]
    node.insist("insert_many", world, {"bodies": bodies})
    node.insist("tick", world)
    return node.insist("dump", world)
