"""The nodes that a client knows, which of them has each world, and where a new one should go."""

from collections.abc import Iterable
from typing import Any

from ._link import UNIX_PREFIX, Link

MAX_ROUTES = 1 << 18
LOADS_LAST = 5.0


class Cluster:
    def __init__(self, address: str | Iterable[str]) -> None:
        self.links: dict[str, Link] = {}
        for text in address.split(",") if isinstance(address, str) else address:
            self._add(text)
        if not self.links:
            raise ValueError("the list of addresses is empty")
        self.named = list(self.links.values())
        self.loads_expire = 0.0
        self._home = self.named[0]
        self._routes: dict[str, Link] = {}
        self._loads: dict[Link, float] = {}
        self._load_per_world = 1.0

    def _add(self, address: str) -> Link:
        link = Link(address)
        return self.links.setdefault(link.address, link)

    def link_at(self, address: str) -> Link | None:
        """For an address that a server gave, which has no say in what local socket gets a token."""
        try:
            return None if address.strip().startswith(UNIX_PREFIX) else self._add(address)
        except ValueError:
            return None

    def knows(self, world: str) -> bool:
        return world in self._routes

    def remember(self, world: str, link: Link) -> None:
        if len(self._routes) >= MAX_ROUTES:
            self._routes.clear()
        self._routes[world] = link

    def forget(self, world: str) -> None:
        self._routes.pop(world, None)

    def route(self, world: str | None, now: float) -> Link:
        """The world's last known owner, or another node to ask if that one has just failed."""
        self._home = _likeliest(self._home, self.named, now)
        if world is None:
            return self._home
        return _likeliest(self._routes.get(world, self._home), self.links.values(), now)

    def route_past(self, world: str, link: Link, now: float) -> None:
        links = list(self.links.values())
        at = links.index(link)
        for other in links[at + 1 :] + links[:at]:
            if other.shunned_until <= now:
                return self.remember(world, other)

    def note_loads(self, nodes: list[Any], now: float) -> None:
        self._loads = {}
        self.loads_expire = now + LOADS_LAST
        # A lone server leaves no choice, and may not know the address that reaches it.
        if len(nodes) < 2:
            return
        load = sum(node["load"] for node in nodes)
        self._load_per_world = load / (sum(node["worlds"] for node in nodes) + 1) or 1
        for node in nodes:
            link = self.link_at(node["address"])
            if link and not node.get("draining"):
                self._loads[link] = node["load" if load else "worlds"]

    def place(self, world: str, now: float) -> None:
        """Counts the world toward its node's load, so that a burst of new ones spreads out."""
        usable = [link for link in self._loads if link.shunned_until <= now]
        if usable:
            lightest = min(usable, key=self._loads.__getitem__)
            self._loads[lightest] += self._load_per_world
            self.remember(world, lightest)


def _likeliest(preferred: Link, links: Iterable[Link], now: float) -> Link:
    if preferred.shunned_until <= now:
        return preferred
    return min(links, key=lambda link: link.shunned_until)
