"""The Node client's types, its table of methods, and a call for each."""

import json
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from .schema import Method, Record, Schema, Value, forms_of, goes, groups_of, outside_forms
from .text import NOTICE, camel, pascal, sentence, third_person

FOLDER = Path("clients/node/src/generated")
WIDTH = 100

# Their calls route, retry or take pieces, and are written in client.ts and world.ts.
BY_HAND = {"hello", "drain", "nodes", "create", "drop", "migrate", "batch"}
BY_HAND |= {"dump", "restore", "restore_chunk"}

# A batch gives their results in the forms that compact.ts reads.
COMPACT = {"slide", "raycast", "tick"}

# TypeScript has a Pick of its own.
RECORD_NAMES = {"Pick": "PickHit"}
ARGS_NAMES = {"create": "CreateOptions", "update": "BodyUpdate", "batch": "BatchOptions"}
# Their types let a caller read the keys that a newer server adds.
OPEN_RECORDS = {"Info", "Stats"}

# By the schema's type: as it is sent, and as it is returned.
TYPES = {
    **dict.fromkeys(["id", "u32", "integer", "bits", "real", "double"], ("number", "number")),
    "bool": ("boolean", "boolean"),
    "string": ("string", "string"),
    "bytes": ("Uint8Array", "Uint8Array"),
    "any": ("unknown", "unknown"),
    "vec": ("VecLike<V>", "V"),
    "vec2": ("VecLike<Vec2>", "Vec2"),
    "uvec": ("VecLike<V>", "V"),
    "uvec2": ("VecLike<Vec2>", "Vec2"),
    "quat": ("VecLike<Quaternion>", "Quaternion"),
    "scale": ("number | VecLike<V>", "ByDims<V, Vec2, number | Vec3>"),
    "box": ("BoxLike<V>", "[min: V, max: V]"),
    "points": ("Points<V>", "readonly V[]"),
    "rings": ("readonly Points<V>[]", "readonly V[][]"),
    "u32_column": ("U32Column", "Uint32Array"),
    "f32_column": ("F32Column", "Float32Array"),
    "shape": ("Shape<V>", "StoredShape<V>"),
}
BASE_TYPES = "BoxLike F32Column Points Quaternion U32Column Vec Vec2 Vec3 VecColumn VecLike".split()

# The functions of arguments.ts and results.ts, for the types that need one.
CONVERTERS = {"u32_column": "u32", "f32_column": "f32", "any": "raw", "bytes": "raw"}
CONVERTERS |= {"points": "f32", "rings": "rings"}
READERS = {"u32_column": "u32", "f32_column": "f32", "bytes": "bytes"}
READERS |= {"integer": "plain", "any": "plain"}


def files(schema: Schema) -> dict[Path, str]:
    parts = {
        "types.ts": _types_file(schema),
        "methods.ts": _methods_file(schema),
        "keys.ts": _keys_file(schema),
        "operations.ts": _operations_file(schema),
        "shapes.ts": _shapes_file(schema),
        "errors.ts": _errors_file(schema),
    }
    return {FOLDER / name: f"// {NOTICE}\n{text}" for name, text in parts.items()}


# ---- Text ----


def _comment(text: str, indent: str = "") -> str:
    text = re.sub(r"`\w+`", lambda match: camel(match[0]), text)
    if len(indent) + len(text) + 7 <= WIDTH:
        return f"{indent}/** {text} */\n"
    lines = textwrap.wrap(text, WIDTH - len(indent) - 3)
    return f"{indent}/**\n" + "".join(f"{indent} * {line}\n" for line in lines) + f"{indent} */\n"


def _indented(text: str) -> str:
    return text.replace("\n", "\n  ")


def _call(name: str, entries: Sequence[str]) -> str:
    """`name({ a, b })`, with an entry to a line if it is long."""
    if not entries:
        return f"{name}()"
    if sum(map(len, entries)) < 50 and "\n" not in "".join(entries):
        return f"{name}({{ {', '.join(entries)} }})"
    return f"{name}({{\n" + "".join(f"  {_indented(entry)},\n" for entry in entries) + "})"


def _is_generic(text: str) -> bool:
    return bool(re.search(r"\bV\b", re.sub(r"/\*\*.*?\*/", "", text, flags=re.S)))


# ---- Types ----


def _record_name(schema: Schema, name: str, sent: bool) -> str:
    both = not sent and schema.records[name] in schema.records_going(True)
    return "Stored" * both + RECORD_NAMES.get(name, name)


