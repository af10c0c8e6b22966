"""One exception for each of the server's error codes, and for each way to lose the server."""

from typing import Any


class Error(Exception):
    """A call failed. Unless `outcome_unknown` is set, it changed nothing."""

    code = "error"
    outcome_unknown = False
    """True for a write that may or may not have happened. It was not sent again."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        doubt = "; the write may or may not have happened" if self.outcome_unknown else ""
        return f"{self.code}: {self.message}{doubt}"


class ServerError(Error):
    """The server refused. A code that is newer than this package has no class but this one."""


class BadRequest(ServerError):
    code = "bad_request"


class UnknownMethod(ServerError):
    code = "unknown_method"


class UnknownWorld(ServerError):
    code = "unknown_world"


class UnknownId(ServerError):
    code = "unknown_id"


class BadArgs(ServerError):
    code = "bad_args"


class Exists(ServerError):
    code = "exists"


class Expired(ServerError):
    code = "expired"


class Conflict(ServerError):
    code = "conflict"


class TooLarge(ServerError):
    code = "too_large"


class OutOfMemory(ServerError):
    code = "out_of_memory"


class Unauthorized(ServerError):
    code = "unauthorized"


class Storage(ServerError):
    code = "storage"
    outcome_unknown = True


class Moved(ServerError):
    code = "moved"
    address = ""
    """The `host:port` of the node that owns the world."""


class Unavailable(ServerError):
    code = "unavailable"


class Unreachable(Error, ConnectionError):
    """No connection could be made."""

    code = "unreachable"


class Disconnected(Error, ConnectionError):
    """The connection was lost before the answer."""

    code = "disconnected"


class Closed(Error):
    """The client was closed before the answer."""

    code = "closed"


class Timeout(Error, TimeoutError):
    """No answer came within the client's timeout."""

    code = "timeout"


class BadReply(Error):
    """The peer does not speak the protocol."""

    code = "bad_reply"


class NotRun(Error):
    """An op was never reached, as after a failure in a batch with `stop_on_error`."""

    code = "not_run"


_BY_CODE = {kind.code: kind for kind in ServerError.__subclasses__()}


def from_wire(error: Any) -> Error:
    if not isinstance(error, dict) or not isinstance(error.get("code"), str):
        return BadReply(f"an error has no code: {error!r:.200}")
    made = _BY_CODE.get(error["code"], ServerError)(str(error.get("message", "")))
    made.code = error["code"]
    if isinstance(made, Moved):
        made.address = str(error.get("address", ""))
    return made
