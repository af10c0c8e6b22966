"""The manual's examples give what it says.

In an `sh` block, a comment `# => JSON` is the answer to the command above it, and may go on over
more comment lines. A map that ends in `...` has further keys.
"""

import json
import re
import shlex

import pytest
from harness import ROOT, run_program

REFERENCE = ["protocol", "bodies", "queries"]
EXAMPLE = re.compile(r"^carom-cli ((?:[^'\n]|'[^']*')*)\n(?:# => (.*\n(?:#  .*\n)*))?", re.M)


def read(path):
    return (ROOT / path).read_text()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(f"docs/{page}.md"), re.M | re.S)


def abridge(got, shown):
    """`got` without the keys that `shown` leaves out."""
    if isinstance(got, dict) and isinstance(shown, dict):
        kept = shown.keys() if "..." in shown else got.keys()
        return {key: abridge(got.get(key), shown.get(key)) for key in kept}
    if isinstance(got, list) and isinstance(shown, list) and len(got) == len(shown):
        return [abridge(*both) for both in zip(got, shown)]
    return got


def play(page, server):
    """Runs the page's commands, checks the answers shown, and returns how many, and the last."""
    checked = 0
    for command, answer in EXAMPLE.findall("".join(blocks(page, "sh"))):
        done = run_program("carom-cli", "--port", server.port, *shlex.split(command))
        assert done.returncode == 0, f"{command}: {done.stderr}"
        got = json.loads(done.stdout)
        if answer:
            shown = json.loads(answer.replace("\n#", "").replace("...", '"...": null'))
            assert abridge(got, shown) == shown, command
            checked += 1
    return checked, got


@pytest.mark.parametrize("page", [*REFERENCE, "events", "rewind", "3d"])
def test_examples(start_server, page):
    checked, _ = play(page, start_server())
    assert checked == read(f"docs/{page}.md").count("# =>") > 0


def test_the_worked_tick_of_movement(start_server):
    _, (slide, tick) = play("movement", start_server())
    assert slide == [None, json.loads(blocks("movement", "json")[0])]
    assert tick[0] is None