def _type(schema: Schema, value: Value, sent: bool) -> str:
    if value.alias == "Dims":
        text = 'V["length"]' if sent else "2 | 3"
    elif value.choices:
        text = value.alias or " | ".join(map(json.dumps, value.choices))
    elif value.record:
        keys = schema.records[value.record].keys_going(sent)
        generic = _is_generic(_object(schema, keys, sent))
        text = _record_name(schema, value.record, sent) + "<V>" * generic
    elif sent and value.element == "vec":
        text = "VecColumn"
    else:
        text = TYPES[value.type][not sent]
    if value.array:
        text = "readonly " * sent + (f"({text})[]" if " " in text else f"{text}[]")
    return text + " | false" * value.clearable


def _member(schema: Schema, key: Value, sent: bool) -> str:
    optional = not (key.required or key.one_of or key.together) if sent else key.sometimes
    text = sentence(key.help)
    if sent and key.default is not None:
        text += f" @default {json.dumps(key.default)}"
    return (
        f"{_comment(text, '  ')}  {camel(key.name)}{'?' * optional}: {_type(schema, key, sent)};\n"
    )


def _braces(schema: Schema, keys: Sequence[Value], sent: bool, first: str = "") -> str:
    members = first + "".join(_member(schema, key, sent) for key in keys)
    return f"{{\n{members}}}" if members else "unknown"


def _object(schema: Schema, keys: Sequence[Value], sent: bool, first: str = "") -> str:
    """The type of a map with these keys, of which some may depend on the world's dimensions."""
    common = [key for key in keys if not key.dims]
    parts = [_braces(schema, common, sent, first)] if common or first else []
    if len(common) < len(keys):
        by_dims = [_braces(schema, [k for k in keys if k.dims == dims], sent) for dims in (2, 3)]
        parts.append(f"ByDims<V, {', '.join(by_dims)}>")
    return " & ".join(parts)


def _arguments(schema: Schema, keys: Sequence[Value]) -> str:
    plain = outside_forms(keys)
    parts = [_object(schema, plain, True)] if plain else []
    if forms := forms_of(keys):
        parts.append(f"OneOf<{_union([_object(schema, form, True) for form in forms])}\n>")
    return " & ".join(parts)


def _union(choices: Sequence[str]) -> str:
    return "".join(f"\n  | {_indented(_indented(choice))}" for choice in choices)


def _declaration(name: str, body: str, help: str = "") -> str:
    head = _comment(sentence(help)) if help else ""
    name += "<V extends Vec = Vec2>" * _is_generic(body)
    if re.fullmatch(r"\{\n(  .*\n)*\}", body):
        return f"{head}export interface {name} {body}\n"
    return f"{head}export type {name} ={'' if body[0] == chr(10) else ' '}{body};\n"


def _shape_union(schema: Schema, sent: bool) -> str:
    def forms(dims: int) -> list[str]:
        return [
            _object(
                schema,
                shape.keys_going(sent),
                sent,
                f'{_comment(sentence(shape.help), "  ")}  type: "{shape.name}";\n',
            )
            for shape in schema.shapes
            if shape.dims == dims and goes(shape, sent)
        ]

    return _union([*forms(0), f"ByDims<V,{_union(forms(2))},{_union(forms(3))}\n>"])


def _whole_record(schema: Schema, method: Method) -> Record | None:
    """The record whose keys are all among the method's: the call then takes one, as insert does."""
    for name in groups_of(method.keys):
        if name in schema.records and not any(k.subject for k in method.keys if k.group == name):
            return schema.records[name]
    return None


def _option_keys(schema: Schema, method: Method) -> list[Value]:
    """Those that go in a call's last parameter, but for the ones that choose its result."""
    whole = _whole_record(schema, method)
    return [
        key
        for key in method.keys
        if not key.subject
        and key.name != "compact"
        and not (whole and key.group == whole.name)
        and not any(mode.key == key.name for mode in method.modes)
    ]


def _shared_groups(schema: Schema) -> dict[str, str]:
    groups = {name: keys for name, keys in schema.groups.items() if name not in schema.records}
    return {name: _arguments(schema, keys) for name, keys in groups.items()}


def _options_type(schema: Schema, method: Method) -> tuple[str, str]:
    """The name and the body of that parameter's type. One group alone needs no body."""
    keys, shared = _option_keys(schema, method), _shared_groups(schema)
    parts = [name + "<V>" * _is_generic(shared[name]) for name in groups_of(keys) if name in shared]
    own = [key for key in keys if key.group not in shared]
    if not own and len(parts) <= 1:
        return "".join(parts), ""
    body = " & ".join(filter(None, [*parts, _arguments(schema, own)]))
    name = ARGS_NAMES.get(method.name, f"{pascal(method.name)}Args")
    return name + "<V>" * _is_generic(body), body


