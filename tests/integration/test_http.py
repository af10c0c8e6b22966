"""--http-port: health, metrics, who may ask, and its bounds."""

import base64
import contextlib
import os
import re
import socket
import subprocess

import pytest
from harness import DEADLINE, ROOT, Server, fails, pick_free_port, run_program, wait_for
from web import connect, fetch, scrape

GUARDED = ["/", "/metrics", "/viewer/main.js", "/viewer/worlds", "/viewer/frame", "/readyz"]


@pytest.fixture(scope="module")
def plain():
    with Server("--http-port", 0) as server:
        yield server


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    (folder / "write").write_text("open:sesame\n")
    (folder / "read").write_text("just-looking\n")
    flags = ["--token-file", folder / "write", "--read-token-file", folder / "read"]
    with Server("--http-port", 0, *flags) as server:
        yield server


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


def raw_status(server, request):
    with socket.create_connection(("127.0.0.1", server.http_port), DEADLINE) as connection:
        connection.sendall(request)
        with connection.makefile("rb") as reply:
            return int(reply.readline().split()[1])


def test_http_is_off_unless_asked_for(server):
    assert server.http_port is None


def test_a_busy_port_is_named(plain):
    done = run_program("carom-server", "--port", 0, "--http-port", plain.http_port)
    assert done.returncode != 0
    assert f"{plain.http_port}: address already in use" in done.stderr


@pytest.mark.parametrize("path", ["/healthz", "/healthz?ready"])
def test_probes_need_no_token_and_no_known_host(plain, locked, path):
    for server in plain, locked:
        response = fetch(server, path, {"Host": "carom.example"})
        assert (response.status, response.body) == (200, b"ok\n")


def test_metrics_count_what_happened(start_server):
    server = start_server("--http-port", 0, "--threads", 2, "--max-memory", "64M")
    first, second = server.connect(), server.connect()
    first.create('odd"} name').insert_many(bodies=[{"id": 1}, {"id": 2}])
    second.create("other").insert(id=1)
    for client in first, second, first:
        client.call("ping")
    with fails("unknown_id"):
        first.world("other").get(id=9)
    with fails("unknown_method"):
        first.call('made"up')

    expected = {
        'carom_requests_total{method="ping"}': 3,
        'carom_requests_total{method="tick"}': 0,
        'carom_request_errors_total{method="get",code="unknown_id"}': 1,
        'carom_request_errors_total{method="other",code="unknown_method"}': 1,
        'carom_request_duration_seconds_count{method="ping"}': 3,
        'carom_request_duration_seconds_bucket{method="ping",le="+Inf"}': 3,
        "carom_worlds": 2,
        "carom_bodies": 3,
        "carom_connections": 2,
        "carom_memory_limit_bytes": 64 << 20,
    }
    wait_for(lambda: expected.items() <= scrape(server).items(), "the counts")
    samples = scrape(server)
    assert 0 < samples["carom_world_memory_bytes"] <= samples["carom_memory_bytes"]
    assert samples["carom_received_bytes_total"] > 0 and samples["carom_sent_bytes_total"] > 0
    buckets = [value for name, value in samples.items() if '_bucket{method="create"' in name]
    assert buckets == sorted(buckets) and buckets[-1] == 2

    response = fetch(server, "/metrics")
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert b"odd" not in response.body and b'made"' not in response.body
    check = subprocess.run(
        ["promtool", "check", "metrics"], input=response.body, capture_output=True
    )
    assert check.returncode == 0, check.stderr

    manual = (ROOT / "docs" / "monitoring.md").read_text()
    for name in re.findall(r"# TYPE (\w+)", response.body.decode()):
        assert f"`{name}`" in manual


def test_the_ops_of_a_batch_and_their_errors_are_counted(start_server):
    server = start_server("--http-port", 0)
    world = server.connect().create("w")
    ops = [["insert", {"id": 1}], ["get", {"id": 1}], ["get", {"id": 2}], ["nothing"], ["tick"]]
    world.batch(ops=ops)
    world.batch(ops=ops, stop_on_error=True)
    expected = {
        'carom_batch_ops_total{method="insert"}': 2,
        'carom_batch_ops_total{method="get"}': 2,
        'carom_batch_ops_total{method="tick"}': 1,
        'carom_requests_total{method="get"}': 0,
        'carom_request_errors_total{method="get",code="unknown_id"}': 1,
        'carom_request_errors_total{method="insert",code="exists"}': 1,
        'carom_request_errors_total{method="other",code="unknown_method"}': 1,
    }
    assert expected.items() <= scrape(server).items()


def test_a_duration_includes_the_wait_for_the_request_before(start_server):
    server = start_server("--http-port", 0)
    world = server.connect().create("w")
    ball = {"type": "circle", "radius": 1}
    world.insert_many(bodies=[{"id": n, "shape": ball} for n in range(500)])
    world.client.pipeline([("pairs", "w"), ("ping",)])
    sums = [
        scrape(server)[f'carom_request_duration_seconds_sum{{method="{method}"}}']
        for method in ("pairs", "ping")
    ]
    assert 0 < sums[0] <= sums[1]


def test_the_alerts_fire_when_they_should():
    subprocess.run(["promtool", "test", "rules", ROOT / "docker" / "alerts.test.yml"], check=True)


def test_every_series_that_an_alert_reads_is_there_from_the_start(start_server):
    series = scrape(start_server("--http-port", 0))
    rules = (ROOT / "docker" / "alerts.yml").read_text()
    for name, labels in re.findall(r"((?:carom|process)_\w+)({.*?})?", rules):
        wanted = [name + ("{" if labels else "")]
        for label, values in re.findall(r'(\w+)=~?"(.*?)"', labels):
            wanted = [
                f'{each}.*{label}="{value}"' for each in wanted for value in values.split("|")
            ]
        for pattern in wanted:
            assert any(re.match(pattern, each) for each in series), pattern
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    assert all(f"`{name}`" in manual for name in re.findall(r"alert: (\w+)", rules))


