"""Short ways to write bodies."""


def box(id, pos, half=None, **keys):
    shape = {"type": "box", "half": half or [1] * len(pos)}
    return {"id": id, "pos": pos, "shape": shape, **keys}


def ball(id, pos, radius=1, **keys):
    return {"id": id, "pos": pos, "shape": {"type": "circle", "radius": radius}, **keys}
