"""How ./dev gets packages, on a made-up system whose apt and programs are scripts."""

import shutil
import subprocess

import pytest
from harness import ROOT

PACKAGES = """
node     nodejs        command:node>=18.18     node
node     npm           command:npm             node
viewer   chromium      command:chromium>=110
viewer   fonts         file:/no/such/font      -
alerts   new|old       command:checker         checker
store    etcd-server   server:etcd>=3.4        etcd
modules  python3-toy   python:no_such_toy      pip:toy
"""


class System:
    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "bin"
        self.bin.mkdir()
        for tool in "bash dirname getconf grep awk env cat cp xargs".split():
            (self.bin / tool).symlink_to(shutil.which(tool))
        shutil.copy(ROOT / "dev", folder)
        shutil.copytree(ROOT / ".dev", folder / ".dev")
        (folder / ".dev/packages.txt").write_text(PACKAGES)

    def program(self, name, script, folder=None):
        path = (folder or self.bin) / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def offer(self, **packages):
        """Each package has a version, and a program that prints it."""
        for name, (version, program) in packages.items():
            (self.folder / name).mkdir()
            (self.folder / f"{name}.policy").write_text(f"{name}:\n  Candidate: {version}\n")
            self.program(program, f"echo v{version.split(':')[-1]}", self.folder / name)
        self.program("sudo", 'exec "$@"')
        self.program("apt-cache", 'for p; do if [ -e "$p.policy" ]; then cat "$p.policy"; fi; done')
        self.program("apt-get", 'for p; do if [ -d "./$p" ]; then cp "./$p"/* bin; fi; done')

    def setup(self, *groups):
        command = [self.folder / "dev", "setup", *groups]
        return subprocess.run(command, env={"PATH": self.bin}, capture_output=True, text=True)


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


@pytest.mark.parametrize("version", ["18.18.0", "18.100.1", "20.1.0"])
def test_a_program_that_is_new_enough_is_left_alone(system, version):
    system.program("node", f"echo v{version}")
    system.program("npm", "")
    done = system.setup("node")
    assert (done.returncode, done.stderr) == (0, "")


def test_one_that_is_too_old_is_replaced(system):
    system.program("node", "echo v18.9.0")
    system.offer(nodejs=("1:20.19.2+dfsg-1", "node"), npm=("9.2.0~ds1-1", "npm"))
    done = system.setup("node")
    assert done.returncode == 0 and "installing missing packages: nodejs npm" in done.stderr


def test_nothing_is_installed_if_the_system_has_only_old_versions(system):
    old = {"nodejs": ("12.22.9~dfsg-1", "node"), "etcd-server": ("3.3.25+dfsg-7", "etcd")}
    system.offer(npm=("8.5.1", "npm"), **old)
    done = system.setup("node", "store")
    assert done.returncode == 1 and not (system.bin / "npm").exists()
    assert "node 18.18 or later on PATH. The system's packages have only 12.22.9" in done.stderr
    assert "etcd 3.4 or later on PATH. The system's packages have only 3.3.25" in done.stderr


def test_the_stub_of_a_snap_is_no_browser(system):
    system.program("chromium", "echo 'requires the chromium snap 120.1 to be installed'; exit 1")
    system.offer()
    done = system.setup("viewer")
    assert done.returncode == 1
    assert "chromium 110 or later on PATH, or it or Chrome in $CHROMIUM" in done.stderr


@pytest.mark.parametrize("offered", [["new", "old"], ["old"]])
def test_the_first_package_on_offer_is_taken(system, offered):
    system.offer(**{name: ("2.0", "checker") for name in offered})
    done = system.setup("alerts")
    assert done.returncode == 0 and done.stderr.endswith(f"packages: {offered[0]}\n")


def test_without_apt_it_names_the_homebrew_and_pip_packages(system):
    system.program("brew", "echo /no/such/homebrew")
    system.program("node", "echo v16.20.2")
    done = system.setup("node", "viewer", "store", "modules")
    assert done.returncode == 1 and "font" not in done.stderr
    assert "node 18.18 or later on PATH (found 16.20.2)" in done.stderr
    assert "brew install node etcd\n" in done.stderr and "pip install toy\n" in done.stderr


def test_the_demo_needs_no_node_etcd_or_browser():
    rows = [line.split() for line in (ROOT / ".dev/packages.txt").read_text().splitlines()]
    needed = [row[1] for row in rows if row and {"build", "demo"} & set(row[0].split(","))]
    assert "cmake" in needed and not {"nodejs", "npm", "etcd-server", "chromium"} & set(needed)


def test_the_manual_names_each_formula_that_the_demo_needs():
    rows = [line.split() for line in (ROOT / ".dev/packages.txt").read_text().splitlines()]
    needed = {row[3] for row in rows if len(row) == 4 and {"build", "demo"} & {*row[0].split(",")}}
    comes_with_macos = {"curl", "expat", "libedit", "zlib"}
    manual = (ROOT / "docs/development.md").read_text()
    named = manual.split("\nbrew install ")[1].split("\n")[0].split()
    assert set(named) == {name for name in needed if ":" not in name} - comes_with_macos - {"-"}
