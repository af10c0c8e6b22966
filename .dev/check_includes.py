"""Checks that the includes of the C files named point one way. Run from the project's root."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "core/include"
CORE_LAYERS = ["base", "geom", "index", "shape", "world", "query", "sim"]

# Each part may include itself and these.
ALLOWED: dict[str, set[str]] = {
    PUBLIC: set(),
    "proto": {PUBLIC},
    "server": {PUBLIC, "proto"},
    "clients": {PUBLIC, "proto"},
}
for rank, layer in enumerate(CORE_LAYERS):
    ALLOWED[f"core/{layer}"] = {PUBLIC} | {f"core/{lower}" for lower in CORE_LAYERS[:rank]}

# All that the core may take from outside: intrinsics, and some standard C (stdio.h for snprintf).
CORE_SYSTEM_HEADERS = set(
    """assert.h float.h inttypes.h limits.h math.h stdalign.h stdarg.h stdatomic.h stdbool.h
    stddef.h stdint.h stdio.h stdlib.h string.h arm_neon.h cpuid.h emmintrin.h immintrin.h
    xmmintrin.h""".split()
)

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def part_of(path: Path) -> str:
    return "/".join(path.parts[: 2 if path.parts[0] == "core" else 1])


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
            if part.startswith("core/") and match[1] not in CORE_SYSTEM_HEADERS:
                yield f"{source}:{number}: the core may not depend on {match[1]}"
        elif part_of(header) not in ALLOWED[part] | {part}:
            yield f"{source}:{number}: {part} may not include {header}"


def main() -> int:
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
