"""The arena tick of scenes/scene.cpp from Python, beside Shapely. scenarios/python.cpp runs this.

Usage: arena.py ADDRESS BODIES SECONDS SEED INDEX
"""

import sys
from statistics import fmean, median
from time import perf_counter
from typing import NamedTuple

import numpy as np
import shapely

import carom

BOUND = 3
PROBES, STEPS_A_TURN = 1000, 14
NODE_CAPACITIES = (4, 10, 16)
SMALLER_SIZES = (3000, 1000, 300, 100, 30, 10, 3, 1)


class Frame(NamedTuple):
    pos: np.ndarray
    origins: np.ndarray
    dirs: np.ndarray
    boxes: np.ndarray


class Answers(NamedTuple):
    pairs: np.ndarray
    ray_hits: np.ndarray
    ray_t: np.ndarray
    ray_normals: np.ndarray
    box_counts: np.ndarray
    box_hits: np.ndarray


class Scene:
    """Circles of radius 0.5 to 1.5, one to 100 square units, moving up to 1 a tick."""

    def __init__(self, bodies, probes, seed):
        self.random = np.random.default_rng(seed)
        self.side, self.probes = 10 * bodies**0.5, probes
        self.ids = self.random.choice(carom.NONE, bodies, replace=False).astype(np.uint32)
        self.radii = self.random.uniform(0.5, 1.5, bodies).astype(np.float32)
        self.pos = self.places(bodies)
        self.velocity = self.headings(bodies) * self.random.uniform(0, 1, (bodies, 1))

    def places(self, count):
        return self.random.uniform(0, self.side, (count, 2))

    def headings(self, count):
        angles = self.random.uniform(-np.pi, np.pi, count)
        return np.stack([np.cos(angles), np.sin(angles)], 1)

    def advance(self):
        ahead = self.pos + self.velocity
        self.velocity[(ahead < 0) | (ahead > self.side)] *= -1
        self.pos = np.clip(self.pos + self.velocity, 0, self.side)
        centres = self.places(self.probes)
        boxes = np.stack([centres - 20, centres + 20], 1)
        columns = self.pos, self.places(self.probes), 100 * self.headings(self.probes), boxes
        return Frame(*(column.astype(np.float32) for column in columns))


def play_carom(world, scene, frame):
    with world.batch() as batch:
        batch.move_many(scene.ids, frame.pos)
        pairs = batch.pairs()
        rays = batch.raycast_many(frame.origins, frame.dirs, max_t=1, inside=False)
        boxes = batch.query_many(boxes=frame.boxes)
    hits, found = rays.result(), boxes.result()
    columns = pairs.result(), hits.ids, hits.t, hits.normals, found.counts, found.ids
    return Answers(*map(np.asarray, columns))


def dot(a, b):
    return np.einsum("ij,ij->i", a, b)


def rows(column, numbers):
    return column.take(numbers, axis=0)  # much faster than indexing


def play_shapely(capacity, scene, frame):
    """The tree only compares boxes, and NumPy makes the exact tests, which is faster than GEOS's
    predicates. A box goes in as its diagonal, the cheapest geometry that has that extent."""
    pos, radii = frame.pos, scene.radii
    extents = shapely.linestrings(np.stack([pos - radii[:, None], pos + radii[:, None]], 1))
    tree = shapely.STRtree(extents, capacity)

    a, b = tree.query(extents)
    a, b = a[a < b], b[a < b]
    apart = rows(pos, a) - rows(pos, b)
    touch = dot(apart, apart) <= (radii[a] + radii[b]) ** 2
    pairs = np.stack([a[touch], b[touch]], 1)

    ways = np.stack([frame.origins, frame.origins + frame.dirs], 1)
    ray, body = tree.query(shapely.linestrings(ways))
    to, way = rows(pos, body) - rows(frame.origins, ray), rows(frame.dirs, ray)
    squared = dot(frame.dirs, frame.dirs)[ray]
    room = radii[body] ** 2 * squared - (to[:, 0] * way[:, 1] - to[:, 1] * way[:, 0]) ** 2
    near = np.flatnonzero(room >= 0)
    t = (dot(rows(to, near), rows(way, near)) - np.sqrt(room[near])) / squared[near]
    within = (t >= 0) & (t <= 1)
    near, t = near[within], t[within]
    order = np.argsort(t)
    hit_rays, firsts = np.unique(ray[near[order]], return_index=True)
    closest, t = near[order[firsts]], t[order[firsts]]
    ray_hits, ray_t = np.full(scene.probes, -1), np.zeros(scene.probes)
    normals = np.zeros((scene.probes, 2))
    ray_hits[hit_rays], ray_t[hit_rays] = body[closest], t
    normals[hit_rays] = (way[closest] * t[:, None] - to[closest]) / radii[body[closest], None]

    box, body = tree.query(shapely.linestrings(frame.boxes))
    centres, corners = rows(pos, body), rows(frame.boxes, box)
    outside = centres - np.minimum(np.maximum(centres, corners[:, 0]), corners[:, 1])
    touch = dot(outside, outside) <= radii[body] ** 2
    counts = np.bincount(box[touch], minlength=scene.probes)
    return Answers(pairs, ray_hits, ray_t, normals, counts, body[touch])