def test_a_server_that_has_not_finished_starting_lives_but_is_not_ready(start_server, tmp_path):
    """It is kept waiting by a file that is a pipe, which it opens after its data folder."""
    os.mkfifo(tmp_path / "password")
    etcd = ["--etcd", f"127.0.0.1:{pick_free_port()}", "--etcd-user", "u", "--etcd-password-file"]
    flags = ["--http-port", 0, "--data-dir", tmp_path / "data", *etcd, tmp_path / "password"]
    server = start_server(*flags, wait=False)
    try:
        server.http_port = int(server.wait_for_log(r"http on \S+:(\d+)\D")[1])
        assert fetch(server, "/healthz").status == 200
        response = fetch(server, "/healthz?ready")
        assert (response.status, response.body) == (503, b"loading worlds\n")
    finally:
        server.kill()


@pytest.mark.parametrize(
    "authorization",
    ["Bearer open:sesame", "bearer  just-looking", basic(":just-looking"), basic("a:open:sesame")],
)
def test_either_token_lets_in(locked, authorization):
    headers = {"Authorization": authorization, "Host": "carom.example"}
    for path in "/", "/metrics", "/viewer/worlds":
        assert fetch(locked, path, headers).status == 200
    assert "sesame" not in locked.log and "looking" not in locked.log


@pytest.mark.parametrize(
    "authorization",
    [None, "Bearer", "Bearer open", "just-looking", "Basic !!", basic("just-looking:"), basic("a")],
)
def test_anything_else_is_kept_out(locked, authorization):
    for path in GUARDED:
        response = fetch(locked, path, authorization and {"Authorization": authorization})
        assert response.status == 401
        assert response.headers["WWW-Authenticate"].startswith("Basic ")


@pytest.mark.parametrize(
    "host", ["localhost:80", "127.0.0.1", "[::1]:80", "carom:7734", "carom.games.svc.cluster.local"]
)
def test_private_host_names_are_answered(plain, host):
    assert fetch(plain, "/metrics", {"Host": host}).status == 200


@pytest.mark.parametrize("host", ["a.example", "localhost.example:80", "127.0.0.1.example", "a."])
def test_public_host_names_need_a_token(plain, host):
    for path in GUARDED:
        assert fetch(plain, path, {"Host": host}).status == 403


def test_other_sites_may_link_but_not_ask(plain):
    def status(headers):
        return fetch(plain, "/viewer/worlds", headers).status

    assert status({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}) == 403
    assert status({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "empty"}) == 403
    assert status({"Origin": "http://a.example"}) == 403
    assert status({"Origin": "null"}) == 403
    assert status({"Origin": f"http://127.0.0.1:{plain.http_port}"}) == 200
    assert status({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}) == 200


def test_pages_come_with_a_strict_policy(plain):
    response = fetch(plain, "/")
    assert response.body == (ROOT / "server/http/viewer/index.html").read_bytes()
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert fetch(plain, "/", method="HEAD").body == b""
    assert fetch(plain, "/viewer/../viewer.cmake").status == 404


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "OPTIONS"])
def test_only_reading_is_allowed(plain, method):
    response = fetch(plain, "/viewer/worlds", method=method)
    assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")


def test_bodies_and_long_headers_are_refused_at_once(plain):
    start = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
    assert raw_status(plain, start + b"Content-Length: 1000000000\r\n\r\n") == 400
    assert raw_status(plain, start + b"Transfer-Encoding: chunked\r\n\r\n") == 400
    assert raw_status(plain, (start + b"Padding: ").ljust(32 * 1024, b"x")) == 431


def test_a_connection_serves_many_requests(plain):
    with contextlib.closing(connect(plain)) as connection:
        for _ in range(3):
            connection.request("GET", "/healthz")
            response = connection.getresponse()
            assert response.read() == b"ok\n" and not response.will_close


def test_stalled_clients_keep_out_neither_probes_nor_a_stop(start_server):
    server = start_server("--http-port", 0)
    with contextlib.ExitStack() as stack:
        stalled = []
        for _ in range(100):
            address = ("127.0.0.1", server.http_port)
            stalled.append(stack.enter_context(socket.create_connection(address, DEADLINE)))
            stalled[-1].sendall(b"GET /hea")
        assert fetch(server, "/healthz").status == 200
        with contextlib.suppress(ConnectionResetError):
            assert stalled[0].recv(1) == b""
        stalled[-1].sendall(b"lthz HTTP/1.0\r\n\r\n")
        assert b" 200 " in stalled[-1].recv(100)
        server.stop()


def test_a_busy_world_holds_up_only_a_few_viewers(start_server):
    server = start_server("--http-port", 0, "--max-work", 10**15)
    world = server.connect().create("busy")
    world.insert_many(
        bodies=[{"id": n, "shape": {"type": "circle", "radius": 1}} for n in range(20_000)]
    )
    minutes_of_work = [["query", {"point": [0.9, 0.9]}]] * 200_000
    world.client.send("batch", "busy", {"ops": minutes_of_work})

    with contextlib.ExitStack() as stack:
        stack.callback(server.kill)

        def is_turned_away():
            viewer = stack.enter_context(contextlib.closing(connect(server)))
            viewer.request("GET", "/viewer/extent?world=busy")
            return fetch(server, "/viewer/worlds").status == 503

        wait_for(is_turned_away, "the viewers to pile up")
        assert fetch(server, "/healthz").status == 200
        assert scrape(server)["carom_bodies"] == 20_000
