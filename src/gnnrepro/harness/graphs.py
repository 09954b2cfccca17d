"""Small graphs as plain data, with the few sums that say what the right answer is."""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence, Tuple

Edge = Tuple[int, int]
Relation = Tuple[str, str, str]
Rows = Sequence[Sequence[float]]


def _some_rows(count: int, start: int = 0) -> list[list[float]]:
    """Rows that differ from their neighbours, of whole numbers whose sums are exact in every precision."""
    return [[(node + start) % 7 + 1, (3 * (node + start)) % 5 - 2] for node in range(count)]


def _some_weights(count: int) -> list[float]:
    return [edge % 3 + 1 for edge in range(count)]


def checked_edges(edges: Sequence[Edge], sources: int, destinations: int) -> list[Edge]:
    for u, v in edges:
        if not (0 <= u < sources and 0 <= v < destinations):
            raise ValueError(f"the edge {(u, v)} names a node that the graph lacks")
    return [(u, v) for u, v in edges]


class Graph:
    """`edges` are (source, destination) pairs. `x` has a row for each node, and `w` a weight for each edge."""

    def __init__(
        self, num_nodes: int, edges: Sequence[Edge], x: Rows | None = None, w: Sequence[float] | None = None
    ) -> None:
        self.num_nodes = num_nodes
        self.edges = checked_edges(edges, num_nodes, num_nodes)
        self.x = _some_rows(num_nodes) if x is None else [list(row) for row in x]
        self.w = _some_weights(len(edges)) if w is None else list(w)
        if (len(self.x), len(self.w)) != (num_nodes, len(edges)):
            raise ValueError("`x` needs a row for each node, and `w` a weight for each edge")
        self.nodes = list(range(num_nodes))
        self.src = [u for u, _ in edges]
        self.dst = [v for _, v in edges]
        self.in_degrees = [self.dst.count(node) for node in self.nodes]
        self.out_degrees = [self.src.count(node) for node in self.nodes]

    def __repr__(self) -> str:
        return f"Graph({self.num_nodes}, {self.edges}, x={self.x}, w={self.w})"

    def reduced(self, reduce: Callable[[list[float]], float] = sum, messages: Rows | None = None) -> list[list[float]]:
        """Reduce the messages into each node, column by column, with 0 where none arrives.

        There is one message for each edge. By default it is the `x` of the edge's source.
        """
        rows = [self.x[u] for u in self.src] if messages is None else messages
        inboxes = [[row for row, v in zip(rows, self.dst) if v == node] for node in self.nodes]
        columns = range(len((rows or self.x)[0]))
        return [[reduce([row[column] for row in inbox]) if inbox else 0 for column in columns] for inbox in inboxes]


class HeteroGraph:
    """The same by type: `num_nodes` and `x` by node type, `edges` and `w` by (source type, name, destination type)."""

    def __init__(
        self,
        num_nodes: Mapping[str, int],
        edges: Mapping[Relation, Sequence[Edge]],
        x: Mapping[str, Rows] | None = None,
        w: Mapping[Relation, Sequence[float]] | None = None,
    ) -> None:
        self.num_nodes = dict(num_nodes)
        self.edges = {key: checked_edges(pairs, num_nodes[key[0]], num_nodes[key[2]]) for key, pairs in edges.items()}
        self.x: dict[str, Any] = dict(
            x or {kind: _some_rows(count, 2 * place) for place, (kind, count) in enumerate(num_nodes.items())}
        )
        self.w: dict[Relation, Any] = dict(w or {key: _some_weights(len(pairs)) for key, pairs in edges.items()})
        if {kind: len(rows) for kind, rows in self.x.items()} != self.num_nodes:
            raise ValueError("`x` needs a row for each node")
        self.src = {key: [u for u, _ in pairs] for key, pairs in edges.items()}
        self.dst = {key: [v for _, v in pairs] for key, pairs in edges.items()}

    def __repr__(self) -> str:
        return f"HeteroGraph({self.num_nodes}, {self.edges}, x={self.x}, w={self.w})"

    def reduced(self, reduce: Callable[[list[float]], float] = sum) -> dict[str, list[list[float]]]:
        """For each destination type, reduce the `x` that arrive over all relations, with 0 where none does."""
        inboxes: dict[str, list[list[Any]]] = {key[2]: [[] for _ in self.x[key[2]]] for key in self.edges}
        for (source, _, destination), pairs in self.edges.items():
            for u, v in pairs:
                inboxes[destination][v].append(self.x[source][u])
        columns = range(max(len(row) for rows in self.x.values() for row in rows))
        return {
            kind: [[reduce([row[column] for row in inbox]) if inbox else 0 for column in columns] for inbox in nodes]
            for kind, nodes in inboxes.items()
        }
