"""docs/schema.json as typed values, with what several targets ask of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

COLUMNS = ("u32_column", "f32_column")
ALL_BITS = 0xFFFFFFFF


@dataclass(frozen=True)
class Value:
    """A key, or with no name a result. docs/schema.md gives each property's meaning."""

    type: str
    name: str = ""
    help: str = ""
    element: str = ""
    choices: Sequence[str] = ()
    record: str = ""
    array: bool = False
    most: int = 0
    required: bool = False
    default: Any = None
    sometimes: bool = False
    clearable: bool = False
    or_none: bool = False
    not_zero: bool = False
    endless: bool = False
    subject: bool = False
    leading: bool = False
    one_of: bool = False
    goes_with: str = ""
    together: bool = False
    dims: int = 0
    only: str = ""
    group: str = ""
    alias: str = ""

    @staticmethod
    def parse(given: dict[str, Any]) -> Value:
        return Value(**{"goes_with" if key == "with" else key: given[key] for key in given})


@dataclass(frozen=True)
class Record:
    """A named map, or a type of shape."""

    name: str
    help: str
    keys: Sequence[Value]
    report: bool = False
    dims: int = 0
    only: str = ""

    @staticmethod
    def parse(given: dict[str, Any]) -> Record:
        parsed: dict[str, Any] = {"keys": [Value.parse(key) for key in given["keys"]]}
        return Record(**{**given, **parsed})

    def keys_going(self, sent: bool) -> list[Value]:
        return [key for key in self.keys if goes(key, sent)]


def goes(thing: Value | Record, sent: bool) -> bool:
    """Whether it can be in a request, or else in a result."""
    return thing.only != ("returned" if sent else "sent")


@dataclass(frozen=True)
class Mode:
    key: str
    value: str | bool
    result: Value


@dataclass(frozen=True)
class Method:
    name: str
    area: str
    help: str
    keys: Sequence[Value]
    result: Value
    modes: Sequence[Mode]
    on_world: bool = False
    writes: bool = False
    writes_with: str = ""
    in_batch: bool = False
    makes_world: bool = False
    between_nodes: bool = False

    @staticmethod
    def parse(given: dict[str, Any]) -> Method:
        modes = given.get("modes", ())
        parsed = {
            "keys": [Value.parse(key) for key in given["keys"]],
            "result": Value.parse(given["result"]),
            "modes": [Mode(m["key"], m["value"], Value.parse(m["result"])) for m in modes],
        }
        return Method(**{**given, **parsed})

    @property
    def results(self) -> list[Value]:
        return [self.result, *(mode.result for mode in self.modes)]

    def usual_choices(self, key: Value) -> list[str]:
        """The words of `key` that leave the result its usual type."""
        special = [mode.value for mode in self.modes if mode.key == key.name]
        return [word for word in key.choices if word not in special]


@dataclass(frozen=True)
class Schema:
    methods: Sequence[Method]
    records: dict[str, Record]
    shapes: Sequence[Record]
    errors: dict[str, str]

    @staticmethod
    def parse(given: dict[str, Any]) -> Schema:
        return Schema(
            [Method.parse(method) for method in given["methods"]],
            {record["name"]: Record.parse(record) for record in given["records"]},
            [Record.parse(shape) for shape in given["shapes"]],
            {error["code"]: error["help"] for error in given["errors"]},
        )

    @property
    def public_methods(self) -> list[Method]:
        return [method for method in self.methods if not method.between_nodes]

    @property
    def groups(self) -> dict[str, list[Value]]:
        """Each set of shared keys, as the first method that has it declares it."""
        found: dict[str, list[Value]] = {}
        for method in self.methods:
            for name in groups_of(method.keys):
                found.setdefault(name, [key for key in method.keys if key.group == name])
        return found

    @property
    def aliases(self) -> dict[str, Value]:
        return {key.alias: key for method in self.methods for key in method.keys if key.alias}

    def records_going(self, sent: bool) -> list[Record]:
        """Those in requests, or else in results; each after the records that it holds."""
        values = [key for shape in self.shapes for key in shape.keys_going(sent)]
        for method in self.public_methods:
            values += method.keys if sent else method.results
        return [self.records[name] for name in dict.fromkeys(self._records_in(values))]

    def _records_in(self, values: Iterable[Value]) -> Iterator[str]:
        for value in values:
            if value.record:
                yield from self._records_in(self.records[value.record].keys)
                yield value.record


def groups_of(keys: Iterable[Value]) -> list[str]:
    return list(dict.fromkeys(key.group for key in keys if key.group))


def forms_of(keys: Sequence[Value]) -> list[list[Value]]:
    """Each key of which exactly one is given, followed by those that go with it."""
    return [
        [first, *(key for key in keys if key.goes_with == first.name)]
        for first in keys
        if first.one_of
    ]


def outside_forms(keys: Sequence[Value]) -> list[Value]:
    """The rest. One that goes with an optional key is optional too."""
    taken = [key for form in forms_of(keys) for key in form]
    return [replace(key, together=False) for key in keys if key not in taken]
