"""Sees each call through to its answer: routing, asking again, and giving up. No I/O.

A call is sent again only if it cannot have run, or if it only reads. The calls to one world form a
queue. All that a queue has under way is on one link, and after a setback it hears the rest before
it sends again, which keeps the world's calls in order.
"""

from __future__ import annotations

import copy
import math
import random
from collections import deque
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Any

from ._cluster import Cluster
from ._convert import as_is
from ._errors import BadReply, Disconnected, Error, Moved, Timeout, Unauthorized, Unavailable
from ._errors import Closed, TooLarge, Unreachable, from_wire
from ._link import Call, Finish, Link
from ._wire import Message, Request, pack

FIRST_PAUSE = 0.002
LONGEST_PAUSE = 0.25
SHUN = 1.0
PATIENCE = 5.0

# An HTTP server hangs up on a request, or waits in silence for the end of a line.
_PORT_HINT = "; check that this is the server's --port, not its --http-port"
# What reading a result of the wrong form raises.
_MALFORMED = (TypeError, ValueError, LookupError, AttributeError)


def _port_hint(link: Link) -> str:
    return "" if link.ready or link.path else _PORT_HINT


class RequestQueue:
    __slots__ = ("world", "waiting", "returned", "link", "under_way", "retries", "resume_at")

    def __init__(self, world: str | None) -> None:
        self.world = world
        self.waiting: deque[Call] = deque()
        self.returned: list[Call] = []  # to be sent again, ahead of those waiting
        self.link: Link | None = None
        self.under_way = 0
        self.retries = 0
        self.resume_at = 0.0  # infinite while it waits to learn where a new world goes


