"""What another project gets from Carom: an installed copy, the source tree, or a package."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CAROM_BIN", ROOT / "build/bin")).parent


def example_of(page):
    """A page's program and what it prints, so that the manual cannot go stale."""
    text = (ROOT / "docs" / page).read_text()
    return [re.search(rf"```{kind}\n(.*?)```", text, re.S)[1] for kind in ("c", "text")]


EXAMPLE, EXAMPLE_OUTPUT = example_of("library.md")
CLIENT_EXAMPLE, CLIENT_OUTPUT = example_of("client-c.md")


def run(*command, cwd=None, **environment):
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


@contextlib.contextmanager
def serving(folder):
    """Runs the carom-server in `folder`, and gives its address."""
    command = [folder / "carom-server", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={}) as server:
        try:
            ready = (re.search(r"listening on (127.0.0.1:\d+)", line) for line in server.stderr)
            yield next(filter(None, ready))[1]
        finally:
            server.terminate()
    assert server.returncode == 0


def exported_names(library):
    dynamic = ["--dynamic"] if library.suffix == ".so" else []
    listing = run("nm", "--extern-only", "--defined-only", *dynamic, library)
    return {line.split()[2] for line in listing.splitlines() if len(line.split()) == 3}


def configure(folder, lines, *options):
    """Sets up a project of `lines` around the example, and returns its build folder."""
    (folder / "game.c").write_text(EXAMPLE)
    head = ["cmake_minimum_required(VERSION 3.22)", "project(game C)"]
    game = ["add_executable(game game.c)", "target_link_libraries(game carom::core)"]
    (folder / "CMakeLists.txt").write_text("\n".join(head + game + lines) + "\n")
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *options)
    return folder / "build"


def build_and_play(build):
    run("cmake", "--build", build)
    assert run(build / "game") == EXAMPLE_OUTPUT


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installed copy, moved after installing as an unpacked tarball would be."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libdir(prefix):
    return next(prefix.rglob("libcarom.a")).parent


@pytest.fixture(scope="module")
def address(prefix):
    with serving(prefix / "bin") as listening:
        yield listening


def test_only_carom_names_are_exported_and_they_are_the_headers_own(prefix, libdir):
    headers = "".join(header.read_text() for header in prefix.glob("include/carom/*.h"))
    declared = set(re.findall(r"^CAROM_API[^;(]*?(\w+)\(", headers, re.M))
    assert {"carom_world_create", "carom_version"} <= declared
    assert all(name.startswith("carom_") for name in declared)
    for suffix in (".a", ".so"):
        core = exported_names(libdir / f"libcarom{suffix}")
        client = exported_names(libdir / f"libcarom-client{suffix}")
        assert core | client == declared
        assert not core & client


def test_the_core_needs_only_libc_and_libm(libdir):
    needed = re.findall(r"NEEDED\s+(\w+)", run("objdump", "-p", libdir / "libcarom.so"))
    assert "libc" in needed
    assert set(needed) <= {"libc", "libm", "ld"}


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++11"]])
def test_each_header_compiles_alone(prefix, compiler):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    run(*compiler, *strict, "-I", prefix / "include", *prefix.glob("include/carom/*.h"))


def test_cpp_links_every_function(prefix, libdir, tmp_path):
    archives = [libdir / "libcarom.a", libdir / "libcarom-client.a"]
    lines = [f"#include <carom/{header.name}>" for header in prefix.glob("include/carom/*.h")]
    lines += [f"auto *use_{name} = &{name};" for path in archives for name in exported_names(path)]
    (tmp_path / "all.cpp").write_text("\n".join(lines + ["int main() {}"]))
    flags = run(
        "pkg-config",
        "--cflags",
        "--libs",
        "carom",
        "carom-client",
        PKG_CONFIG_PATH=libdir / "pkgconfig",
    )
    run("c++", "all.cpp", *flags.split(), cwd=tmp_path)


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(libdir, address, tmp_path, static):
    def build_and_run(source, package):
        query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, package]
        flags = run(*query, PKG_CONFIG_PATH=libdir / "pkgconfig").split()
        if static:
            flags = [re.sub(r"^-l(carom.*)", r"-l:lib\1.a", flag) for flag in flags]
        (tmp_path / "program.c").write_text(source)
        run("cc", "-Wall", "-Wextra", "-Werror", "program.c", *flags, "-o", "program", cwd=tmp_path)
        return run(tmp_path / "program", address, LD_LIBRARY_PATH="" if static else libdir)

    assert build_and_run(EXAMPLE, "carom") == EXAMPLE_OUTPUT
    assert build_and_run(CLIENT_EXAMPLE, "carom-client") == CLIENT_OUTPUT


