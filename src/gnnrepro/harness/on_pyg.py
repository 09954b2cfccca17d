"""Plain graphs as PyG data: whole, or through PyG's own NeighborLoader in a sampled cell.

Node features are named `x` and edge weights `w`. Pass tensors of your own as `x` or `w` to follow their gradients.
A torch report uses this too, so PyG is imported only when it is needed.
"""

from __future__ import annotations

import sys
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, Callable, Iterable, Iterator

import torch

from gnnrepro.harness.batches import by_type, features, half_of, in_order, rows_at, seed_order
from gnnrepro.harness.cell import Cell, NotRun
from gnnrepro.harness.graphs import Graph, HeteroGraph
from gnnrepro.harness.loaded_graphs import LoadedGraphs
from gnnrepro.harness.probes import is_installed

Layer = Callable[[Any], Any]


def edge_index(graph: Graph, device: str = "cpu") -> Any:
    return torch.tensor([graph.src, graph.dst], dtype=torch.int64, device=device)


def structure(graph: Graph | HeteroGraph) -> Any:
    """The graph without features, on the CPU."""
    from torch_geometric.data import Data, HeteroData

    if isinstance(graph, Graph):
        return Data(edge_index=edge_index(graph), num_nodes=graph.num_nodes)
    data = HeteroData()
    for kind, count in graph.num_nodes.items():
        data[kind].num_nodes = count
    for key in graph.edges:
        data[key].edge_index = torch.tensor([graph.src[key], graph.dst[key]], dtype=torch.int64)
    return data


def whole(graph: Any, cell: Cell, x: Any = None, w: Any = None) -> Any:
    data = structure(graph).to(cell.device)
    x, w = features(x, graph.x, cell), features(w, graph.w, cell)
    for store, values in _node_stores(data, graph, x):
        store.x = values
    for store, values in _edge_stores(data, graph, w):
        store.w = values
    return data


def batches(graph: Any, cell: Cell, x: Any = None, w: Any = None) -> list[Any]:
    """One-hop batches with all neighbours, which together have every node as a seed once.

    `node` and `edge` hold ids in the whole graph. They travel as attributes, since older releases have no `n_id`.
    """
    x, w = features(x, graph.x, cell), features(w, graph.w, cell)
    counts = graph.num_nodes.items() if isinstance(graph, HeteroGraph) else [(None, graph.num_nodes)]
    found = [batch for kind, count in counts for batch in _sampled(graph, kind, half_of(count))]
    return [_with_features(batch, graph, x, w).to(cell.device) for batch in found]


def loaded(graph: Any, cell: Cell) -> tuple[Any, Any]:
    """The input of a transform or a utility: PyG's data, and the same as a plain graph to work the answer out from.

    In a sampled cell it is the loader's subgraph around all nodes, with its own ids and order of edges. The seeds of
    a HeteroGraph are of its last node type, so nodes of other types that do not reach them are left out.
    """
    if not cell.sampled:
        return whole(graph, cell), graph
    x, w = features(None, graph.x, cell), features(None, graph.w, cell)
    if isinstance(graph, Graph):
        (batch,) = _sampled(graph, None, graph.num_nodes)
        seen = LoadedGraphs.note(graph, batch.node, batch.edge, batch.edge_index.t().tolist())
    else:
        kind, count = list(graph.num_nodes.items())[-1]
        (batch,) = _sampled(graph, kind, count, hops=2)
        nodes, edges = {key: batch[key].node for key in graph.x}, {key: batch[key].edge for key in graph.w}
        seen = LoadedGraphs.note(graph, nodes, edges, {key: batch[key].edge_index.t().tolist() for key in edges})
    return _with_features(batch, graph, x, w).to(cell.device), seen


def _sampled(graph: Any, kind: str | None, batch_size: int, hops: int = 1) -> list[Any]:
    from torch_geometric.loader import NeighborLoader

    data = structure(_padded(graph) if isinstance(graph, Graph) else graph)
    for store, _ in _node_stores(data, graph, graph.x):
        store.node = torch.arange(store.num_nodes)
    for store, _ in _edge_stores(data, graph, graph.w):
        store.edge = torch.arange(store.edge_index.size(1))
    seeds = (kind, seed_order(graph.num_nodes[kind])) if kind else seed_order(graph.num_nodes)
    return sample(NeighborLoader(data, [-1] * hops, input_nodes=seeds, batch_size=batch_size))


def _with_features(batch: Any, graph: Any, x: Any, w: Any) -> Any:
    for store, values in _node_stores(batch, graph, x):
        store.x = rows_at(values, store.node)
    for store, values in _edge_stores(batch, graph, w):
        store.w = rows_at(values, store.edge)
    return batch


