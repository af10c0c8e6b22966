"""The manual's reference tables. In a page of docs/, each lies between two HTML comments:
`generated: WHAT` and `end generated`. WHAT is one of

    methods AREA...    a row for each method of these areas
    keys METHOD        its own keys, with their defaults and meanings
    group NAME...      the same for keys that methods share
    record NAME        the keys of a result
    shapes | errors    every type of shape, or error code
    index              which page has which methods
    file PATH          a file under docs/examples, whole
"""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .schema import ALL_BITS, COLUMNS, Method, Schema, Value, forms_of, groups_of, outside_forms
from .text import capital, fill_regions

# How a table of methods names the groups that have a table of their own. Others are spelled out.
GROUP_LINKS = {
    "Body": "[those of a body](bodies.md#keys)",
    "Probe": "[a probe](queries.md#probes)",
    "Filter": "[a filter](queries.md#filters)",
    "SlideOptions": "[the options](queries.md#sliding)",
}


def files(schema: Schema) -> dict[Path, str]:
    pages = {path: path.read_text("utf-8") for path in sorted(Path("docs").glob("*.md"))}
    homes = {
        area: path
        for path, text in pages.items()
        for areas in re.findall(r"^<!-- generated: methods (.+) -->$", text, re.M)
        for area in areas.split()
    }
    for method in schema.methods:
        if method.area not in homes:
            raise SystemExit(f"no page of docs/ has <!-- generated: methods {method.area} -->")
    return {
        path: fill_regions(text, "<!-- ", " -->", lambda what: _region(schema, homes, what))
        for path, text in pages.items()
    }


def _region(schema: Schema, homes: dict[str, Path], what: str) -> str:
    match what.split():
        case ["methods", *areas]:
            chosen = [method for method in schema.methods if method.area in areas]
            rows = [(f"`{m.name}`", _key_list(m.keys), _results(schema, m)) for m in chosen]
            return _table(("Method", "Keys", "Result"), rows)
        case ["keys", name]:
            method = next(method for method in schema.methods if method.name == name)
            return _key_table([key for key in method.keys if key.group not in GROUP_LINKS])
        case ["group", *names]:
            return _key_table([key for name in names for key in schema.groups[name]])
        case ["record", name]:
            keys = schema.records[name].keys
            return _table((name, "Meaning"), [(f"`{_marked(k)}`", _meaning(k)) for k in keys])
        case ["shapes"]:
            return _shape_table(schema)
        case ["errors"]:
            errors = schema.errors.items()
            return _table(("Code", "Cause"), [(f"`{c}`", capital(cause)) for c, cause in errors])
        case ["index"]:
            return _index(schema, homes)
        case ["file", name]:
            path = Path("docs/examples", name)
            return f"\n```{path.suffix[1:]}\n{path.read_text('utf-8')}```\n\n"
    raise SystemExit(f"a page of docs/ asks for an unknown table: {what}")


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [
        "|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in [heads, *rows]
    ]
    lines.insert(1, "|---" * len(heads) + "|")
    return "\n" + "\n".join(lines) + "\n\n"


def _index(schema: Schema, homes: dict[str, Path]) -> str:
    by_page: dict[Path, list[str]] = {}
    for method in schema.methods:
        by_page.setdefault(homes[method.area], []).append(f"`{method.name}`")
    rows = [(f"[{capital(p.stem)}]({p.name})", ", ".join(names)) for p, names in by_page.items()]
    return _table(("Page", "Methods"), rows)


def _shape_table(schema: Schema) -> str:
    rows = [
        (f"`{s.name}`", _key_list(s.keys_going(True)), _worlds(s.dims), capital(s.help))
        for s in schema.shapes
    ]
    return _table(("`type`", "Keys", "Worlds", "What it is"), rows)


def _worlds(dims: int) -> str:
    return f"{dims}D" if dims else "both"


def _default(key: Value) -> str:
    if key.default is None:
        return ""
    if key.type == "bits" and key.default == ALL_BITS:
        return "all bits"
    text = json.dumps(key.default)
    return f"`{text}`" if isinstance(key.default, (str, list)) else text


def _meaning(key: Value) -> str:
    words = ", ".join(f'`"{word}"`' for word in key.choices)
    meaning = f"{key.dims}D: {key.help}" if key.dims else capital(key.help)
    return f"{meaning}. One of {words}" if words else meaning


def _key_table(keys: Sequence[Value]) -> str:
    rows = [
        (f"`{k.name}`", _kind(k), "required" if k.required else _default(k), _meaning(k))
        for k in keys
    ]
    return _table(("Key", "Type", "Default", "Meaning"), rows)


def _kind(key: Value) -> str:
    """In the words of protocol.md's table of values."""
    words = {
        "u32": "integer",
        "double": "number",
        "vec2": "vec",
        "quat": "quaternion",
        "rings": "array of point lists",
        "scale": "real or vec",
        "choice": "string",
        "ops": "array",
        "record": "map",
    }
    word = "column" if key.type in COLUMNS else words.get(key.type, key.type)
    return f"array of {word}s" if key.array else word


def _mention(key: Value) -> str:
    notes = [f"{key.dims}D"] if key.dims else []
    notes += ["column"] if key.type in COLUMNS else []
    notes += [_default(key)] if key.default is not None else []
    certain = key.required or key.one_of or key.together or key.default is not None
    name = f"`{key.name}`" if certain else f"`{key.name}?`"
    return f"{name} ({', '.join(notes)})" if notes else name


def _key_list(keys: Sequence[Value]) -> str:
    own = [key for key in keys if key.group not in GROUP_LINKS]
    plain = outside_forms(own)
    forms = " or ".join(" with ".join(map(_mention, form)) for form in forms_of(own))
    parts = [
        ", ".join(_mention(key) for key in plain if key.required),
        forms,
        ", ".join(GROUP_LINKS[name] for name in groups_of(keys) if name in GROUP_LINKS),
        ", ".join(_mention(key) for key in plain if not key.required),
    ]
    return "; ".join(filter(None, parts))


def _marked(key: Value) -> str:
    return key.name + "?" * (key.sometimes or bool(key.dims))


def _result(schema: Schema, result: Value) -> str:
    if not result.record:
        return result.help
    record = schema.records[result.record]
    own = [_marked(key) for key in record.keys if key.group not in GROUP_LINKS]
    keys = "`{" + ", ".join(own + ["..."] * (len(own) < len(record.keys))) + "}`"
    if all(key.type in COLUMNS for key in record.keys):
        keys = f"the columns {keys}"
    form = f"an array of {keys}" if result.array else f"{keys} or nil" if result.sometimes else keys
    return f"{form}: {result.help or record.help}" if result.help or not result.array else form


def _results(schema: Schema, method: Method) -> str:
    modes = [
        f"With `{mode.key}: {json.dumps(mode.value)}`, {_result(schema, mode.result)}"
        for mode in method.modes
    ]
    return ". ".join([capital(_result(schema, method.result)), *modes])
