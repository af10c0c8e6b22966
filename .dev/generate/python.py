"""The Python client's types, its results, a declaration of each method, and `carom.shapes`."""

import json
import keyword
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import black
from black.mode import Mode as Style

from .schema import ALL_BITS, Method, Mode, Record, Schema, Value
from .text import NOTICE, fill_regions, sentence, snake, third_person

PACKAGE = Path("clients/python/src/carom")
WIDTH = 100

# These take a stored token, or go in pieces, and are written in _admin.py and _batch.py.
BY_HAND = {"hello", "batch", "dump", "restore", "dump_chunk", "restore_chunk"}
UNUSED_RECORDS = {"Chunk"}

# By the schema's type: as it is sent, and as it is returned.
TYPES = {
    **dict.fromkeys(["id", "u32", "integer", "bits"], ("int", "int")),
    **dict.fromkeys(["real", "double"], ("float", "float")),
    **dict.fromkeys(["vec", "vec2", "quat"], ("Vec", "list[float]")),
    **dict.fromkeys(["uvec", "uvec2"], ("Vec", "list[int]")),
    **dict.fromkeys(["box", "points"], ("Vecs", "list[list[float]]")),
    "bool": ("bool", "bool"),
    "string": ("str", "str"),
    "bytes": ("bytes", "bytes"),
    "any": ("Any", "Any"),
    "rings": ("Sequence[Vecs]", "list[list[list[float]]]"),
    "scale": ("float | Vec", "float | list[float]"),
    "u32_column": ("Ids", "array[int]"),
    "f32_column": ("Reals", "array[float]"),
    "shape": ("Shape", "Shape"),
}
WRITERS = {"u32_column": "write_ids", "f32_column": "write_reals", "shape": "write_shape"}
READERS = {"u32_column": "read_ids", "f32_column": "read_reals", "shape": "read_shape"}

# Where the names that generated code may use come from. A dot stands for the package.
LIBRARY = {
    "array": "array",
    "collections.abc": "Iterable Sequence",
    "dataclasses": "dataclass",
    "typing": "Any Literal TypeAlias TypedDict",
    "._columns": "ALL read_ids read_reals write_ids write_reals",
    "._convert": "Converter as_is by_type each optional record with_keys",
    "._method": "Plan method",
    "._values": "Ids Reals Vec Vecs",
}


def files(schema: Schema) -> dict[Path, str]:
    modules = {
        "_generated/types": ("What calls take, and the results that are dicts.", _types(schema)),
        "_generated/results": ("The other results. Their columns are flat.", _results(schema)),
        "_generated/convert": ("From values to the wire's, and back.", _converters(schema)),
        "_generated/methods": ("A declaration of each method.", _methods(schema)),
        "shapes": ("Each kind of shape, in its body's local space.", _shapes(schema)),
    }
    sources = dict(LIBRARY)
    made = {PACKAGE / "_generated/__init__.py": f"# {NOTICE}\n"}
    for name, (about, body) in modules.items():
        imports = _imports(body, sources, "." * name.count("/"))
        made[PACKAGE / f"{name}.py"] = _formatted(
            f'# {NOTICE}\n"""{about}"""\n\n{imports}\n\n{body}'
        )
        sources["." + name.replace("/", ".")] = " ".join(_defined(body))

    exported = {name: sources[f"._generated.{name}"].split() for name in ("results", "types")}
    regions = {
        "imports": "".join(
            _formatted(f"from ._generated.{module} import {', '.join(names)}")
            for module, names in exported.items()
        )
        + "\n",
        "names": "".join(f'    "{name}",\n' for name in sorted(sum(exported.values(), []))),
    }
    init = PACKAGE / "__init__.py"
    return made | {init: fill_regions(init.read_text("utf-8"), "# ", "", regions.__getitem__)}


# ---- Text ----


def _formatted(source: str) -> str:
    return black.format_str(source, mode=Style(line_length=WIDTH))


def _defined(body: str) -> list[str]:
    return sorted(re.findall(r"^(?:class |def )?([A-Za-z]\w*)(?:[(:]| =)", body, re.M))