def require_agreement(scene, frame, ours, theirs):
    """A difference passes only if the shapes graze, worked out in double precision."""
    pos, origins, dirs, boxes = (column.astype(float) for column in frame)
    radii, slack = scene.radii.astype(float), 2**-18 * (scene.side + 100)
    number = {id: n for n, id in enumerate(scene.ids.tolist())} | {carom.NONE: -1}

    def numbers(ids):
        return [number[id] for id in ids.tolist()]

    def require(gaps, what):
        if min(map(abs, gaps)) > slack:
            sys.exit(f"  Carom and Shapely disagree on {what}")

    def off_rim(body, point):
        return np.linalg.norm(pos[body] - point) - radii[body]

    def ray_gaps(ray, body):
        origin, way = origins[ray], dirs[ray]
        nearest = np.clip((pos[body] - origin) @ way / (way @ way), 0, 1)
        return [off_rim(body, origin + way * t) for t in (0, nearest)]

    def box_hits(counts, bodies):
        return set(zip(np.repeat(range(scene.probes), counts).tolist(), bodies))

    paired = {tuple(sorted(pair)) for pair in carom.rows(numbers(ours.pairs))}
    for a, b in paired ^ set(map(tuple, theirs.pairs.tolist())):
        require([off_rim(a, pos[b]) - radii[b]], "a pair")
    for ray, (mine, other) in enumerate(zip(numbers(ours.ray_hits), theirs.ray_hits.tolist())):
        apart = 100 * abs(ours.ray_t[ray] - theirs.ray_t[ray])
        if mine != other or apart > slack:
            gaps = [gap for body in (mine, other) if body >= 0 for gap in ray_gaps(ray, body)]
            require([apart / 10 if min(mine, other) >= 0 else np.inf, *gaps], "a ray")
    found = box_hits(ours.box_counts, numbers(ours.box_hits))
    for box, body in found ^ box_hits(theirs.box_counts, theirs.box_hits.tolist()):
        require([off_rim(body, np.clip(pos[body], *boxes[box]))], "a box")


def take_turn(play, setting, scene, frames):
    times = []
    for frame in frames:
        start = perf_counter()
        answers = play(setting, scene, frame)
        times.append(perf_counter() - start)
    return fmean(times), answers


def race(world, scene, seconds, index):
    """Returns Carom's time, that of Shapely's best setting, and the median of their ratios."""
    world.create(index=index or None)
    world.insert_many(
        {"id": id, "pos": pos, "shape": carom.shapes.circle(radius)}
        for id, pos, radius in zip(scene.ids, scene.pos, scene.radii)
    )
    contenders = [(play_carom, world), *((play_shapely, size) for size in NODE_CAPACITIES)]
    rounds, deadline = [], perf_counter() + seconds
    while len(rounds) < 4 or perf_counter() < deadline:
        frames = [scene.advance() for _ in range(STEPS_A_TURN)]
        order = np.roll(range(len(contenders)), len(rounds))
        turns = {n: take_turn(*contenders[n], scene, frames) for n in order}
        require_agreement(scene, frames[-1], turns[0][1], turns[len(rounds) % 3 + 1][1])
        rounds.append([turns[n][0] for n in range(len(contenders))])
    world.drop()
    ours, *peers = np.transpose(rounds[1:])
    theirs = min(peers, key=median)
    return median(ours), median(theirs), median(theirs / ours)


def figure(label, value, unit):
    print(f"  {label:<56} {value:10.2f} {unit}")


def main(address, bodies, seconds, seed, index):
    bodies, seconds, seed = int(bodies), float(seconds), int(seed)
    with carom.connect(address, timeout=60) as client:
        world = client.world("arena")
        ours, theirs, ratio = race(world, Scene(bodies, PROBES, seed), seconds, index)
        figure("Carom, with the client's work", ours * 1e3, "ms")
        figure(f"Shapely {shapely.__version__}", theirs * 1e3, "ms")
        verdict = "ok" if ratio >= BOUND else "MISSED"
        figure(f"Shapely / Carom, {bodies} bodies", ratio, f"x      at least {BOUND}: {verdict}")

        # The probes shrink with the world, or a thousand of them would be all that is timed.
        last_won = bodies if ratio >= 1 else None
        for size in (size for size in SMALLER_SIZES if size < bodies):
            scene = Scene(size, max(size // 10, 1), seed)
            smaller = race(world, scene, seconds / 10, index)[2]
            figure(f"Shapely / Carom, {size} bodies and {scene.probes} of each probe", smaller, "x")
            if smaller < 1:
                print(
                    f"  Shapely wins at {size} bodies" + f", Carom at {last_won}" * bool(last_won)
                )
                break
            last_won = size
        else:
            print(f"  Shapely wins at none of these sizes: Carom is ahead down to {last_won}")
    return 0 if ratio >= BOUND else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
