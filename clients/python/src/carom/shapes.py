"""Each kind of shape, in its body's local space."""

from ._types import Ids, Reals, Shape, Vec, Vecs

__all__ = [
    "box",
    "capsule",
    "chain",
    "circle",
    "mesh",
    "plane",
    "polygon",
    "segment",
    "sphere",
    "triangle",
]


def box(half: Vec) -> Shape:
    """Centred, and reaching `half` each way."""
    return {"type": "box", "half": half}


def circle(radius: float) -> Shape:
    return {"type": "circle", "radius": radius}


def sphere(radius: float) -> Shape:
    return {"type": "sphere", "radius": radius}


def capsule(a: Vec, b: Vec, radius: float) -> Shape:
    return {"type": "capsule", "a": a, "b": b, "radius": radius}


def segment(a: Vec, b: Vec) -> Shape:
    return {"type": "segment", "a": a, "b": b}


def chain(points: Vecs, *, closed: bool = False) -> Shape:
    """Joined segments with no interior. 2D."""
    return {"type": "chain", "points": points, "closed": closed}


def polygon(points: Vecs) -> Shape:
    """Convex or concave, in either winding. 2D."""
    return {"type": "polygon", "points": points}


def triangle(a: Vec, b: Vec, c: Vec) -> Shape:
    """Two-sided. 3D."""
    return {"type": "triangle", "a": a, "b": b, "c": c}


def plane(normal: Vec, point: Vec) -> Shape:
    """Two-sided and unbounded. 3D."""
    return {"type": "plane", "normal": normal, "point": point}


def mesh(vertices: Reals, indices: Ids) -> Shape:
    """Two-sided triangles, three indices to each. 3D."""
    return {"type": "mesh", "vertices": vertices, "indices": indices}