def _imports(body: str, sources: dict[str, str], up: str) -> str:
    code = re.sub(r'""".*?"""|"\w*"', "", body, flags=re.S)
    words = set(re.findall(r"\w+", code))
    outside, inside = ["import builtins"] * ("builtins" in words), []
    for module, names in sorted(sources.items()):
        if used := ", ".join(name for name in names.split() if name in words):
            if module.startswith("."):
                inside.append(f"from {up}{module} import {used}")
            else:
                outside.append(f"from {module} import {used}")
    blocks = [["from __future__ import annotations"], outside, inside]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _docstring(indent: str, text: str, keys: Iterable[Value] = ()) -> str:
    def wrapped(paragraph: str, hang: str = "") -> str:
        paragraph = re.sub(r"`(true|false)`", lambda m: f"`{m[1].title()}`", paragraph)
        return textwrap.fill(
            paragraph, WIDTH - 3, initial_indent=indent, subsequent_indent=indent + hang
        )

    listed = [wrapped(f"{_name(key)}: {sentence(key.help)}", "    ") for key in keys]
    head = wrapped('"""' + text)
    if not listed and "\n" not in head:
        return f'{head}"""\n'
    return "\n".join([head, *[""] * bool(listed), *listed, f'{indent}"""\n'])


def _name(key: Value) -> str:
    return key.name + "_" * keyword.iskeyword(key.name)


def _literal(values: Iterable[object]) -> str:
    return f"Literal[{', '.join(map(json.dumps, values))}]"


def _dict(entries: dict[str, str]) -> str:
    return "{" + ", ".join(f'"{key}": {value}' for key, value in entries.items()) + "}"


# ---- Types ----


def _type(value: Value, sent: bool) -> str:
    if value.alias == "Dims":
        text = "Literal[2, 3]" if sent else "int"
    elif value.choices:
        text = value.alias or _literal(value.choices)
    else:
        text = value.record or TYPES[value.type][not sent]
    if value.array:
        text = f"{('Iterable' if value.subject else 'Sequence') if sent else 'list'}[{text}]"
    return text + " | Literal[False]" * value.clearable


def _class(head: str, help: str, members: Iterable[tuple[str, str]]) -> str:
    lines = [f"    {line}\n" + _docstring("    ", sentence(about)) for line, about in members]
    about = _docstring("    ", sentence(help)) + "\n" if help else ""
    return f"class {head}:\n{about}{''.join(lines)}\n"


Members = dict[tuple[str, bool], str]
"""The help of a TypedDict's keys, by their lines of code and whether each is always there."""


def _members(keys: Iterable[Value], sent: bool) -> Members:
    return {
        (f"{k.name}: {_type(k, sent)}", k.required if sent else not (k.sometimes or k.dims)): k.help
        for k in keys
    }


def _typed_dict(name: str, help: str, members: Members, base: str = "TypedDict") -> str:
    """Before Python 3.11, keys that may be missing take a class of their own."""
    always = [(line, about) for (line, certain), about in members.items() if certain]
    others = [(line, about) for (line, certain), about in members.items() if not certain]
    if not others:
        return _class(f"{name}({base})", help, always)
    inner = f"_Always{name.lstrip('_')}" if always else base
    first = _class(f"{inner}({base})", "", always) if always else ""
    return first + _class(f"{name}({inner}, total=False)", help, others)


def _shape_members(schema: Schema) -> Members:
    """One class has the keys of every type of shape."""
    types: dict[str, dict[str, None]] = {}
    users: dict[str, list[str]] = {}
    for shape in schema.shapes:
        for key in shape.keys:
            types.setdefault(key.name, {})[_type(key, True)] = None
            users.setdefault(key.name, []).append(f"`{shape.name}`")
    kinds = _literal(shape.name for shape in schema.shapes)
    return {(f"type: {kinds}", True): "which of the other keys it has"} | {
        (f"{name}: {' | '.join(types[name])}", False): f"of {', '.join(users[name])}"
        for name in types
    }


def _is_dict(schema: Schema, record: Record) -> bool:
    return record.report or record in schema.records_going(True)


