"""The Python and Go clients, installed outside the checkout by their READMEs' commands."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from test_package import BUILD, ROOT, run, serving

USUAL_ADDRESS = "127.0.0.1:7733"
GO_FRAME = """package main

import (
    "context"
    "errors"
    "fmt"
    "time"

    "carom"
)

func check(err error) {
    if err != nil {
        panic(err)
    }
}

func main() {
%s}
"""


@pytest.fixture(scope="module")
def address():
    with serving(BUILD / "bin") as listening:
        yield listening


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", (ROOT / page).read_text(), re.S)


def copy_of(client, folder):
    leftovers = shutil.ignore_patterns("build", "*.egg-info", "__pycache__", ".*_cache")
    shutil.copytree(ROOT / "clients" / client, folder / "clients" / client, ignore=leftovers)
    return folder


def check_example(source, path, address, *command, **environment):
    """Each print is followed by a comment with what it prints."""
    assert source.count(USUAL_ADDRESS) == 1
    path.write_text(source.replace(USUAL_ADDRESS, address))
    expected = re.findall(r"(?:print|Println)\(.*\) +(?:#|//) (.*)", source)
    assert expected
    assert run(*command, cwd=path.parent, **environment).splitlines() == expected


def test_python_in_a_venv(address, tmp_path):
    readme = "clients/python/README.md"
    checkout = copy_of("python", tmp_path / "checkout")
    # With no index to ask, the venv sees the system's setuptools and msgpack.
    commands = blocks(readme, "sh")[0].replace("./dev serve", "")
    commands = commands.replace(
        "python3 -m venv", f"{sys.executable} -m venv --system-site-packages"
    )
    commands = commands.replace(
        "pip install", "pip --isolated install --no-index --no-build-isolation"
    )
    run("bash", "-ec", commands, cwd=checkout, PYTHONPATH="")
    shutil.rmtree(checkout / "clients")
    python = checkout / ".venv/bin/python"
    check_example(blocks(readme, "python")[0], tmp_path / "game.py", address, python, "game.py")
    (metadata,) = checkout.glob(".venv/lib/*/site-packages/carom-*.dist-info/METADATA")
    assert "License: MIT" in metadata.read_text()


@pytest.mark.skipif(not Path("/usr/share/gocode").is_dir(), reason="needs Debian's Go packages")
def test_go_with_a_replace(address, tmp_path):
    readme, game = "clients/go/README.md", tmp_path / "game"
    offline = {"GOPROXY": "off", "GOFLAGS": "-buildvcs=false"}
    game.mkdir()
    commands = "\n".join(["go mod init game", *blocks(readme, "sh")])
    run("bash", "-ec", commands, cwd=game, CAROM=copy_of("go", tmp_path / "checkout"), **offline)
    manual = GO_FRAME % "".join(blocks("docs/client-go.md", "go"))
    for source in (blocks(readme, "go")[0], manual):
        check_example(source, game / "main.go", address, "go", "run", ".", **offline)