def _types_file(schema: Schema) -> str:
    parts = [
        _declaration(name, " | ".join(map(json.dumps, key.choices)))
        for name, key in schema.aliases.items()
        if key.choices
    ]
    parts.append(_declaration("Shape", _shape_union(schema, True), "a shape to send"))
    parts.append(_declaration("StoredShape", _shape_union(schema, False), "a shape in a result"))
    for sent in (True, False):
        for record in schema.records_going(sent):
            more = "  [more: string]: unknown;\n" * (record.name in OPEN_RECORDS)
            body = _object(schema, record.keys_going(sent), sent, more)
            parts.append(_declaration(_record_name(schema, record.name, sent), body, record.help))
    parts += [_declaration(name, body) for name, body in _shared_groups(schema).items()]
    for method in schema.public_methods:
        name, body = _options_type(schema, method)
        if body and method.name != "hello":
            parts.append(_declaration(name.removesuffix("<V>"), body))
    text = "\n".join(parts)
    used = ", ".join(name for name in BASE_TYPES if re.search(rf"\b{name}\b", text))
    return (
        "// The arguments and results of every method. Keys are the protocol's, in camelCase.\n"
        'import type { ByDims, OneOf } from "../forms.js";\n'
        f'import type {{ {used} }} from "../values.js";\n\n{text}'
    )


def _builder(shape: Record) -> str:
    keys = shape.keys_going(True)
    vec = f"Vec{shape.dims}" if shape.dims else "V"
    form = f'Form<{vec}, "{shape.name}">'
    needed = [camel(key.name) for key in keys if key.required]
    parameters = [f'{name}: {form}["{name}"]' for name in needed]
    members = [f'type: "{shape.name}"', *needed]
    if len(needed) < len(keys):
        taken = " | ".join(json.dumps(name) for name in ["type", *needed])
        parameters.append(f"options?: Omit<{form}, {taken}>")
        members.append("...options")
    generic = "" if shape.dims else "<V extends Vec = Vec2>"
    listed = "".join(f"  {parameter},\n" for parameter in parameters)
    about = sentence(shape.help) + f" {shape.dims}D." * bool(shape.dims)
    return (
        f"{_comment(about)}export function {camel(shape.name)}{generic}(\n{listed}): {form} {{\n"
        f"  return {{ {', '.join(members)} }};\n}}\n"
    )


def _shapes_file(schema: Schema) -> str:
    return (
        "// A function for each type of shape. Each returns the plain object that a call takes.\n"
        'import type { Vec, Vec2, Vec3 } from "../values.js";\n'
        'import type { Shape } from "./types.js";\n\n'
        "type Form<V extends Vec, Type> = Extract<Shape<V>, { type: Type }>;\n\n"
    ) + "\n".join(_builder(shape) for shape in schema.shapes if goes(shape, True))


def _errors_file(schema: Schema) -> str:
    codes = [f'{_comment(sentence(cause), "  ")}  | "{c}"' for c, cause in schema.errors.items()]
    head = _comment("The codes that a server answers with. A newer server may have more.")
    return f"\n{head}export type ServerErrorCode =\n" + "\n".join(codes) + ";\n"


# ---- Reading results ----


def _reader(schema: Schema, value: Value) -> str:
    """The function that reads it, or nothing if it is right as the decoder gives it."""
    if value.type == "shape":
        return "readShape"
    if value.record:
        keys = schema.records[value.record].keys_going(False)
        return f"read{value.record}" if _key_readers(schema, keys) else ""
    return f"read.{READERS[value.type]}" if value.type in READERS else ""


def _key_readers(schema: Schema, keys: Sequence[Value]) -> list[str]:
    """Only the keys that are spelled otherwise on the wire, or need a reader, are listed."""
    entries = []
    for name in dict.fromkeys(key.name for key in keys):
        readers = {_reader(schema, key) for key in keys if key.name == name}
        (reader,) = readers - {""} or {""}
        if len(readers) > 1:
            assert reader in ("read.u32", "read.f32"), f"{name} cannot be read by its value alone"
            reader = f"read.ifBinary({reader})"
        if reader or "_" in name:
            entries.append(f"{name}: {reader or 'read.asIs'}")
    return entries