def _types(schema: Schema) -> str:
    parts = [
        f"{name}: TypeAlias = {_literal(key.choices)}\n"
        for name, key in schema.aliases.items()
        if key.choices
    ]
    about = "a `type` and the keys that go with it. `carom.shapes` makes each kind"
    parts.append(_typed_dict("Shape", about, _shape_members(schema)))

    members = {r.name: _members(r.keys, False) for r in schema.records_going(False) if r.report}
    members |= {r.name: _members(r.keys, True) for r in schema.records_going(True)}
    bodies = ("Body", "StoredBody")
    shared = {key: about for key, about in members["Body"].items() if key in members["StoredBody"]}
    parts.append(_typed_dict("_BodyKeys", "what a body has alike, sent or stored", shared))
    for name, keys in members.items():
        own = {key: about for key, about in keys.items() if name not in bodies or key not in shared}
        base = "_BodyKeys" if name in bodies else "TypedDict"
        parts.append(_typed_dict(name, schema.records[name].help, own, base))
    return "\n".join(parts)


def _result_records(schema: Schema) -> list[Record]:
    return [record for record in schema.records_going(False) if record.name not in UNUSED_RECORDS]


def _field(key: Value) -> str:
    line = f"{key.name}: {_type(key, False)}"
    if not (key.sometimes or key.dims):
        return line
    return line + (" = False" if key.type == "bool" else " | None = None")


def _results(schema: Schema) -> str:
    parts = []
    for record in _result_records(schema):
        if not _is_dict(schema, record):
            keys = sorted(record.keys, key=lambda key: bool(key.sometimes or key.dims))
            fields = [(_field(key), key.help) for key in keys]
            parts.append("@dataclass(slots=True)\n" + _class(record.name, record.help, fields))
    return "\n".join(parts)


# ---- Conversions ----


def _converter(schema: Schema, value: Value, sent: bool) -> str:
    """The function that takes the value to or from the wire; empty if it needs none."""
    if value.record:
        record = schema.records[value.record]
        needed = not _is_dict(schema, record) or bool(_table(schema, record.keys, sent))
        name = f"{'write' if sent else 'read'}_{snake(record.name)}" * needed
    else:
        name = (WRITERS if sent else READERS).get(value.type, "")
    return f"each({name})" if name and value.array else name


def _table(schema: Schema, keys: Iterable[Value], sent: bool) -> dict[str, str]:
    converters = {key.name: _converter(schema, key, sent) for key in keys}
    return {name: converter for name, converter in converters.items() if converter}


def _converters(schema: Schema) -> str:
    lines = [
        "# The tables are filled last, since a shape may hold shapes.",
        "_SHAPE_WRITERS: dict[str, Converter] = {}",
        "_SHAPE_READERS: dict[str, Converter] = {}",
        "write_shape = by_type(_SHAPE_WRITERS)",
        "read_shape = by_type(_SHAPE_READERS)\n",
    ]
    for sent, records in ((True, schema.records_going(True)), (False, _result_records(schema))):
        for record in records:
            if name := _converter(schema, Value("record", record=record.name), sent):
                table = _dict(_table(schema, record.keys, sent))
                maker = "with_keys(" if _is_dict(schema, record) else f"record({record.name}, "
                lines.append(f"{name} = {maker}{table})")
        lines.append("")
    for sent, name in ((True, "_SHAPE_WRITERS"), (False, "_SHAPE_READERS")):
        for shape in schema.shapes:
            if keys := _table(schema, shape.keys_going(sent), sent):
                lines.append(f'{name}["{shape.name}"] = with_keys({_dict(keys)})')
    return "\n".join(lines)


# ---- Calls ----


def _parameter(key: Value) -> str:
    text = f"{_name(key)}: {_type(key, True)}"
    if key.required:
        return text
    if key.default is None or key.dims:
        return text + (" = None" if key.type == "any" else " | None = None")
    return f"{text} = {'ALL' if key.default == ALL_BITS else repr(key.default)}"


def _parameters(keys: Sequence[Value]) -> list[str]:
    leading = [key for key in keys if key.required or key.subject or key.leading]
    named = [_parameter(key) for key in keys if key not in leading]
    return [*map(_parameter, leading), *["*"] * bool(named), *named]


def _call_name(method: Method, mode: Mode | None) -> str:
    """A mode with its own type of result is a method of its own, such as raycast_all."""
    if not mode:
        return method.name
    return f"{method.name}_{mode.key if mode.value is True else mode.value}"


