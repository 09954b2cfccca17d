"""The ways to present one case: whole, relabelled, graph by graph, or in a real loader's batches."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from gnnrepro.harness.cases import Case
from gnnrepro.harness.cell import Cell
from gnnrepro.harness.graphs import Edge, Graph
from gnnrepro.harness.table.numbers import shuffled


class Piece(NamedTuple):
    """A graph with ids of its own, and which of the case's nodes, edges and graphs it holds."""

    ends: list[Edge]
    sources: list[int]
    destinations: list[int]
    edges: list[int]
    graphs: list[int]
    sizes: list[int]
    owned: int  # It gives the rows of this many destinations, from the first.
    block: Any = None


def whole(case: Case, relabel: bool = False, reorder: bool = False) -> list[Piece]:
    graph = (case.num_nodes, tuple(case.edges), tuple(case.parts), case.copies, case.destinations)
    return _whole(*graph, relabel, reorder)


@lru_cache(maxsize=64)
def _whole(
    count: int, pairs: tuple[Edge, ...], parts: tuple[int, ...], copies: int, other: int, relabel: bool, reorder: bool
) -> list[Piece]:
    case = Case(count, pairs, parts, copies=copies, destinations=other)
    nodes = [node for part in _nodes_by_graph(case) for node in (shuffled("nodes", part) if relabel else part)]
    edges = [edge for part in _edges_by_graph(case) for edge in (shuffled("edges", part) if reorder else part)]
    others = list(range(case.destinations))
    destinations = (shuffled("destinations", others) if relabel else others) or nodes
    return [_piece(case, nodes, destinations, edges, list(range(len(case.sizes))))]


def one_by_one(case: Case) -> list[Piece]:
    graphs = enumerate(zip(_nodes_by_graph(case), _edges_by_graph(case)))
    return [_piece(case, nodes, nodes, edges, [place]) for place, (nodes, edges) in graphs]


def sampled(case: Case, library: str) -> list[Piece]:
    return _sampled(case.num_nodes, tuple(case.all_edges), library)


@lru_cache(maxsize=32)
def _sampled(num_nodes: int, edges: tuple[Edge, ...], library: str) -> list[Piece]:
    graph, cell, found = Graph(num_nodes, edges), Cell("cpu-fp32-sampled"), []
    if library == "dgl":
        from gnnrepro.harness import on_dgl

        for block in on_dgl.blocks(graph, cell):
            stores = (block.srcdata, block.dstdata, block.edata)
            nodes, seeds, ids = (store["_ID"].tolist() for store in stores)
            for store, name in zip(stores, "xxw"):
                del store[name]
            found.append(Piece(on_dgl.edge_list(block), nodes, seeds, ids, [0], [len(nodes)], len(seeds), block))
    else:
        from gnnrepro.harness import on_pyg

        for batch in on_pyg.batches(graph, cell):
            nodes, ends = batch.node.tolist(), [(u, v) for u, v in batch.edge_index.t().tolist()]
            found.append(Piece(ends, nodes, nodes, batch.edge.tolist(), [0], [len(nodes)], batch.batch_size))
    return found


def _piece(case: Case, sources: list[int], destinations: list[int], edges: list[int], graphs: list[int]) -> Piece:
    source, destination = ({node: place for place, node in enumerate(side)} for side in (sources, destinations))
    pairs = case.all_edges
    ends = [(source[pairs[edge][0]], destination[pairs[edge][1]]) for edge in edges]
    sizes = [case.sizes[graph] for graph in graphs]
    return Piece(ends, sources, destinations, edges, graphs, sizes, len(destinations))


def _nodes_by_graph(case: Case) -> list[list[int]]:
    sizes = case.sizes
    return [list(range(sum(sizes[:place]), sum(sizes[: place + 1]))) for place in range(len(sizes))]


def _edges_by_graph(case: Case) -> list[list[int]]:
    pairs = case.all_edges
    return [[edge for edge, (u, _) in enumerate(pairs) if u in part] for part in map(set, _nodes_by_graph(case))]