def _shape_keys(schema: Schema) -> list[Value]:
    return [key for shape in schema.shapes for key in shape.keys_going(False)]


def _record_readers(schema: Schema) -> list[str]:
    """A shape and a tile may each hold the other, so a shape's keys are asked for late."""
    lines = ["const readShape: read.Reader = (shape) => readShapeKeys(shape);"]
    records = {record.name: record.keys_going(False) for record in schema.records_going(False)}
    for name, keys in {**records, "ShapeKeys": _shape_keys(schema)}.items():
        if entries := _key_readers(schema, keys):
            lines.append(f"const read{name} = {_call('read.record', entries)};")
    return lines


def _method_reader(schema: Schema, method: Method) -> str:
    (reader,) = {_reader(schema, result) for result in method.results} - {""} or {""}
    return f"compact.{method.name}({reader or 'read.asIs'})" if method.name in COMPACT else reader


def _keys_file(schema: Schema) -> str:
    keys = [key for record in schema.records_going(False) for key in record.keys_going(False)]
    names = sorted({"type", *(key.name for key in [*keys, *_shape_keys(schema)])})
    lines = textwrap.wrap(", ".join(map(json.dumps, names)) + ",", WIDTH - 2)
    return (
        "\n/** Every key of a result, as the wire spells it. */\nexport const RESULT_KEYS = [\n"
        + "".join(f"  {line}\n" for line in lines)
        + "];\n"
    )


# ---- The table of methods ----


def _converter(value: Value) -> str:
    if value.type == "shape" or value.record:
        name = f"send{value.record or 'Shape'}"
        return f"send.each({name})" if value.array else name
    name = "endless" if value.endless else CONVERTERS.get(value.type, "")
    return name and f"send.{name}"


def _converters(keys: Sequence[Value], maker: str = "map") -> str:
    """Only the keys that are spelled otherwise on the wire, or need a converter, are listed."""
    listed = [key for key in keys if "_" in key.name or _converter(key)]
    entries = [f"{key.name}: {_converter(key) or 'send.plain'}" for key in listed]
    return _call(f"send.{maker}", entries)


def _example(schema: Schema, method: Method) -> str:
    """What a caller is shown who passes something other than an object."""
    keys = _option_keys(schema, method)
    shown = [key for key in keys if key.required] + [form[0] for form in forms_of(keys)[:1]]
    samples = {"vec": ": [x, y]", "vec2": ": [x, y]", "double": ": tick", "bool": ": true"}
    entries = [camel(key.name) + samples.get(key.type, "") for key in shown or keys[:1]]
    if whole := _whole_record(schema, method):
        entries = [key.name for key in whole.keys[:3]]
    return f"{{ {', '.join(entries)} }}" if entries else ""


def _method_row(schema: Schema, method: Method) -> str:
    reader = _method_reader(schema, method)
    entries = [f'name: "{method.name}"', *["writes: true"] * method.writes]
    if method.writes_with:
        entries.append(f'writesWith: "{camel(method.writes_with)}"')
    if "{" in (converters := _converters(method.keys, "entries")):
        entries.append(f"convert: {converters}")
    if reader:
        entries.append(f"read: {reader}")
    if example := _example(schema, method):
        entries.append(f'example: "{example}"')
    return f"  {camel(method.name)}: {_indented(_call('define', entries))},\n"


def _methods_file(schema: Schema) -> str:
    lines = [
        "// How to convert each method's arguments and read its result.",
        'import * as send from "../arguments.js";',
        'import * as compact from "../compact.js";',
        'import { define } from "../method.js";',
        'import * as read from "../results.js";\n',
        "// The table is asked for late, since a shape may hold shapes.",
        "const sendShape: send.Converter = send.byType(() => SHAPES);\n",
    ]
    for record in schema.records_going(True):
        lines.append(f"const send{record.name} = {_converters(record.keys)};")
    shapes = [(shape, _converters(shape.keys)) for shape in schema.shapes]
    rows = [f'  ["{s.name}", {_indented(text)}],\n' for s, text in shapes if "{" in text]
    lines.append(f"\nconst SHAPES = new Map<unknown, send.Converter>([\n{''.join(rows)}]);\n")
    lines += _record_readers(schema)
    rows = [_method_row(schema, method) for method in schema.public_methods]
    lines.append(f"\nexport const METHODS = {{\n{''.join(rows)}}};\n")
    return "\n".join(lines)


# ---- Calls ----


