"""One declaration of a method serves blocking, asyncio and deferred callers.

A declaration's parameters are the method's keys, and only those that the caller gives are sent.
Its body says whether the method writes, and how to read the result.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._convert import UNWRITABLE, Converter, blame
from ._errors import Error, NotRun
from ._reply import Reply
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


def _calling(
    declaration: Callable[..., Plan[Any]],
    writers: Mapping[str, Converter],
    endless: Sequence[str],
    refused: Mapping[str, str],
) -> Callable[..., Any]:
    name = declaration.__name__
    signature = inspect.signature(declaration)
    names = list(signature.parameters)[1:]
    keywords = [key.removesuffix("_") for key in names if key.endswith("_")]
    respelled = [*refused.items(), *((key, f"it is spelled {key}_") for key in keywords)]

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
        for key in endless:
            if args.get(key) == math.inf:
                del args[key]
        for key, write in writers.items():
            if args.get(key) is not None:
                try:
                    args[key] = write(args[key])
                except UNWRITABLE as error:
                    raise blame(f"{name}: {key}", error) from None
        for key in keywords:
            if key + "_" in args:
                args[key] = args.pop(key + "_")
        if plan.keys:
            args.update(plan.keys)
        message = Message(plan.method or name, pack(args), plan.writes)
        source = args.get("from") if name == "create" else None
        return caller._submit(Request(message, plan.read, source=source))

    result = signature.return_annotation.removeprefix("Plan[").removesuffix("]")
    setattr(call, "__signature__", signature.replace(return_annotation=result))
    return call


class Method(Generic[P, T]):
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    @overload
    def __get__(self, caller: Blocking, owner: Any = None) -> Callable[P, T]:
        """Waits for the result."""

    @overload
    def __get__(self, caller: Awaiting, owner: Any = None) -> Callable[P, Reply[T]]:
        """Sends at once, whether or not it is awaited."""

    @overload
    def __get__(self, caller: Deferring, owner: Any = None) -> Callable[P, Pending[T]]:
        """Joins a batch or a pipeline."""

    @overload
    def __get__(self, caller: None, owner: Any = None) -> Callable[..., Any]:
        """The plain function, for `help`."""

    def __get__(self, caller: Any, owner: Any = None) -> Any:
        return self._call if caller is None else MethodType(self._call, caller)


@dataclass(frozen=True)
class method:
    """Decorates a declaration."""

    writers: Mapping[str, Converter] = field(default_factory=dict)
    """For the keys whose values are not sent as they are."""
    endless: Sequence[str] = ()
    """The limits. One that is infinite is left out."""
    refused: Mapping[str, str] = field(default_factory=dict)
    """Keys of the protocol that this call does not take, and what to do instead."""

    def __call__(self, declaration: Callable[Concatenate[Any, P], Plan[T]]) -> Method[P, T]:
        return Method(_calling(declaration, self.writers, self.endless, self.refused))
