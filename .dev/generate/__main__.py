"""Reads what export-schema prints from stdin. Run from the project's root."""

import argparse
import json
import sys
from pathlib import Path

from . import go, manual, node, python, schema_json
from .schema import Schema

TARGETS = [node, python, go, manual]


def main() -> int:
    parser = argparse.ArgumentParser(prog="generate", description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail if a file is stale"
    )
    check = parser.parse_args().check

    text = schema_json.render(json.load(sys.stdin))
    schema = Schema.parse(json.loads(text))
    files = {Path("docs/schema.json"): text}
    for target in TARGETS:
        files |= target.files(schema)

    stale = [path for path in files if not path.exists() or path.read_text("utf-8") != files[path]]
    for path in stale:
        if check:
            print(f"{path} is stale; run ./dev generate", file=sys.stderr)
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(files[path], "utf-8")
            print(f"wrote {path}")
    return 1 if check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