class Router:
    """Its driver opens the links in `stirred`, writes their output, and reports what happens."""

    def __init__(
        self,
        address: str | Iterable[str],
        token: str | None,
        timeout: float | None,
        retry: bool,
        hang_up: Callable[[Link], None],
    ) -> None:
        self.cluster = Cluster(address)
        self.timeout = timeout
        self.stirred: dict[Link, None] = {}
        self.wake_at = math.inf  # `wake` has nothing to do before this
        self.closed = False
        self._hello = Message("hello", pack({"token": token}), False)
        self._retry = retry
        self._hang_up = hang_up
        self._queues: dict[str | None, RequestQueue] = {}
        self._unplaced: list[RequestQueue] = []
        self._transfer: Call | None = None  # a connection holds one dump or restore at a time

    @property
    def timeout(self) -> float | None:
        return None if self._timeout == math.inf else self._timeout

    @timeout.setter
    def timeout(self, seconds: float | None) -> None:
        if seconds is not None and not seconds > 0:
            raise ValueError(f"timeout must be above 0 seconds, or None, got {seconds!r}")
        self._timeout: float = math.inf if seconds is None else seconds

    # ---- From the caller ----

    def greet(self, finish: Finish) -> None:
        """Connects to the first address that answers, trying each once."""
        call = Call(Request(Message("ping", pack({}), False), as_is), None, finish)
        call.tries_left = len(self.cluster.named) - 1
        self._enter(call)

    def check(self, request: Request[Any]) -> None:
        if request.message.method == "drain" and len(self.cluster.named) > 1:
            raise ValueError("drain acts on one node: connect to that node's address alone")

    def submit(self, request: Request[Any], world: str | None, finish: Finish) -> None:
        call = Call(request, world, finish)
        if not self._retry:
            call.tries_left = 0
        self._enter(call)

    def close(self) -> None:
        self.closed = True
        self.abandon(Closed("the client is closed"))

    def abandon(self, error: Error) -> None:
        """Fails every call and closes every connection."""
        queues, self._queues = self._queues, {}
        self._unplaced.clear()
        self._transfer = None
        calls = [(call, False) for queue in queues.values() for call in queue.returned]
        for link in self.cluster.links.values():
            calls += [(call, call.message.writes) for call in link.sent]
            calls += [(call, False) for call in link.unsent]
            link.reset()
            self._hang_up(link)
        calls += [(call, False) for queue in queues.values() for call in queue.waiting]
        for call, in_doubt in calls:
            self._finish(call, _copy_of(error, in_doubt))

    # ---- From the driver ----

    def opening(self, link: Link) -> None:
        # A silent node must not use up the time that the others need.
        share = self._timeout if len(self.cluster.links) == 1 else min(self._timeout / 2, PATIENCE)
        link.begin(self._hello.encode(0, None), self._alarm(monotonic() + share))

    def received(self, link: Link, data: bytes | memoryview) -> None:
        replies = link.replies
        try:
            replies.feed(data)
            messages = list(replies)
        except Exception as error:  # msgpack has no one class for its errors
            return self.lost(link, BadReply(f"{link.address} sent no MessagePack: {error!r}"))
        for message in messages:
            if link.replies is replies:
                self._take(link, message)

    def closed_by_server(self, link: Link) -> None:
        self.broke(link, f"the server closed it{_port_hint(link)}")

    def broke(self, link: Link, cause: object) -> None:
        if link.ready:
            self.lost(link, Disconnected(f"lost the connection to {link.address}: {cause}"))
        else:
            self.lost(link, Unreachable(f"cannot connect to {link.address}: {cause}"))

    def lost(self, link: Link, error: Error) -> None:
        now = monotonic()
        if not link.ready or isinstance(error, Timeout):
            link.shunned_until = now + SHUN
        calls = [(call, True) for call in link.sent] + [(call, False) for call in link.unsent]
        final = isinstance(error, (Unauthorized, BadReply))
        link.reset()
        self._hang_up(link)
        queues = {call.world: self._queues[call.world] for call, _ in calls}
        for call, was_sent in calls:
            queue = queues[call.world]
            queue.under_way -= 1
            if was_sent and call.message.writes:
                self._overtake(queue)
                self._finish(call, _copy_of(error, True))
            elif final or now >= call.deadline:
                self._finish(call, _copy_of(error))
            else:
                self._take_back(queue, call, _copy_of(error))
        for queue in queues.values():
            self._advance(queue)

    def wake(self) -> None:
        """Ends the pauses and the calls whose time has come."""
        now = monotonic()
        if now < self.wake_at:
            return
        self.wake_at = math.inf
        for link in list(self.cluster.links.values()):
            deadlines = [call.deadline for call in (*link.sent, *link.unsent)]
            if self._alarm(min([link.opening_until, *deadlines]), now) <= now:
                hint = _port_hint(link)
                self.lost(link, Timeout(f"{link.address} did not answer in time{hint}"))
        for queue in list(self._queues.values()):
            calls = [*queue.returned, *queue.waiting]
            late = {call: None for call in calls if self._alarm(call.deadline, now) <= now}
            queue.returned = [call for call in queue.returned if call not in late]
            queue.waiting = deque(call for call in queue.waiting if call not in late)
            for call in late:
                self._finish(call, call.setback or Timeout("the call was not sent in time"))
            if self._alarm(queue.resume_at, now) <= now:
                queue.resume_at = 0
            self._advance(queue)

    def _alarm(self, when: float, after: float = 0) -> float:
        if after < when < self.wake_at:
            self.wake_at = when
        return when

    # ---- Sending ----

    def _enter(self, call: Call) -> None:
        if self.closed:
            return self._finish(call, Closed("the client is closed"))
        call.deadline = self._alarm(monotonic() + self._timeout)
        queue = self._queues.get(call.world)
        if queue is None:
            queue = self._queues[call.world] = RequestQueue(call.world)
        queue.waiting.append(call)
        self._advance(queue)

    def _advance(self, queue: RequestQueue) -> None:
        """Hands the queue's calls to its link, as far as their order allows."""
        if queue.returned:
            if queue.under_way:
                return
            self._back_off(queue)
        while queue.waiting and not queue.resume_at:
            call = queue.waiting[0]
            if self._transfer and self._transfer is not call:
                if call.request.script or self._transfer.world == queue.world:
                    return
            if call.request.script and queue.under_way:
                return
            if not call.placed and not self._place(queue, call):
                return
            if call.request.script and not call.script:
                self._transfer = call
                call.script, call.step = call.request.script(), 0
                call.message = next(call.script)
            if not queue.link or not queue.under_way:
                queue.link = self.cluster.route(queue.world, monotonic())
            queue.link.unsent.append(queue.waiting.popleft())
            queue.under_way += 1
            self.stirred[queue.link] = None
        if not queue.waiting and not queue.under_way and self._queues.get(queue.world) is queue:
            del self._queues[queue.world]

    def _back_off(self, queue: RequestQueue) -> None:
        """The first retry is at once, unless the node asked for patience."""
        if queue.retries or isinstance(queue.returned[0].setback, Unavailable):
            pause = min(FIRST_PAUSE * 2 ** min(queue.retries, 10), LONGEST_PAUSE)
            queue.resume_at = self._alarm(monotonic() + pause * random.uniform(0.5, 1))
        queue.retries += 1
        queue.waiting.extendleft(reversed(queue.returned))
        queue.returned.clear()

    def _place(self, queue: RequestQueue, call: Call) -> bool:
        """Chooses the node for a new world. False if the queue has to wait for that."""
        cluster, world, source = self.cluster, queue.world, call.request.source
        now = monotonic()
        if world is None or len(cluster.links) == 1 or source == world:
            call.placed = True
        elif queue.under_way:
            return False
        elif isinstance(source, str):
            # A copy is made where its original is, and asking for that finds the place.
            def found(error: Error | None, stats: Any) -> None:
                cluster.remember(str(world), cluster.route(source, monotonic()))
                self._release(queue)

            call.placed = True
            queue.resume_at = math.inf
            self._ask("stats", source, found)
            return False
        elif cluster.knows(world) or now < cluster.loads_expire:
            if not cluster.knows(world):
                cluster.place(world, now)
            call.placed = True
        else:
            queue.resume_at = math.inf
            self._unplaced.append(queue)
            if len(self._unplaced) == 1:
                self._ask("nodes", None, self._note_loads)
        return call.placed

    def _ask(self, method: str, world: str | None, finish: Finish) -> None:
        self.submit(Request(Message(method, pack({}), False), as_is), world, finish)

    def _note_loads(self, error: Error | None, nodes: Any) -> None:
        try:
            self.cluster.note_loads(nodes, monotonic())
        except _MALFORMED:
            self.cluster.note_loads([], monotonic())
        queues, self._unplaced = self._unplaced, []
        for queue in queues:
            self._release(queue)

    def _release(self, queue: RequestQueue) -> None:
        queue.resume_at = 0
        if self._queues.get(queue.world) is queue:
            self._advance(queue)

    # ---- Receiving ----

    def _take(self, link: Link, message: Any) -> None:
        match message:
            case [1, _, error, result] if link.sent and message[1] == link.sent[0].number:
                self._answer(link, link.sent.popleft(), error, result)
            case [1, 0, None, _] if not link.ready:
                link.ready, link.opening_until, link.shunned_until = True, math.inf, 0
                self.stirred[link] = None
            case [1, 0, error, _] | [2, "error", [error]] if not link.ready:
                self.lost(link, from_wire(error))
            case [2, "error", [error]]:
                # A server reads in order, so this is about the first call that has no answer.
                # It reads nothing after that one.
                refused = link.sent.popleft() if link.sent else None
                link.unsent.extendleft(reversed(link.sent))
                link.sent.clear()
                if refused:
                    self._answer(link, refused, error, None)
                if link.ready:
                    self.broke(link, f"it was closed after {from_wire(error)}")
            case [2, _, _]:
                pass
            case _:
                self.lost(link, BadReply(f"{link.address} answered what was not asked"))

    def _answer(self, link: Link, call: Call, wire_error: Any, result: Any) -> None:
        queue = self._queues[call.world]
        queue.under_way -= 1
        error = None if wire_error is None else from_wire(wire_error)
        if isinstance(error, TooLarge) and not link.sent and self._transfer in (None, call):
            # The server may be closing it, which would leave the next write in doubt.
            link.reset(keep_unsent=True)
            self._hang_up(link)
            self.stirred[link] = None
        if error and self._redirect(call, link, error):
            self._take_back(queue, call, error)
        elif queue.returned and not (call.message.writes and (not error or error.outcome_unknown)):
            # It changed nothing, but its answer lacks what the calls before it will do.
            self._take_back(queue, call, queue.returned[0].setback)
        else:
            queue.retries = 0
            self._overtake(queue)
            if len(self.cluster.links) > 1 and call.world is not None:
                if error and error.code == "unknown_world" or call.message.method == "drop":
                    self.cluster.forget(call.world)
                else:
                    self.cluster.remember(call.world, link)
            self._deliver(queue, call, error, result)
        self._advance(queue)

    def _redirect(self, call: Call, link: Link, error: Error) -> bool:
        """Notes where a refusal points. False for an error that asking again would not mend."""
        if not self._retry:
            return False
        if isinstance(error, Unavailable):
            if call.world is not None:
                self.cluster.route_past(call.world, link, monotonic())
            return True
        if isinstance(error, Moved) and call.world is not None:
            if owner := self.cluster.link_at(error.address):
                self.cluster.remember(call.world, owner)
                return True
        return False

    def _take_back(self, queue: RequestQueue, call: Call, error: Error | None) -> None:
        if call.tries_left <= 0:
            return self._finish(call, error)
        call.tries_left -= 1
        call.setback = error
        call.script = None
        queue.returned.append(call)
        self._alarm(call.deadline)

    def _overtake(self, queue: RequestQueue) -> None:
        """A later write may have run, so asking the earlier calls again would break the order."""
        if queue.returned:
            overtaken, queue.returned = queue.returned, []
            for call in overtaken:
                self._finish(call, call.setback)

    def _deliver(self, queue: RequestQueue, call: Call, error: Error | None, result: Any) -> None:
        try:
            if call.script:
                try:
                    call.message = call.script.throw(error) if error else call.script.send(result)
                    return self._go_on(queue, call)
                except StopIteration as end:
                    error, result = None, end.value
            if not error:
                result = call.request.read(result)
        except Error as raised:
            error = raised
        except _MALFORMED as raised:
            error = BadReply(f"{call.message.method} has a result of the wrong form: {raised!r}")
            error.outcome_unknown = call.message.writes
        self._finish(call, error, result)

    def _go_on(self, queue: RequestQueue, call: Call) -> None:
        """Each step has a timeout of its own, but starting over gains no time."""
        call.step += 1
        if call.step > call.furthest_step:
            call.furthest_step = call.step
            call.deadline = self._alarm(monotonic() + self._timeout)
        queue.waiting.appendleft(call)

    def _finish(self, call: Call, error: Error | None, result: Any = None) -> None:
        if error and call.request.failed:
            call.request.failed(error)
        call.finish(error, result)
        if call is self._transfer:
            self._transfer = None
            self._alarm(monotonic())  # other queues may be waiting for their turn


def _copy_of(error: Error, in_doubt: bool = False) -> Error:
    twin = copy.copy(error)
    twin.outcome_unknown = in_doubt
    return twin
