"""docs/schema.json, laid out with a key to a line so that it reads and merges well."""

import json
from typing import Any

from .text import NOTICE


def render(exported: dict[str, Any]) -> str:
    return _layout({"comment": f"{NOTICE} See schema.md.", **exported}, "") + "\n"


def _holds_maps(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(item, dict) or _holds_maps(item) for item in items)


def _layout(value: Any, indent: str) -> str:
    if not _holds_maps(value):
        return json.dumps(value)
    inner = indent + "  "
    if isinstance(value, list):
        lines, brackets = [_layout(item, inner) for item in value], "[]"
    else:
        lines, brackets = [f'"{key}": {_layout(item, inner)}' for key, item in value.items()], "{}"
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{brackets[1]}"
