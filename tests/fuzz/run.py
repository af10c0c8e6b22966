"""Runs the fuzz targets that `./dev fuzz` has built."""

import argparse
import json
import os
import random
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import msgpack

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parent / "fixtures" / "storage"
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
FIXTURE_SEEDS = {
    "dump": "*.dump",
    "journal": "*.world",
    "gltf": "../levels/*.gltf",
    "ldtk": "../levels/*.ldtk",
    "tiled_project": "../levels/*.tiled-project",
    "tiled_world": "../levels/rooms/*.world",
}
BRIEF_RUNS = 5000
EXTREMES = [1e9, -1e9, 999999936.0, 1e-45, 1e-30, 1e-9, -0.0, 0, 1e5, 64, 4294967294]


def binary(value):
    """{"$I": [...]} and {"$f": [...]} are packed columns, and {"$file": NAME} is a fixture."""
    if "$file" in value:
        return (FIXTURES / value["$file"]).read_bytes()
    for code in "If":
        if f"${code}" in value:
            return struct.pack(f"<{len(value[f'${code}'])}{code}", *value[f"${code}"])
    return value


def stretched(value, dice):
    """With some numbers at the ends of their range, which changing bytes seldom comes upon."""
    if isinstance(value, dict):
        return {k: v if k in ("id", "$I") else stretched(v, dice) for k, v in value.items()}
    if isinstance(value, list):
        return [stretched(item, dice) for item in value]
    return dice.choice(EXTREMES) if type(value) in (int, float) and dice.random() < 0.3 else value


def packed(call):
    method, *params = json.loads(json.dumps(call), object_hook=binary)
    return msgpack.packb([0, 1, method, params])


def seeds_of(target, variations):
    """A .jsonl file gives a seed for each request, one for all of them, and variations on that."""
    pattern = FIXTURE_SEEDS.get(target)
    paths = [*HERE.glob(f"seeds/{target}/*"), *(FIXTURES.glob(pattern) if pattern else [])]
    for path in sorted(paths):
        if path.suffix != ".jsonl":
            yield path.read_bytes()
            continue
        calls = [json.loads(line) for line in path.read_text().splitlines()]
        yield from map(packed, calls)
        yield b"".join(map(packed, calls))
        dice = random.Random(1)
        for _ in range(variations):
            yield b"".join(packed(stretched(call, dice)) for call in calls if call[0] != "clear")


def fuzz(target, programs, seconds):
    """With no `seconds`, a brief run from the seeds alone."""
    folder = programs.parent / "runs" / target
    seeds = folder / "seeds"
    shutil.rmtree(seeds, ignore_errors=True)
    seeds.mkdir(parents=True)
    for number, seed in enumerate(seeds_of(target, 100 if seconds is None else 1000)):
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
