"""Plays script.json against every client. README.md has the format."""

import contextlib
import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest
from scripted_node import ScriptedNode

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TEST_BIN = Path(os.environ.get("CAROM_BIN", ROOT / "build/bin")).parent / "tests/bin"
CASES = json.loads((HERE / "script.json").read_text())
AMPLE = 20

DRIVERS = {
    "c": [TEST_BIN / "conformance-c"],
    "node": ["node", ROOT / "clients/node/dist/test/conformance-driver.js"],
    "python": [sys.executable, HERE / "driver.py", "blocking"],
    "asyncio": [sys.executable, HERE / "driver.py", "asyncio"],
    "golang": [TEST_BIN / "conformance-go"],
}


@pytest.fixture(scope="module", params=DRIVERS)
def tell(request, tmp_path_factory):
    """Gives a line to a client's driver, and returns the words of its answer."""
    with subprocess.Popen(
        DRIVERS[request.param],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=tmp_path_factory.mktemp("driver"),
        env={**os.environ, "PYTHONPATH": str(ROOT / "clients/python/src")},
    ) as driver:

        def exchange(*words):
            print(*words, file=driver.stdin, flush=True)
            if not select.select([driver.stdout], [], [], 3 * AMPLE)[0]:
                driver.kill()
            return driver.stdout.readline().split()

        yield exchange
    assert driver.returncode == 0


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(tell, case):
    nodes = {}
    with contextlib.ExitStack() as started:
        for name, rules in case["nodes"].items():
            nodes[name] = ScriptedNode(rules, case, nodes)
            started.callback(nodes[name].close)
        addresses = ",".join(nodes[name].address for name in case.get("connect", ["a"]))
        timeout = round(1000 * case.get("timeout", AMPLE))
        connected = tell("connect", addresses, timeout, case.get("token", ""))
        assert connected == [case.get("connecting", "ok")]
        for step in case.get("steps", []):
            outcomes = tell(*step["calls"])
            assert len(outcomes) == len(step["expect"])
            for outcome, allowed in zip(outcomes, step["expect"]):
                assert outcome in allowed.split("|"), outcomes

    for log in ("asked", "ran"):
        expected = case.get(log, {})
        assert {name: getattr(nodes[name], log) for name in expected} == expected
    for name, count in case.get("connections", {}).items():
        assert len(nodes[name].connections) == count
    if "most_asked" in case:
        assert sum(len(node.asked) for node in nodes.values()) <= case["most_asked"]
