"""Reaching etcd: several endpoints, TLS, its own authentication, and wrong settings."""

import contextlib
import ssl
import subprocess

import pytest
from clustering import Cluster, Etcd, Gate, encode, fill, having
from harness import Server, pick_free_port, run_program, wait_for


def refusal(*flags):
    done = run_program("carom-server", "--port", 0, *flags)
    assert done.returncode != 0
    return done.stderr


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--etcd", "ftp://127.0.0.1:{port}"], "no http or https URL"),
        (["--etcd", ","], "URLs"),
        (["--etcd", "127.0.0.1:port"], "cannot use"),
        (["--etcd", "http://me:secret@127.0.0.1:{port}"], "--etcd-user"),
        (["--etcd-user", "me"], "--etcd-password-file"),
        (["--etcd-user", "me", "--etcd-password-file", "{missing}"], "missing"),
        (["--etcd-ca-file", "{present}"], "must be https"),
        (["--etcd", "https://127.0.0.1:{port}", "--etcd-ca-file", "{missing}"], "missing"),
        (["--etcd-key-file", "{present}"], "--etcd-cert-file"),
        (["--etcd-prefix", "x" * 129], "--etcd-prefix"),
        (["--advertise", "no-port"], "HOST:PORT"),
        (["--advertise", "0.0.0.0:7733"], "--advertise"),
    ],
)
def test_wrong_settings_are_named(etcd, tmp_path, flags, cause):
    (tmp_path / "present").write_text("text")
    values = {"port": etcd.port, "present": tmp_path / "present", "missing": tmp_path / "missing"}
    flags = [flag.format(**values) for flag in flags]
    said = refusal(*flags) if "--etcd" in flags else refusal("--etcd", etcd.url, *flags)
    assert cause in said and "secret" not in said


@pytest.fixture(scope="module", autouse=True)
def twin(etcd, tmp_path_factory):
    """A node whose name is taken. It waits for six seconds, while the other tests run."""
    with Cluster(etcd, tmp_path_factory.mktemp("twin")) as cluster:
        cluster.add()
        with Server(*cluster.flags(lease=1), "--node-name", "a", wait=False) as waiting:
            yield waiting
            waiting.kill()


def test_nodes_go_on_while_any_one_member_is_down(tmp_path):
    ports = {f"member{n}": pick_free_port() for n in range(3)}
    peers = ",".join(f"{name}=http://127.0.0.1:{port}" for name, port in ports.items())
    with contextlib.ExitStack() as stack:
        members = [
            stack.enter_context(
                Etcd(tmp_path / name, f"--initial-cluster={peers}", peer_port=port, wait=False)
            )
            for name, port in ports.items()
        ]
        for member in members:
            member.wait_ready()
        cluster = stack.enter_context(Cluster(members[0], tmp_path))
        a, b = cluster.start(2, url=",".join(member.url for member in members))
        fill(a, "w")
        for number, member in enumerate(members):
            member.kill()
            assert a.ask("tick", "w")["tick"] == number + 2
            assert a.insist("create", f"new-{number}") is True
            b.await_outcome("moved", "stats", f"new-{number}")
            member.start()


@pytest.mark.parametrize("version", ["3.3.25", "2.3.8"])
def test_an_etcd_before_3_4_is_refused(etcd, version):
    with Gate(etcd, version=version) as gate:
        assert f"it is etcd {version}, and Carom needs 3.4 or later" in refusal("--etcd", gate.url)


@pytest.mark.parametrize(
    "version, warnings",
    [("3.4.0", 1), ("3.5.27", 1), ("3.5.28", 0), ("3.6.0-rc.1", 0), ("3.10.1", 0), ("?", 0)],
)
def test_an_etcd_before_3_5_28_is_warned_of_once(etcd, cluster, version, warnings):
    with Gate(etcd, version=version) as gate:
        node = cluster.add(url=gate.url)
        node.insist("create", "match")
        node.stop()
        assert node.log.count("use 3.5.28 or later") == warnings