def per_node(layer: Layer, graph: Any, cell: Cell, x: Any = None, w: Any = None) -> Any:
    """`layer(data)` gives a row for each node of `data`; this gives one for each node of the graph.

    On a HeteroGraph both are dicts by node type.
    """
    if not cell.sampled:
        return layer(whole(graph, cell, x, w))

    def seeds_of(store: Any, rows: Any) -> tuple[Any, Any]:
        return store.node[: store.batch_size], rows[: store.batch_size]

    def pieces(batch: Any) -> dict[str, Any]:
        return {kind: seeds_of(batch[kind], rows) for kind, rows in layer(batch).items() if "batch_size" in batch[kind]}

    found = batches(graph, cell, x, w)
    if isinstance(graph, Graph):
        return in_order([seeds_of(batch, layer(batch)) for batch in found], graph.num_nodes)
    return by_type(found, pieces, graph.num_nodes)


def per_edge(layer: Layer, graph: Graph, cell: Cell, x: Any = None, w: Any = None) -> Any:
    """The same for a row for each edge."""
    if not cell.sampled:
        return layer(whole(graph, cell, x, w))
    return in_order([(batch.edge, layer(batch)) for batch in batches(graph, cell, x, w)], len(graph.edges))


def per_node_in_torch(layer: Layer, graph: Graph, cell: Cell, x: Any = None, w: Any = None) -> Any:
    """`per_node` for a layer in plain torch: its full cells run on stacks without PyG."""
    if cell.sampled:
        return per_node(layer, graph, cell, x, w)
    return layer(_in_torch(graph, cell, x, w))


def loaded_in_torch(graph: Graph, cell: Cell) -> tuple[Any, Graph]:
    """The same for `loaded`."""
    if cell.sampled:
        return loaded(graph, cell)
    return _in_torch(graph, cell), graph


def _in_torch(graph: Graph, cell: Cell, x: Any = None, w: Any = None) -> Any:
    x, w = features(x, graph.x, cell), features(w, graph.w, cell)
    return SimpleNamespace(x=x, w=w, edge_index=edge_index(graph, cell.device), num_nodes=graph.num_nodes)


def sample(loader: Iterable[Any]) -> list[Any]:
    """A neighbour loader's batches. Where `neighbor_loader_pyg_lib_mismatch` shows, its workaround is applied."""
    with without_pyg_lib() if _pyg_lib_misfits() else nullcontext():
        return list(loader)


@contextmanager
def without_pyg_lib() -> Iterator[None]:
    """PyG samples with torch-sparse inside this block."""
    if not is_installed("torch-sparse"):
        raise NotRun("sampling without pyg-lib needs torch-sparse")
    # PyG 2.2 keeps the switch in its sampler.
    places = {"torch_geometric.typing": "WITH_PYG_LIB", "torch_geometric.sampler.neighbor_sampler": "_WITH_PYG_LIB"}
    switches = [(sys.modules[path], name) for path, name in places.items() if getattr(sys.modules.get(path), name, 0)]
    for module, name in switches:
        setattr(module, name, False)
    try:
        yield
    finally:
        for module, name in switches:
            setattr(module, name, True)


def with_unit_weights(layer: Any, cell: Cell) -> Any:
    """`layer` in the cell, with identity matrices for weights and all other parameters zero."""
    for parameter in layer.parameters():
        (torch.nn.init.eye_ if parameter.dim() == 2 else torch.nn.init.zeros_)(parameter)
    return cell.place(layer)


@lru_cache(maxsize=None)
def _pyg_lib_misfits() -> bool:
    from torch_geometric.loader import NeighborLoader

    try:
        # With a generator of its own, the probe leaves the first test's random numbers alone.
        list(NeighborLoader(structure(Graph(2, [(0, 1)])), [-1], generator=torch.Generator()))
    except RuntimeError as error:
        return "pyg::neighbor_sample() Expected a value of type" in str(error)
    return False


def _padded(graph: Graph) -> Graph:
    """PyG tells node attributes from edge attributes by their length, so the two counts must never meet.

    One more node, which no seed reaches, brings enough self loops to keep them apart.
    """
    spare = graph.num_nodes
    return Graph(spare + 1, [*graph.edges, *[(spare, spare)] * (spare + 2)])


def _node_stores(data: Any, graph: Any, x: Any) -> list[tuple[Any, Any]]:
    return [(data, x)] if isinstance(graph, Graph) else [(data[kind], x[kind]) for kind in graph.num_nodes]


def _edge_stores(data: Any, graph: Any, w: Any) -> list[tuple[Any, Any]]:
    return [(data, w)] if isinstance(graph, Graph) else [(data[key], w[key]) for key in graph.edges]
