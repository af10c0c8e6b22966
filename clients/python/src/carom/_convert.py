"""What the generated conversions, to the wire's values and from them, are built from."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeAlias, TypeVar, cast

T = TypeVar("T")

Converter: TypeAlias = Callable[[Any], Any]

UNWRITABLE = (TypeError, ValueError, OverflowError)


def blame(key: str, error: Exception) -> Exception:
    """The error of a conversion, with the key that it was for."""
    kind = TypeError if isinstance(error, TypeError) else ValueError
    return kind(f"{key}: {error}")


def as_is(value: Any) -> Any:
    return value


def each(convert: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    return lambda values: [convert(value) for value in values]


def optional(convert: Callable[[Any], T]) -> Callable[[Any], T | None]:
    return lambda value: None if value is None else convert(value)


def record(kind: type[T], readers: Mapping[str, Converter]) -> Callable[[Any], T]:
    """Reads a map into a dataclass, passing over keys that a newer server adds."""
    keys = [(key.name, readers.get(key.name, as_is)) for key in fields(cast(Any, kind))]
    return lambda value: kind(**{key: read(value[key]) for key, read in keys if key in value})


def with_keys(converters: Mapping[str, Converter]) -> Converter:
    """Converts these keys of a dict, in a copy if that changes any."""
    keys = list(converters.items())

    def convert_keys(value: Any) -> Any:
        for key, convert in keys:
            given = value.get(key)
            if given is None:
                continue
            try:
                converted = convert(given)
            except UNWRITABLE as error:
                raise blame(key, error) from None
            if converted is not given:
                value = {**value, key: converted}
        return value

    return convert_keys


def by_type(converters: Mapping[str, Converter]) -> Converter:
    """Converts a shape. What is none is left for the server to judge."""

    def convert_shape(shape: Any) -> Any:
        try:
            convert = converters.get(shape["type"])
        except (TypeError, KeyError):
            return shape
        return convert(shape) if convert else shape

    return convert_shape
