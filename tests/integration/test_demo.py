"""The program behind `./dev demo`."""

import json
import re
import signal
import subprocess
import sys
import urllib.request

from harness import BIN, DEADLINE, ROOT, environment

DEMO = [sys.executable, ROOT / "docs/examples/demo.py"]
# A setting meant for the user's real server must not reach the demo's.
ENV = environment({"CAROM_BIN": BIN, "CAROM_TOKEN_FILE": "/no/such/file"})


def test_it_shows_the_six_verbs_and_the_tick_time():
    done = subprocess.run(DEMO, env=ENV, capture_output=True, text=True, timeout=DEADLINE)
    assert (done.returncode, done.stderr) == (0, "")
    for verb in ("insert", "move", "remove", "query", "raycast", "hittest"):
        assert re.search(rf"^  {verb} {{.*\n  -> [^n]", done.stdout, re.M), verb
    assert re.search(r'"at": 1}\n  -> {"id": 1,', done.stdout)
    assert re.search(r"median tick.* \d+\.\d+ ms", done.stdout)


def test_watch_serves_the_viewer_until_it_is_stopped():
    with subprocess.Popen([*DEMO, "--watch"], env=ENV, stdout=subprocess.PIPE, text=True) as demo:
        try:
            addresses = (re.search(r"http://127.0.0.1:\d+/", line) for line in demo.stdout)
            address = next(filter(None, addresses))[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert direct.open(address, timeout=DEADLINE).status == 200
            extent = direct.open(f"{address}viewer/extent?world=courtyard", timeout=DEADLINE)
            # No bullet has left the level, so the view opens on just that.
            assert json.load(extent)["box"] == [[0, 0], [640, 480]]
        finally:
            demo.send_signal(signal.SIGTERM)
        assert demo.wait(DEADLINE) == 0