def _call_keys(method: Method, mode: Mode | None) -> list[Value]:
    keys = []
    for key in method.keys:
        if any(other.key == key.name for other in method.modes):
            if mode or not key.choices:
                continue
            key = replace(key, choices=method.usual_choices(key))
        # A copy takes the settings that are left out from its original.
        if method.makes_world and key.type != "bool":
            key = replace(key, default=None)
        keys.append(key)
    return keys


def _mode_guards(method: Method, mode: Mode | None, keys: Sequence[Value]) -> tuple[str, str]:
    """The keys that a call refuses with advice, and code that refuses the words of other calls."""
    refused, code = {}, ""
    for other in method.modes:
        call = _call_name(method, other)
        advice = f"for {other.result.help} call {call}"
        if mode:
            refused[other.key] = f"for {method.result.help.split(',')[0]} call {method.name}"
        elif other.value is True:
            refused[other.key] = advice
        else:
            message = f'{method.name}: for {other.key} "{other.value}" call {call}'
            code += f"        if str({other.key}) == {other.value!r}:\n"
            code += f"            raise ValueError({message!r})\n"
    return _dict({key: repr(advice) for key, advice in refused.items()}), code


def _declaration(schema: Schema, method: Method, mode: Mode | None) -> str:
    keys, result = _call_keys(method, mode), mode.result if mode else method.result
    refused, guard = _mode_guards(method, mode, keys)
    writers = {_name(k): w for k in keys if (w := _converter(schema, k, True))}
    options = {
        "writers": _dict(writers),
        "endless": repr([key.name for key in keys if key.endless]),
        "refused": refused,
    }
    decorator = ", ".join(f"{name}={text}" for name, text in options.items() if len(text) > 2)

    reader = _converter(schema, result, False) or "as_is"
    writes = f"bool({method.writes_with})" if method.writes_with else True
    plan = [f"optional({reader})" if result.sometimes else reader]
    plan += [f"writes={writes}"] * method.writes
    if mode:
        plan += [f"method={method.name!r}", f"keys={ {mode.key: mode.value}!r}"]
    returned = _type(result, False) + " | None" * result.sometimes
    if method.name == "list":
        returned = f"builtins.{returned}"

    about = sentence(third_person(method.help))
    if result.help and not re.fullmatch(r"`.*`|\d+", result.help):
        about += f" Gives {result.help}."
    if not mode:
        about += "".join(f" See also `{_call_name(method, other)}`." for other in method.modes)
    parameters = ", ".join(["self", *_parameters(keys)])
    return (
        f"    @method({decorator})\n"
        f"    def {_call_name(method, mode)}({parameters}) -> Plan[{returned}]:\n"
        f"{_docstring(' ' * 8, about, keys)}{guard}        return Plan({', '.join(plan)})\n"
    )


def _methods(schema: Schema) -> str:
    # From its declaration on, the method `list` hides the builtin from its class.
    methods = sorted(schema.public_methods, key=lambda method: method.name == "list")
    parts = []
    for name, on_world, in_batch in (
        ("NodeMethods", False, False),
        ("BatchMethods", True, True),
        ("WholeWorldMethods", True, False),
    ):
        calls = [
            _declaration(schema, method, mode)
            for method in methods
            if (method.on_world, method.in_batch) == (on_world, in_batch)
            and method.name not in BY_HAND
            for mode in [None, *method.modes]
        ]
        parts.append(f"class {name}:\n" + "\n".join(calls))
    return "\n".join(parts)


def _shapes(schema: Schema) -> str:
    parts = [f"__all__ = {sorted(shape.name for shape in schema.shapes)}\n"]
    for shape in schema.shapes:
        keys = shape.keys_going(True)
        given = [key for key in keys if key.required or key.default is not None]
        made = _dict({"type": repr(shape.name)} | {key.name: _name(key) for key in given})
        body = "".join(
            f'    if {_name(key)} is not None:\n        shape["{key.name}"] = {_name(key)}\n'
            for key in keys
            if key not in given
        )
        body = (
            f"    shape: Shape = {made}\n{body}    return shape" if body else f"    return {made}"
        )
        about = sentence(shape.help) + f" {shape.dims}D." * bool(shape.dims)
        head = f"def {shape.name}({', '.join(_parameters(keys))}) -> Shape:\n"
        parts.append(f"{head}{_docstring('    ', about, keys)}{body}\n")
    return "\n".join(parts)
