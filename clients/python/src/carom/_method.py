"""One declaration of a method serves blocking, asyncio and deferred callers.

A declaration's parameters are the method's keys, and only those that the caller gives are sent.
Its body says whether the method writes, and how to read the result.
"""

from __future__ import annotations

import inspect
import math
from asyncio import Future
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._columns import write_ids, write_reals
from ._errors import Error, NotRun
from ._results import as_is
from ._wire import Message, Request, Script, pack

P = ParamSpec("P")
T = TypeVar("T")


class Pending(Generic[T]):
    """The outcome of one call in a batch or a pipeline, once that has run."""

    __slots__ = ("_value", "_error", "_settled")
    _value: T

    def __init__(self) -> None:
        self._error: Error | None = None
        self._settled = False

    def done(self) -> bool:
        return self._settled

    def exception(self) -> Error | None:
        """Why the call failed, or None."""
        if not self._settled:
            raise NotRun("a result is ready only after its batch or pipeline has run")
        return self._error

    def result(self) -> T:
        """The call's result. Raises its error if it failed."""
        error = self.exception()
        if error:
            raise error
        return self._value

    def _settle(self, error: Error | None, value: Any = None) -> None:
        self._error, self._value, self._settled = error, value, True


class Caller:
    def _submit(self, request: Request[Any]) -> Any:
        raise NotImplementedError


class Blocking(Caller):
    """Its methods return their results."""


class Awaiting(Caller):
    """Its methods return futures."""


class Deferring(Caller):
    """Its methods return a `Pending`."""


@dataclass(slots=True)
class Plan(Generic[T]):
    read: Callable[[Any], T]
    writes: bool = False
    method: str | None = None
    """Its name on the wire, where that differs."""
    keys: dict[str, Any] | None = None
    """Sent beside the caller's."""
    script: Callable[[], Script] | None = None


def reading(read: Callable[[Any], T] = as_is) -> Plan[T]:
    return Plan(read)


def writing(read: Callable[[Any], T] = as_is) -> Plan[T]:
    return Plan(read, True)


def _write_shape(shape: Any) -> Any:
    if shape and "vertices" in shape and "indices" in shape:
        vertices, indices = write_reals(shape["vertices"]), write_ids(shape["indices"])
        return {**shape, "vertices": vertices, "indices": indices}
    return shape


def _write_bodies(bodies: Any) -> Any:
    return [
        {**body, "shape": _write_shape(body["shape"])}
        if "vertices" in (body.get("shape") or ())
        else body
        for body in bodies
    ]


_WRITERS: dict[str, Callable[[Any], Any]] = {
    "Ids": write_ids,
    "Reals": write_reals,
    "Shape": _write_shape,
    "Iterable[Body]": _write_bodies,
}

# The wire has no infinity. For these, no limit is said by leaving the key out.
_LIMITS = ("max_t", "max_distance")

# Keys of the protocol that a method here does not take, and what to do instead.
_RESPELLED = {
    ("hittest", "all"): "for every hit call hittest_all",
    ("hittest_all", "all"): "for the topmost hit alone call hittest",
    ("raycast_all", "mode"): "for one hit call raycast",
    ("create", "from"): "it is spelled from_",
    ("list", "from"): "it is spelled from_",
}


def _calling(declaration: Callable[..., Plan[Any]]) -> Callable[..., Any]:
    name = declaration.__name__
    signature = inspect.signature(declaration)
    parameters = list(signature.parameters.values())[1:]
    names = [parameter.name for parameter in parameters]
    kinds = [str(parameter.annotation).split(" | ")[0] for parameter in parameters]
    writers = [(key, _WRITERS[kind]) for key, kind in zip(names, kinds) if kind in _WRITERS]
    limits = [key for key in names if key in _LIMITS]
    respelled = [(key, advice) for (owner, key), advice in _RESPELLED.items() if owner == name]

    @wraps(declaration)
    def call(caller: Caller, /, *positional: Any, **args: Any) -> Any:
        for key, advice in respelled:
            if key in args:
                raise TypeError(f"{name} takes no {key!r}; {advice}")
        plan = declaration(caller, *positional, **args)
        if plan.script:
            message = Message(name, b"", plan.writes)
            return caller._submit(Request(message, plan.read, plan.script))
        args.update(zip(names, positional))
        for key in limits:
            if args.get(key) == math.inf:
                del args[key]
        for key, write in writers:
            if args.get(key) is not None:
                try:
                    args[key] = write(args[key])
                except (TypeError, ValueError, OverflowError) as error:
                    kind = TypeError if isinstance(error, TypeError) else ValueError
                    raise kind(f"{name}: {key}: {error}") from None
        if "from_" in args:
            args["from"] = args.pop("from_")
        if plan.keys:
            args.update(plan.keys)
        message = Message(plan.method or name, pack(args), plan.writes)
        source = args.get("from") if name == "create" else None
        return caller._submit(Request(message, plan.read, source=source))

    result = signature.return_annotation.removeprefix("Plan[").removesuffix("]")
    setattr(call, "__signature__", signature.replace(return_annotation=result))
    return call


class Method(Generic[P, T]):
    def __init__(self, declaration: Callable[Concatenate[Any, P], Plan[T]]) -> None:
        self._call = _calling(declaration)

    @overload
    def __get__(self, caller: Blocking, owner: Any = None) -> Callable[P, T]:
        """Waits for the result."""

    @overload
    def __get__(self, caller: Awaiting, owner: Any = None) -> Callable[P, Future[T]]:
        """Sends at once, whether or not it is awaited."""

    @overload
    def __get__(self, caller: Deferring, owner: Any = None) -> Callable[P, Pending[T]]:
        """Joins a batch or a pipeline."""

    @overload
    def __get__(self, caller: None, owner: Any = None) -> Callable[..., Any]:
        """The plain function, for `help`."""

    def __get__(self, caller: Any, owner: Any = None) -> Any:
        return self._call if caller is None else MethodType(self._call, caller)


def method(declaration: Callable[Concatenate[Any, P], Plan[T]]) -> Method[P, T]:
    return Method(declaration)