def test_drop_answers_while_etcd_is_silent_and_frees_the_name_later(cluster):
    node = cluster.add(gated=True)
    for name in "live", "over":
        node.insist("create", name)
    trap = node.gate.trap(having("request_delete_range", "worlds/over"), before=True)
    assert node.ask("drop", "over")
    trap.wait()
    # To have waited out a request's usual timeout would have made this `unavailable`.
    assert node.ask("create", "next")
    wait_for(lambda: set(cluster.keys("worlds")) == {"live", "next"}, "the key to go")

    assert node.ask("create", "over")
    trap.open()
    assert "over" in cluster.keys("worlds")


def make_certificate(folder, name, issuer=None):
    """Returns its path and that of its key. etcd's gateway refuses one with a common name."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-days", "2", "-subj", f"/O={name}", "-out", certificate, "-keyout", key]
    if issuer:
        command += ["-CA", issuer[0], "-CAkey", issuer[1]]
        command += [
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-addext",
            "basicConstraints=CA:FALSE",
        ]
    else:
        command += ["-addext", "keyUsage=keyCertSign"]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def test_tls_with_client_certificates(tmp_path):
    authority = make_certificate(tmp_path, "authority")
    stranger = make_certificate(tmp_path, "stranger")
    certificate, key = make_certificate(tmp_path, "member", authority)
    context = ssl.create_default_context(cafile=authority[0])
    context.load_cert_chain(certificate, key)
    serving = [f"--cert-file={certificate}", f"--key-file={key}", "--client-cert-auth"]
    identity = ["--etcd-cert-file", certificate, "--etcd-key-file", key]

    etcd = Etcd(tmp_path / "etcd", *serving, f"--trusted-ca-file={authority[0]}", tls=context)
    with etcd, Cluster(etcd, tmp_path) as cluster:
        a, b = cluster.start(2, "--etcd-ca-file", authority[0], *identity)
        dump = fill(a, "w")
        assert a.insist("migrate", "w", {"to": "b"}) and b.ask("dump", "w") == dump
        flags = cluster.flags(lease=1)
        assert "certificate" in refusal(*flags, "--etcd-ca-file", stranger[0], *identity)
        assert "cannot join" in refusal(*flags, "--etcd-ca-file", authority[0])


def test_a_user_whose_role_covers_only_the_prefix(tmp_path):
    (tmp_path / "password").write_text('pass "word"\n')
    (tmp_path / "wrong").write_text("guess")
    login = ["--etcd-user", "carom", "--etcd-password-file", tmp_path / "password"]
    with Etcd(tmp_path / "etcd", "--bcrypt-cost=4") as etcd, Cluster(etcd, tmp_path) as cluster:
        a = cluster.add(*login)  # before etcd asks for it
        span = {"key": encode(cluster.prefix), "range_end": encode(cluster.prefix[:-1] + "0")}
        for name, password in [("root", "root"), ("carom", 'pass "word"')]:
            etcd.call("auth/user/add", name=name, password=password)
            etcd.call("auth/role/add", name=name)
            etcd.call("auth/user/grant", user=name, role=name)
        etcd.call("auth/role/grant", name="carom", perm={"permType": "READWRITE", **span})
        assert "header" in etcd.call("auth/enable")

        b = cluster.add(*login)
        dump = fill(a, "w", durable=True)
        assert a.insist("migrate", "w", {"to": "b"}) and b.ask("dump", "w") == dump

        flags = cluster.flags()
        assert "--etcd-user" in refusal(*flags)
        assert "invalid user ID or password" in refusal(*flags, *login[:3], tmp_path / "wrong")
        assert "permission denied" in refusal("--etcd", etcd.url, *login)

        etcd.kill()
        etcd.token = "forgotten.1"
        etcd.start()  # which ends every token
        assert b.insist("migrate", "w", {"to": "a"}) and a.ask("dump", "w") == dump


def test_a_node_gives_up_waiting_to_join(twin):
    assert twin.wait() == 1
    assert "cannot join the cluster through etcd: a node with this --node-name" in twin.log
