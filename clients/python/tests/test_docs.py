"""The samples, the example, the types and the package, as a user meets them."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from harness import DEADLINE, ROOT

PACKAGE = ROOT / "clients" / "python"
USUAL_ADDRESS = "127.0.0.1:7733"
PIP = [sys.executable, "-m", "pip", "--isolated", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]


def run(*command, cwd, library=""):
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    env["PYTHONPATH"] = str(library)
    done = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, text=True, timeout=3 * DEADLINE
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_samples(page, server, cwd, library):
    """Each `print` is followed by a comment with what it prints."""
    code = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
    assert len(re.findall(r"connect\w*\(", code)) == code.count(USUAL_ADDRESS) > 0
    code = code.replace(USUAL_ADDRESS, server.address)
    printed = run(sys.executable, "-c", code, cwd=cwd, library=library)
    assert printed.splitlines() == re.findall(r"print\(.*  # (.*)", code)


def test_the_manual(server, tmp_path):
    check_samples(ROOT / "docs" / "client-python.md", server, tmp_path, PACKAGE / "src")


def test_the_page_on_levels(server, tmp_path):
    check_samples(ROOT / "docs" / "levels.md", server, tmp_path, PACKAGE / "src")


def test_the_platformer(server, tmp_path):
    example = PACKAGE / "examples" / "platformer.py"
    printed = run(sys.executable, example, server.address, cwd=tmp_path, library=PACKAGE / "src")
    assert printed.endswith("collected 3 of 3 coins\n")


def test_numpy_is_not_imported(tmp_path):
    code = "import sys, carom; assert 'numpy' not in sys.modules"
    run(sys.executable, "-c", code, cwd=tmp_path, library=PACKAGE / "src")


def install_from(source, tmp_path):
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    leftovers = shutil.ignore_patterns("build", "*.egg-info", "__pycache__", ".*_cache")
    shutil.copytree(PACKAGE, checkout / "clients" / "python", ignore=leftovers)
    if source == "wheel":
        run(*PIP, "wheel", *OFFLINE, "-w", tmp_path, "./clients/python", cwd=checkout)
        (wanted,) = tmp_path.glob("carom-*-py3-none-any.whl")
    else:
        settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"]
        git = ["git", *(word for setting in settings for word in ("-c", setting))]
        for command in (["init"], ["add", "."], ["commit", "-m", "Copy the package"]):
            run(*git, *command, cwd=checkout)
        wanted = f"git+{checkout.as_uri()}#subdirectory=clients/python"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, wanted, cwd=tmp_path)
    return site


def test_installing_and_running_the_readme(server, tmp_path):
    with ThreadPoolExecutor() as pool:
        sites = [pool.submit(install_from, way, tmp_path / way) for way in ("wheel", "git")]
    for site in sites:
        assert (site.result() / "carom" / "py.typed").exists()
        check_samples(PACKAGE / "README.md", server, tmp_path, site.result())