def _qualified(text: str) -> str:
    own = r"\b(?!V\b|Uint\d+Array|Float\d+Array)([A-Z]\w+)"
    return re.sub(own, r"T.\1", text)


def _result_type(schema: Schema, result: Value) -> str:
    return _qualified(_type(schema, result, False)) + " | null" * result.sometimes


def _doc(method: Method, result: Value) -> str:
    text = sentence(third_person(method.help))
    if result.help and not re.fullmatch(r"`.*`|\d+", result.help):
        text += f" Gives {result.help}."
    return _comment(text, "  ")


def _parameters(schema: Schema, method: Method) -> tuple[list[str], list[str]]:
    """A call's parameters, and the objects that it makes of them for `ask`."""
    subjects = [key for key in method.keys if key.subject]
    parameters = [
        f"{camel(key.name)}{'?' * (not key.required)}: {_qualified(_type(schema, key, True))}"
        for key in subjects
    ]
    passed = [f"{{ {', '.join(camel(key.name) for key in subjects)} }}"] if subjects else []
    if name := _options_type(schema, method)[0]:
        keys = _option_keys(schema, method)
        needed = any(key.required or key.one_of or key.leading or key.clearable for key in keys)
        parameters.append(f"{'args' if needed else 'options?'}: T.{name}")
        passed.insert(0, "args" if needed else "options")
    if whole := _whole_record(schema, method):
        kind = _type(schema, Value("record", record=whole.name), True)
        parameters.insert(0, f"{whole.name.lower()}: T.{kind}")
        passed.insert(0, whole.name.lower())
    return parameters, passed


def _overloads(schema: Schema, method: Method) -> list[tuple[str, Value]]:
    """For each type of result, the keys that bring it about."""
    usual = [
        f"{camel(key.name)}?: {' | '.join(map(json.dumps, method.usual_choices(key))) or 'false'}"
        for key in method.keys
        if any(mode.key == key.name for mode in method.modes)
    ]
    special = [(f"{camel(m.key)}: {json.dumps(m.value)}", m.result) for m in method.modes]
    return [("; ".join(usual), method.result), *special]


def _operation(schema: Schema, method: Method, outcome: str) -> str:
    name = camel(method.name)
    parameters, passed = _parameters(schema, method)
    if not method.on_world:
        parameters, passed = [*parameters, "node?: string"], ["node", *passed]

    def signature(parameters: Sequence[str], result: Value) -> str:
        returned = outcome.format(_result_type(schema, result))
        return f"{_doc(method, result)}  {name}({', '.join(parameters)}): {returned}"

    body = f" {{\n    return this.ask({', '.join([f'METHODS.{name}', *passed])});\n  }}\n"
    if not method.modes:
        return signature(parameters, method.result) + body
    *first, last = parameters
    overloads = [
        signature([*first, f"{last} & {{ {keys} }}"], result) + ";\n"
        for keys, result in _overloads(schema, method)
    ]
    loose = ", ".join([*first, f"{last.split(':')[0]}: object"])
    return "".join(overloads) + f"  {name}({loose}): unknown{body}"


def _operations_file(schema: Schema) -> str:
    def calls(on_world: bool, in_batch: bool, outcome: str) -> str:
        return "\n".join(
            _operation(schema, method, outcome)
            for method in schema.public_methods
            if (method.on_world, method.in_batch) == (on_world, in_batch)
            and method.name not in BY_HAND
        )

    return f"""\
import type {{ Method }} from "../method.js";
import type {{ Outcome }} from "../outcome.js";
import type * as T from "../types.js";
import {{ METHODS }} from "./methods.js";

/**
 * The methods that a world and a batch share. The bodies that a method acts on come first, and its
 * other arguments are one object. All are read during the call, so arrays may be reused at once.
 */
export abstract class Operations<V extends T.Vec, In extends keyof Outcome<unknown>> {{
  /** @internal */
  protected abstract ask<Result>(method: Method, args?: object, more?: object): Outcome<Result>[In];

{calls(True, True, "Outcome<{}>[In]")}}}

/** With those that no batch takes. */
export abstract class WorldOperations<
  V extends T.Vec,
  In extends "remote" | "local",
> extends Operations<V, In> {{
{calls(True, False, "Outcome<{}>[In]")}}}

/** The methods about one node. `node` is its address; without one, any node answers. */
export abstract class NodeOperations {{
  /** @internal */
  protected abstract ask<Result>(method: Method, node?: string, args?: object): Promise<Result>;

{calls(False, False, "Promise<{}>")}}}
"""
