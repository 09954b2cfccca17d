"""A loader numbers a graph's nodes and edges anew. `when=` is asked about the graph that the test really got."""

from __future__ import annotations

from typing import Any, ClassVar

from gnnrepro.harness.graphs import Graph, HeteroGraph


class LoadedGraphs:
    _of: ClassVar[dict[Any, Any]] = {}

    @classmethod
    def forget(cls) -> None:
        cls._of.clear()

    @classmethod
    def put_into(cls, value: Any) -> Any:
        if isinstance(value, (Graph, HeteroGraph)):
            return cls._of.get(value, value)
        return type(value)(map(cls.put_into, value)) if type(value) in (tuple, list) else value

    @classmethod
    def note(cls, graph: Any, nodes: Any, edges: Any, pairs: Any) -> Any:
        """`nodes` and `edges` are ids in `graph`, and `pairs` the edges as loaded; all by type for a HeteroGraph."""
        if isinstance(graph, Graph):
            cls._of[graph] = Graph(len(nodes), pairs, _pick(graph.x, nodes), _pick(graph.w, edges))
        else:
            x = {kind: _pick(graph.x[kind], nodes[kind]) for kind in graph.num_nodes}
            w = {key: _pick(graph.w[key], edges[key]) for key in graph.edges}
            cls._of[graph] = HeteroGraph({kind: len(x[kind]) for kind in x}, {key: pairs[key] for key in w}, x, w)
        return cls._of[graph]


def _pick(rows: Any, ids: Any) -> list[Any]:
    return [rows[number] for number in ids.tolist()]
