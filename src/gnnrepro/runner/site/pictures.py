"""The geometry of a failing graph's picture: nodes on a ring, and a curve for each edge. Points are complex numbers."""

import cmath
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gnnrepro.runner.site.inputs import Edge, Node, Shape, shape_of

_PARALLEL_SHOWN = 3
_MARGIN = 30 + 14j  # Room for half a label.


@dataclass(frozen=True)
class Dot:
    at: complex
    radius: int
    kind: str
    number: int
    isolated: bool


@dataclass(frozen=True)
class Curve:
    path: str
    head: str  # The corners of its arrowhead.
    middle: complex
    label: str


@dataclass(frozen=True)
class Drawing:
    box: tuple[int, int, int, int]  # Left, top, width and height.
    dots: list[Dot]
    curves: list[Curve]
    caption: str


def draw(text: str) -> Drawing | None:
    """None for an input that is no graph, or too large to be read as a picture."""
    shape = shape_of(text)
    if not shape:
        return None
    dots = _ring(shape)
    curves = []
    lanes: Counter[tuple[Node, Node]] = Counter()
    for (source, destination, _), label in _strands(shape):
        lanes[source, destination] += 1
        start, end, lane = dots[source], dots[destination], lanes[source, destination]
        curves.append(_loop(start, lane, label) if start is end else _arc(start, end, lane, label))
    isolated = sum(dot.isolated for dot in dots.values())
    return Drawing(_box(list(dots.values()), curves), list(dots.values()), curves, _caption(shape, isolated))


def _ring(shape: Shape) -> dict[Node, Dot]:
    count = len(shape.nodes)
    radius = 23 if any(kind for kind, _ in shape.nodes) else 13  # A typed node holds the name of its type.
    ring = radius * max(5, 0.6 * count)
    joined = {node for edge in shape.edges for node in (edge.source, edge.destination)}
    return {
        node: Dot(cmath.rect(ring, math.pi + math.tau * place / count), radius, *node, isolated=node not in joined)
        for place, node in enumerate(shape.nodes)
    }


def _strands(shape: Shape) -> Iterator[tuple[Edge, str]]:
    """A few parallel edges are drawn each by itself, and more as one with their number."""
    for edge, count in Counter(shape.edges).items():
        if count > _PARALLEL_SHOWN:
            yield edge, f"{edge.relation} \N{MULTIPLICATION SIGN}{count}".strip()
        else:
            yield from [(edge, edge.relation)] * count


def _arc(source: Dot, destination: Dot, lane: int, label: str) -> Curve:
    """It bends to its own right, so that an edge and its reverse never overlap."""
    bend = (source.at + destination.at) / 2 + _towards(source.at, destination.at) * 1j * source.radius * (2 * lane - 1)
    start, end = (dot.at + _towards(dot.at, bend) * dot.radius for dot in (source, destination))
    return Curve(f"M{_xy(start)} Q{_xy(bend)} {_xy(end)}", _arrowhead(bend, end), (start + 2 * bend + end) / 4, label)


def _loop(dot: Dot, lane: int, label: str) -> Curve:
    ways = [_towards(0, dot.at) * cmath.rect(1, turn) for turn in (-0.6, 0.6)]
    start, end = (dot.at + way * dot.radius for way in ways)
    leave, arrive = (dot.at + way * dot.radius * (3 + 1.2 * lane) for way in ways)
    path = f"M{_xy(start)} C{_xy(leave)} {_xy(arrive)} {_xy(end)}"
    return Curve(path, _arrowhead(arrive, end), (start + 3 * leave + 3 * arrive + end) / 8, label)


def _arrowhead(origin: complex, tip: complex) -> str:
    back = _towards(tip, origin)
    return " ".join(_xy(tip + back * offset) for offset in (0, 8 + 3.5j, 8 - 3.5j))


def _towards(start: complex, end: complex) -> complex:
    return cmath.rect(1, cmath.phase(end - start))


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"


def _box(dots: list[Dot], curves: list[Curve]) -> tuple[int, int, int, int]:
    points = [dot.at + sign * dot.radius * (1 + 1j) for dot in dots for sign in (-1, 1)]
    points += [curve.middle for curve in curves]
    corners = [point + sign * _MARGIN for point in points or [0j] for sign in (-1, 1)]
    xs, ys = [round(corner.real) for corner in corners], [round(corner.imag) for corner in corners]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def _caption(shape: Shape, isolated: int) -> str:
    corners = {
        "loop": sum(edge.source == edge.destination for edge in shape.edges),
        "repeated edge": len(shape.edges) - len(set(shape.edges)),
        "isolated node": isolated,
    }
    counts = {"node": len(shape.nodes), "edge": len(shape.edges), **{name: n for name, n in corners.items() if n}}
    return ", ".join(f"{count} {name}{'s' * (count != 1)}" for name, count in counts.items())
