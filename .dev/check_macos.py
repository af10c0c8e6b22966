"""Compiles a build's C sources against the macOS headers that zig carries. Nothing is linked.

Usage: check_macos.py ZIG_PREFIX BUILD_FOLDER JOBS
"""

import json
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The build leaves these out on macOS.
LINUX_ONLY = ("tests/unit/store/faults.c", "tests/unit/store/test_store.c")


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def link_library_headers(folder: Path) -> None:
    """Fills `folder` with the system's headers, less those of glibc and of Linux."""
    foreign = set(output("dpkg", "--listfiles", "libc6-dev", "linux-libc-dev").splitlines())
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    shared = Path("/usr/include")
    native = shared / output("cc", "-print-multiarch").strip()
    headers = {path.name: path for path in [*shared.iterdir(), *native.iterdir()]}
    for name, path in headers.items():
        if str(path) not in foreign:
            (folder / name).symlink_to(path)


def own_flags(command: str) -> list[str]:
    words = shlex.split(command)
    return words[1 : words.index("-o")]


def main() -> int:
    zig, build, jobs = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    libraries = build / "include"
    link_library_headers(libraries)
    [system] = (zig / "lib/zig/libc/include").glob("any-*-any/TargetConditionals.h")
    compiler = [str(zig / "bin/zig"), "clang", "-fsyntax-only", "-nostdinc"]
    # What CMakeLists.txt adds for Apple's compiler.
    apple = ["-D_DARWIN_C_SOURCE", "-Wno-enum-float-conversion"]
    for folder in (zig / "lib/zig/include", system.parent, libraries):
        compiler += ["-isystem", str(folder)]

    def compiles(entry: dict[str, str]) -> bool:
        flags = [
            str(libraries) if flag.endswith("-linux-gnu") else flag
            for flag in own_flags(entry["command"])
        ]
        # A source with flags for x86 is built only for that.
        is_x86 = any(flag.startswith(("-mavx", "-msse")) for flag in flags)
        flags += ["-target", "x86_64-apple-macos13" if is_x86 else "arm64-apple-macos13"]
        return subprocess.run([*compiler, *flags, *apple, entry["file"]]).returncode == 0

    entries = json.loads((build / "compile_commands.json").read_text())
    sources = [
        entry
        for entry in entries
        if entry["file"].endswith(".c") and not entry["file"].endswith(LINUX_ONLY)
    ]
    with ThreadPoolExecutor(jobs) as pool:
        failed = list(pool.map(compiles, sources)).count(False)
    print(f"macOS: {len(sources) - failed} passed, {failed} failed")
    return 1 if failed or not sources else 0


if __name__ == "__main__":
    sys.exit(main())