def test_find_package(prefix, address, tmp_path):
    (tmp_path / "client.c").write_text(CLIENT_EXAMPLE)
    lines = ["find_package(carom 0.1 REQUIRED COMPONENTS core client)"]
    programs = {"core_shared": "game.c", "client": "client.c", "client_shared": "client.c"}
    for target, source in programs.items():
        lines += [f'add_executable({target} "{source}")']
        lines += [f"target_link_libraries({target} carom::{target})"]
    build = configure(tmp_path, lines, f"-DCMAKE_PREFIX_PATH={prefix}")
    build_and_play(build)
    assert run(build / "core_shared") == EXAMPLE_OUTPUT
    assert run(build / "client", address) == run(build / "client_shared", address) == CLIENT_OUTPUT


WITHOUT_PKG_CONFIG = "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"


def test_find_package_gives_the_core_without_pkg_config(prefix, tmp_path):
    lines = ["find_package(carom REQUIRED)"]
    build_and_play(configure(tmp_path, lines, f"-DCMAKE_PREFIX_PATH={prefix}", WITHOUT_PKG_CONFIG))


def configure_core_alone(folder, lines):
    build = configure(folder, lines, WITHOUT_PKG_CONFIG)
    commands = run("ninja", "-C", build, "-t", "commands")
    assert "-ffp-contract=off" in commands
    assert "-Werror" not in commands
    assert "carom-server" not in commands
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    return build


def test_add_subdirectory(tmp_path):
    """FetchContent ends in add_subdirectory too, so only that test pays for a build."""
    configure_core_alone(tmp_path, [f'add_subdirectory("{ROOT}" carom)'])


def test_fetch_content(tmp_path):
    origin = tmp_path / "origin"
    for part in ("core", ".dev"):
        shutil.copytree(ROOT / part, origin / part)
    shutil.copy(ROOT / "CMakeLists.txt", origin)
    run("git", "init", "--initial-branch=main", cwd=origin)
    run("git", "add", ".", cwd=origin)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    run("git", *author, "commit", "--no-gpg-sign", "--message=Copy the core", cwd=origin)
    lines = [
        "include(FetchContent)",
        f'FetchContent_Declare(carom GIT_REPOSITORY "{origin.as_uri()}" GIT_TAG main)',
        "FetchContent_MakeAvailable(carom)",
    ]
    build_and_play(configure_core_alone(tmp_path, lines))


def check_programs_serve_a_query(folder):
    with serving(folder) as address:
        cli = [folder / "carom-cli", "--port", address.split(":")[1]]
        run(*cli, "create", "level")
        run(*cli, "insert", "level", '{"id": 7, "shape": {"type": "circle", "radius": 1}}')
        assert json.loads(run(*cli, "query", "level", '{"point": [0.5, 0]}')) == [7]


def pack(generator, folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)


def test_tarball(tmp_path):
    pack("TGZ", tmp_path)
    run("tar", "--strip-components=1", "-xf", *tmp_path.glob("*.tar.gz"), cwd=tmp_path)
    assert (tmp_path / "include/carom/carom.h").is_file()
    check_programs_serve_a_query(tmp_path / "bin")


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's packaging tools")
def test_deb(tmp_path):
    pack("DEB", tmp_path)
    [deb] = tmp_path.glob("*.deb")
    assert "libuv1" in run("dpkg-deb", "--field", deb, "Depends")
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    check_programs_serve_a_query(tmp_path / "root/usr/bin")
