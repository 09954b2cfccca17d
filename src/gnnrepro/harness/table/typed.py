"""A graph seen as heterogeneous. Types follow from the case's ids, so every check holds for it as for any graph."""

from __future__ import annotations

from typing import Any, Mapping

import torch

from gnnrepro.harness.cell import NotRun
from gnnrepro.harness.table import formats
from gnnrepro.harness.table.graph_view import GraphView

NODE_TYPES = ("a", "b")
# In DGL's order. Two of them join the same types.
RELATIONS = (("a", "r", "a"), ("a", "s", "b"), ("a", "t", "b"), ("b", "u", "a"), ("b", "v", "b"))


def type_of(node: int) -> int:
    return node % 2


def relation_of(edge: int, source: int, destination: int) -> int:
    return ((0, 1 + edge % 2), (3, 4))[type_of(source)][type_of(destination)]


class Typed:
    def __init__(self, view: GraphView) -> None:
        self._view, piece = view, view.piece
        ends = [(piece.sources[u], piece.destinations[v]) for u, v in piece.ends]
        relations = [relation_of(edge, *pair) for edge, pair in zip(piece.edges, ends)]
        self.node_type = view.ids([type_of(node) for node in piece.sources])
        self.edge_type = view.ids(relations)
        self._sources = _places(NODE_TYPES, [type_of(node) for node in piece.sources])
        self._destinations = _places(NODE_TYPES, [type_of(node) for node in piece.destinations])
        self._edges = _places(RELATIONS, relations)

    @property
    def x(self) -> dict[Any, Any]:
        return self.split_nodes(self._view.x)

    @property
    def edge_index(self) -> dict[Any, Any]:
        return {key: torch.stack(pair).to(self._view.device) for key, pair in self._ends(0, None).items()}

    @property
    def dgl(self) -> Any:
        """A new heterograph: a batch if the case is one, and a block in a sampled cell."""
        import dgl

        view, graphs, start = self._view, [], 0
        if view.piece.block is not None:
            if not hasattr(dgl, "create_block"):
                raise NotRun("dgl.create_block is absent")
            sides = (self._sources, self._destinations)
            counts = [{kind: len(places) for kind, places in side.items()} for side in sides]
            return formats.in_dgl_format(dgl.create_block(self._ends(0, None), *counts), view)
        for size in view.sizes:
            sizes = {kind: sum(start <= at < start + size for at in places) for kind, places in self._sources.items()}
            graphs.append(dgl.heterograph(self._ends(start, start + size), sizes))
            start += size
        return formats.in_dgl_format(dgl.batch(graphs) if len(graphs) > 1 else graphs[0], view)

    def split_nodes(self, rows: Any) -> dict[Any, Any]:
        return self._split(rows, self._sources)

    def split_destinations(self, rows: Any) -> dict[Any, Any]:
        return self._split(rows, self._destinations)

    def split_edges(self, rows: Any) -> dict[Any, Any]:
        return self._split(rows, self._edges)

    def join_nodes(self, by_type: Mapping[Any, Any], *shape: int) -> Any:
        """A row for each destination. A type that is left out gets zeros, in rows of this shape."""
        return self._join(by_type, self._destinations, shape)

    def join_edges(self, by_relation: Mapping[Any, Any], *shape: int) -> Any:
        return self._join(by_relation, self._edges, shape)

    def _ends(self, start: int, end: int | None) -> dict[Any, Any]:
        """Each relation's edges that start among these nodes, with ids that count within a type."""

        def ranks(side: dict[Any, list[int]]) -> dict[int, int]:
            return {at: rank for places in side.values() for rank, at in enumerate(p for p in places if p >= start)}

        source, destination, found = ranks(self._sources), ranks(self._destinations), {}
        for relation, edges in self._edges.items():
            pairs = [self._view.edges[edge] for edge in edges]
            pairs = [(source[u], destination[v]) for u, v in pairs if start <= u and (end is None or u < end)]
            found[relation] = tuple(torch.tensor([pair[at] for pair in pairs], dtype=torch.int64) for at in (0, 1))
        return found

    def _split(self, rows: Any, places: dict[Any, list[int]]) -> dict[Any, Any]:
        watched, ids = self._view.operands.watched, self._view.ids
        return {key: watched(str(key), rows.index_select(0, ids(at))) for key, at in places.items()}

    def _join(self, pieces: Mapping[Any, Any], places: dict[Any, list[int]], shape: tuple[int, ...]) -> Any:
        view = self._view
        given = {key: rows for key, rows in pieces.items() if rows is not None and len(rows)}
        like = next(iter(given.values()), torch.zeros(0, *shape, dtype=view.dtype, device=view.device))
        rows = [given[key] if key in given else like.new_zeros(len(at), *like.shape[1:]) for key, at in places.items()]
        order = [place for at in places.values() for place in at]
        if [len(piece) for piece in rows] != [len(at) for at in places.values()]:
            return torch.cat(rows)  # Left for the checks to refuse by its shape or its values.
        return torch.cat(rows).index_select(0, view.ids(sorted(range(len(order)), key=order.__getitem__)))


def _places(keys: tuple[Any, ...], kinds: list[int]) -> dict[Any, list[int]]:
    return {key: [place for place, kind in enumerate(kinds) if kind == number] for number, key in enumerate(keys)}
