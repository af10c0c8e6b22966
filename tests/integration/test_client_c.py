"""The C client's typed calls, which remote_calls.c makes."""

import re

import pytest
from harness import BIN, ROOT, run_program


@pytest.mark.parametrize("dims", [2, 3])
def test_typed_calls(start_server, dims):
    server = start_server("--node-name", "alone")
    done = run_program(BIN.parent / "tests/bin/remote-calls", server.address, dims)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_typed_call_is_left_out():
    header = (ROOT / "clients/c/include/carom/remote.h").read_text()
    program = (ROOT / "tests/integration/remote_calls.c").read_text()
    declared = set(re.findall(r"^CAROM_API[^(]*?(\w+)\(", header, re.M))
    assert len(declared) > 40
    assert declared <= set(re.findall(r"(\w+)\(", program))
