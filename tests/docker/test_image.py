"""The image, built and run. `./dev docker-test` chooses the engine."""

import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from engines import Buildah, Docker, output


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    kind = {"docker": Docker, "buildah": Buildah}[os.environ["ENGINE"]]
    made = kind(tmp_path_factory.mktemp("engine"))
    yield made
    made.remove()


class Container:
    def __init__(self, engine, log):
        self.engine = engine
        self.log = log
        with socket.create_server(("127.0.0.1", 0)) as one:
            with socket.create_server(("127.0.0.1", 0)) as other:
                self.port, self.http_port = one.getsockname()[1], other.getsockname()[1]

    def attempt(self, *command):
        return subprocess.run(self.engine.inside(*command), capture_output=True, text=True)

    def is_healthy(self):
        return self.attempt(*self.engine.config["Healthcheck"]["Test"][1:]).returncode == 0

    def read(self, path):
        return output(*self.engine.inside("cat", path))

    def cli(self, *words):
        return self.attempt("carom-cli", "--port", str(self.port), *words)

    def call(self, *words):
        done = self.cli("--token-file", "/data/token", *words)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def http_status(self, path, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        request = urllib.request.Request(f"http://127.0.0.1:{self.http_port}{path}", None, headers)
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).status
        except urllib.error.HTTPError as error:
            return error.code

    @contextmanager
    def running(self, *flags, settings=()):
        ports = [f"CAROM_PORT={self.port}", f"CAROM_HTTP_PORT={self.http_port}"]
        with self.log.open("w") as log:
            self.engine.start([self.port, self.http_port], [*ports, *settings], flags, log)
        try:
            deadline = time.monotonic() + 60
            while not self.is_healthy():
                assert self.engine.runner.poll() is None, self.log.read_text()
                assert time.monotonic() < deadline, self.log.read_text()
                time.sleep(0.2)
            yield
        finally:
            status = self.engine.stop()
        assert status == 0, self.log.read_text()
        assert not self.is_healthy()


@pytest.fixture
def container(engine, tmp_path):
    return Container(engine, tmp_path / "log")


def test_by_default_it_is_locked_with_a_random_token_and_not_root(container):
    with container.running():
        token = container.read("/data/token")
        assert len(token) == 64
        assert "/data/token" in container.log.read_text()
        assert "unauthorized" in container.cli("worlds").stderr
        assert container.http_status("/metrics") == 401
        assert container.call("ping") == "pong"
        assert container.attempt("stat", "-c", "%u %a", "/data/token").stdout == "7733 600\n"
    assert token not in container.log.read_text()


def test_a_query_and_the_token_outlast_a_restart(container):
    with container.running():
        token = container.read("/data/token")
        container.call("create", "level", '{"durable": true}')
        container.call("insert", "level", '{"id": 7, "shape": {"type": "circle", "radius": 1}}')
    with container.running():
        assert container.read("/data/token") == token
        assert container.call("query", "level", '{"point": [0.5, 0]}') == [7]


def test_the_read_only_token_for_prometheus(container):
    with container.running(settings=["CAROM_READ_TOKEN_FILE=/read-token/token"]):
        token = container.read("/read-token/token")
        assert token != container.read("/data/token")
        assert container.http_status("/metrics", token) == 200
        refused = container.cli("--token-file", "/read-token/token", "create", "other")
        assert "unauthorized" in refused.stderr


def test_it_trusts_the_usual_certificate_authorities(container):
    with container.running():
        assert "BEGIN CERTIFICATE" in container.read("/etc/ssl/certs/ca-certificates.crt")


def test_it_is_open_only_when_told(container):
    with container.running("--no-auth"):
        assert container.cli("ping").returncode == 0
    with container.running(settings=["CAROM_NO_AUTH=false"]):
        assert "unauthorized" in container.cli("worlds").stderr
