"""The nodes and edges of a failing input, read from its literals. Nothing is executed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from gnnrepro.model import literals

Node = tuple[str, int]  # Its type, which is "" in a plain graph, and its number.
_MOST_NODES, _MOST_CURVES, _LONGEST_TEXT = 40, 150, 100_000


class Edge(NamedTuple):
    source: Node
    destination: Node
    relation: str


@dataclass(frozen=True)
class Shape:
    nodes: list[Node]
    edges: list[Edge]


def shape_of(text: str) -> Shape | None:
    if len(text) > _LONGEST_TEXT:
        return None
    try:
        shape = literals.parse(text, {"Graph": _plain, "Case": _plain, "HeteroGraph": _typed})
    except (ValueError, AttributeError, MemoryError):  # Python's parser says MemoryError of deep nesting.
        return None
    return shape if isinstance(shape, Shape) else None


def _plain(num_nodes: Any, edges: Any, *_: object, **__: object) -> Shape:
    return _typed({"": num_nodes}, {("", "", ""): edges})


def _typed(num_nodes: Any, edges: Any, *_: object, **__: object) -> Shape:
    if min(num_nodes.values()) < 0 or sum(num_nodes.values()) > _MOST_NODES:
        raise ValueError("too many nodes to draw")
    nodes = [(str(kind), number) for kind, count in num_nodes.items() for number in range(count)]
    found = [
        Edge((source, u), (destination, v), str(relation))
        for (source, relation, destination), pairs in edges.items()
        for u, v in pairs
    ]
    if len(set(found)) > _MOST_CURVES or not {end for edge in found for end in edge[:2]} <= set(nodes):
        raise ValueError("too many edges to draw, or one to a node that the graph lacks")
    return Shape(nodes, found)
