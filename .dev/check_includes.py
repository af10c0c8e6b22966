"""Checks that the includes of the C files named point one way. Run from the project's root."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "core/include"

# From the bottom up. A layer may include those before it, but not one that stands beside it.
LAYERS: dict[str, list[str]] = {
    "core": ["base", "geom", "index", "shape", "world", "query", "sim"],
    "proto": ["wire", "schema", "methods"],
    "server": ["base", "worlds", "store", "cluster", "host", "net http"],
}
CODEC = {"proto/wire", "proto/schema"}

# Each part may include itself and these.
ALLOWED: dict[str, set[str]] = {PUBLIC: set(), "clients": {PUBLIC} | CODEC}
for top, layers in LAYERS.items():
    below = {PUBLIC} | (CODEC if top == "server" else set())
    for layer in layers:
        if layer == "host":
            below.add("proto/methods")
        parts = {f"{top}/{name}" for name in layer.split()}
        ALLOWED.update({part: set(below) for part in parts})
        below |= parts
    if top == "server":
        ALLOWED[top] = below  # main, in the folder itself
ALLOWED["clients/wasm"] = {PUBLIC, "proto/methods"} | CODEC  # the other host

# All that core and proto may take from outside, beside msgpack-c for proto: intrinsics, and some
# standard C (stdio.h for snprintf).
CORE_SYSTEM_HEADERS = set(
    """assert.h float.h inttypes.h limits.h math.h stdalign.h stdarg.h stdatomic.h stdbool.h
    stddef.h stdint.h stdio.h stdlib.h string.h arm_neon.h cpuid.h emmintrin.h immintrin.h
    xmmintrin.h wasm_simd128.h sanitizer/asan_interface.h""".split()
)

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def part_of(path: Path) -> str:
    folder = "/".join(path.parts[:2])
    is_layer = path.parts[0] in LAYERS and len(path.parts) > 2
    return folder if is_layer or folder in ALLOWED else path.parts[0]


def may_depend_on(part: str, header: str) -> bool:
    """Whether `part` may include a header from outside the project."""
    if part.startswith("proto/") and header.startswith("msgpack"):
        return True
    return not part.startswith(("core/", "proto/")) or header in CORE_SYSTEM_HEADERS


def resolve(name: str, source: Path) -> Path | None:
    """The project's file that `name` means in `source`, looking nearest first."""
    roots = [PUBLIC, "core", "proto", "proto/include", "server", "clients/c/include", "clients"]
    for folder in [*source.parents, *map(Path, roots)]:
        if (folder / name).is_file():
            return Path(os.path.normpath(folder / name))
    return None


def faults(source: Path) -> Iterator[str]:
    part = part_of(source)
    if part not in ALLOWED:
        yield f"{source}: {part} has no place in the order of includes"
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if not match:
            continue
        header = resolve(match[1], source)
        if header is None:
            if not may_depend_on(part, match[1]):
                yield f"{source}:{number}: {part} may not depend on {match[1]}"
        elif part_of(header) not in ALLOWED[part] | {part}:
            yield f"{source}:{number}: {part} may not include {header}"


def main() -> int:
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
