"""Runs the fuzz targets that `./dev fuzz` has built."""

import argparse
import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import msgpack

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parent / "fixtures" / "storage"
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
BRIEF_RUNS = 5000


def binary(value):
    """{"$I": [...]} and {"$f": [...]} are packed columns, and {"$file": NAME} is a fixture."""
    if "$file" in value:
        return (FIXTURES / value["$file"]).read_bytes()
    for code in "If":
        if f"${code}" in value:
            return struct.pack(f"<{len(value[f'${code}'])}{code}", *value[f"${code}"])
    return value


def seeds_of(target):
    """A .jsonl file gives a seed for each request, and one for all of them."""
    pattern = {"dump": "*.dump", "journal": "*.world"}.get(target)
    paths = [*HERE.glob(f"seeds/{target}/*"), *(FIXTURES.glob(pattern) if pattern else [])]
    for path in sorted(paths):
        if path.suffix != ".jsonl":
            yield path.read_bytes()
            continue
        calls = [json.loads(line, object_hook=binary) for line in path.read_text().splitlines()]
        requests = [msgpack.packb([0, 1, method, params]) for method, *params in calls]
        yield from requests
        yield b"".join(requests)


def fuzz(target, programs, seconds):
    """With no `seconds`, a brief run from the seeds alone."""
    folder = programs.parent / "runs" / target
    seeds = folder / "seeds"
    shutil.rmtree(seeds, ignore_errors=True)
    seeds.mkdir(parents=True)
    for number, seed in enumerate(seeds_of(target)):
        (seeds / str(number)).write_bytes(seed)

    command = [programs / f"fuzz_{target}", f"-artifact_prefix={folder}/", "-timeout=60"]
    if seconds is None:
        command += ["-seed=1", f"-runs={BRIEF_RUNS}", "-reload=0", seeds]
    else:
        (folder / "corpus").mkdir(exist_ok=True)
        command += [f"-max_total_time={seconds}", folder / "corpus", seeds]
    log = folder / "log"
    with log.open("wb") as output:
        environment = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ}
        failed = subprocess.run(command, stderr=output, env=environment).returncode
    lines = log.read_text(errors="replace").splitlines()
    if failed:
        print(*lines[-90:], f"{target}: FAILED; all of the output is in {log}", sep="\n")
    else:
        print(f"{target}:", *next(line for line in lines if "\tDONE" in line).split(), flush=True)
    return not failed


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz")
    parser.add_argument("target", nargs="?", choices=TARGETS, help="by default each in turn")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=int, default=60, help="for each target (default: 60)")
    length.add_argument("--brief", action="store_true", help="a short run with a fixed seed")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    programs = Path(os.environ["CAROM_BIN"])
    seconds = None if options.brief else options.seconds
    targets = [options.target] if options.target else TARGETS
    passed = [fuzz(target, programs, seconds) for target in targets]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
