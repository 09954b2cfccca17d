"""Plain graphs as DGL graphs: whole, or through DGL's own neighbour loader in a sampled cell.

Node features are named "x" and edge weights "w". Pass tensors of your own as `x` or `w` to follow their gradients.
"""

from __future__ import annotations

import importlib
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

import dgl
import torch

from gnnrepro.harness.batches import by_type, features, half_of, in_order, rows_at, seed_order
from gnnrepro.harness.cell import Cell, NotRun, threads
from gnnrepro.harness.graphs import Graph, HeteroGraph
from gnnrepro.harness.loaded_graphs import LoadedGraphs

Layer = Callable[[Any], Any]


def structure(graph: Graph | HeteroGraph, device: str = "cpu", idtype: Any = torch.int64) -> Any:
    """The graph without features."""

    def ends(src: list[int], dst: list[int]) -> tuple[Any, Any]:
        return torch.tensor(src, dtype=idtype), torch.tensor(dst, dtype=idtype)

    if not _has_blocks():
        return node_flow_graph(graph)
    if isinstance(graph, HeteroGraph):
        relations = {key: ends(graph.src[key], graph.dst[key]) for key in graph.edges}
        return dgl.heterograph(relations, graph.num_nodes).to(device)
    return dgl.graph(ends(graph.src, graph.dst), num_nodes=graph.num_nodes).to(device)


def whole(graph: Any, cell: Cell, x: Any = None, w: Any = None) -> Any:
    refuse_unsafe(cell)
    return _with_features(structure(graph, cell.device), graph, cell, x, w)


def loaded(graph: Any, cell: Cell) -> tuple[Any, Any]:
    """The input of a transform or a utility: DGL's graph, and the same as a plain graph to work the answer out from.

    In a sampled cell it is the loader's subgraph around all nodes, with its own ids and order of edges.
    """
    if not cell.sampled:
        return whole(graph, cell), graph
    refuse_unsafe(cell)
    if not hasattr(getattr(dgl, "dataloading", None), "ShaDowKHopSampler"):
        raise NotRun("this DGL's loader samples no subgraphs")
    typed = isinstance(graph, HeteroGraph)
    counts = graph.num_nodes if typed else {"_N": graph.num_nodes}
    seeds, sampler = {kind: seed_order(n) for kind, n in counts.items()}, dgl.dataloading.ShaDowKHopSampler([-1])
    options = {"batch_size": sum(counts.values())}
    ((*_, g),) = dgl.dataloading.DataLoader(structure(graph), seeds if typed else seeds["_N"], sampler, **options)
    nodes = {kind: g.nodes[kind].data[dgl.NID] for kind in g.ntypes}
    edges = {key: g.edges[key].data[dgl.EID] for key in g.canonical_etypes}
    ids = [nodes, edges, {key: edge_list(g, etype=key) for key in edges}]
    seen = LoadedGraphs.note(graph, *(ids if typed else (next(iter(each.values())) for each in ids)))
    return _with_features(g.to(cell.device), seen, cell), seen


def _with_features(g: Any, graph: Any, cell: Cell, x: Any = None, w: Any = None) -> Any:
    x, w = features(x, graph.x, cell), features(w, graph.w, cell)
    if isinstance(graph, HeteroGraph):
        for kind in graph.num_nodes:
            g.nodes[kind].data["x"] = x[kind]
        for relation in graph.edges:
            g.edges[relation].data["w"] = w[relation]
    else:
        g.ndata["x"], g.edata["w"] = x, w
    return g


def loader(g: Any, seeds: Any, fanouts: list[int], batch_size: int, **options: Any) -> Any:
    """DGL's loader with its neighbour sampler, under the names that this release has for them."""
    if not _has_blocks():
        raise NotRun("DGL 0.4 samples NodeFlows, not blocks")
    loading = dgl.dataloading
    if hasattr(loading, "NeighborSampler"):
        return loading.DataLoader(g, seeds, loading.NeighborSampler(fanouts), batch_size=batch_size, **options)
    # Before 0.8, `DataLoader` is torch's, and a block has the graph's edge ids only on request.
    sampler = loading.MultiLayerNeighborSampler(fanouts, return_eids=True)
    return loading.NodeDataLoader(g, seeds, sampler, batch_size=batch_size, **options)


def blocks(graph: Any, cell: Cell, x: Any = None, w: Any = None) -> list[Any]:
    """One-hop blocks with all neighbours, which together have every node as a destination once."""
    refuse_unsafe(cell)
    x, w = features(x, graph.x, cell), features(w, graph.w, cell)
    g = structure(graph)
    if isinstance(graph, HeteroGraph):
        seeds, count = {kind: seed_order(n) for kind, n in graph.num_nodes.items()}, sum(graph.num_nodes.values())
    else:
        seeds, count = seed_order(graph.num_nodes), graph.num_nodes
        x, w = {"_N": x}, {("_N", "_E", "_N"): w}  # DGL's names for the only types.
    batches = (batch for batch in loader(g, seeds, [-1], half_of(count)))  # An old loader's iterator is no iterable.
    with _two_threads():  # From DGL 2.0 the sampler takes its fused path only with several threads: use both paths.
        sampled = [next(batches)]
    found = [batch[-1][0].to(cell.device) for batch in [*sampled, *batches]]
    for block in found:
        for side, kinds in ((block.srcnodes, block.srctypes), (block.dstnodes, block.dsttypes)):
            for kind in kinds:
                side[kind].data["x"] = rows_at(x[kind], side[kind].data[dgl.NID])
        for relation in block.canonical_etypes:
            block.edges[relation].data["w"] = rows_at(w[relation], block.edges[relation].data[dgl.EID])
    return found


@contextmanager
def _two_threads() -> Iterator[None]:
    """By DGL's own switch where it has one. torch's also rebuilds a pool of threads, which is slower than sampling."""
    if not hasattr(dgl.utils, "get_num_threads"):
        with threads(2):
            yield
        return
    before = dgl.utils.get_num_threads()
    dgl.utils.set_num_threads(2)
    try:
        yield
    finally:
        dgl.utils.set_num_threads(before)


def parts(graph: Any, cell: Cell) -> list[Any]:
    """The blocks in a sampled cell, and otherwise the whole graph alone."""
    return blocks(graph, cell) if cell.sampled else [whole(graph, cell)]


def edge_list(g: Any, **options: Any) -> list[tuple[int, int]]:
    """`g.edges(**options)` as (source, destination) pairs."""
    src, dst = g.edges(**options)
    return list(zip(src.tolist(), dst.tolist()))


def sparse_library() -> Any:
    """`dgl.sparse`, which a wheel has only for the torch releases that it was built for."""
    try:
        return importlib.import_module("dgl.sparse")
    except (FileNotFoundError, ImportError) as error:
        if "DGL C++ sparse library" in str(error):  # A report of its own holds DGL to loading it.
            raise NotRun("this DGL has no sparse library for this torch") from None
        raise


def require_gnu_openmp() -> None:
    """Which OpenMP is loaded depends on how DGL was installed, and not on its version."""
    maps = Path("/proc/self/maps")
    loaded = maps.read_text() if maps.exists() else ""
    if "libgomp" not in loaded or "libomp" in loaded or "libiomp" in loaded:
        raise NotRun("this stack's OpenMP is not GNU's")


def per_node(layer: Layer, graph: Any, cell: Cell, x: Any = None, w: Any = None) -> Any:
    """`layer(g)` gives a row for each destination node of `g`; this gives one for each node of the graph.

    On a HeteroGraph both are dicts by node type.
    """
    if not cell.sampled:
        return layer(whole(graph, cell, x, w))
    found = blocks(graph, cell, x, w)
    if isinstance(graph, Graph):
        return in_order([(block.dstdata[dgl.NID], layer(block)) for block in found], graph.num_nodes)

    def pieces(block: Any) -> dict[str, Any]:
        return {kind: (block.dstnodes[kind].data[dgl.NID], rows) for kind, rows in layer(block).items()}

    return by_type(found, pieces, graph.num_nodes)


def per_edge(layer: Layer, graph: Any, cell: Cell, x: Any = None, w: Any = None) -> Any:
    """The same for a row for each edge. On a HeteroGraph both are dicts by relation."""
    if not cell.sampled:
        return layer(whole(graph, cell, x, w))
    found = blocks(graph, cell, x, w)
    if isinstance(graph, Graph):
        return in_order([(block.edata[dgl.EID], layer(block)) for block in found], len(graph.edges))

    def pieces(block: Any) -> dict[Any, Any]:
        return {key: (block.edges[key].data[dgl.EID], rows) for key, rows in layer(block).items()}

    return by_type(found, pieces, {key: len(pairs) for key, pairs in graph.edges.items()})


def update_all(message: Any, reduce: Any, graph: Graph, cell: Cell, **fields: Any) -> Any:
    """Pass messages over the node features given, and return the field "out". Unlike `per_node`, it samples on 0.4."""
    fields = fields or {"x": cell.tensor(graph.x)}
    if not cell.sampled:
        g = whole(graph, cell)
        g.ndata.update(fields)
        g.update_all(message, reduce)
        return _out(g.ndata, graph.num_nodes, fields)
    pieces = []
    if _has_blocks():
        for block in blocks(graph, cell):
            for data in (block.srcdata, block.dstdata):
                data.update({name: rows_at(values, data[dgl.NID]) for name, values in fields.items()})
            block.update_all(message, reduce)
            pieces.append((block.dstdata[dgl.NID], _out(block.dstdata, block.number_of_dst_nodes(), fields)))
    else:
        g = structure(graph)
        for flow in node_flows(g, half_of(graph.num_nodes), fanout=len(graph.edges) + 1):
            for layer in (0, 1):
                for name, values in fields.items() if flow.layer_size(layer) else ():
                    flow.layers[layer].data[name] = rows_at(values, flow.layer_parent_nid(layer))
            if flow.block_size(0):
                flow.block_compute(0, message, reduce)
            pieces.append((flow.layer_parent_nid(1), _out(flow.layers[1].data, flow.layer_size(1), fields)))
    return in_order(pieces, graph.num_nodes)


def seeds_by_batch(g: Any, cell: Cell, batch_size: int) -> list[Any]:
    """The nodes that each of the loader's batches computes, or all nodes at once in a full cell."""
    if not cell.sampled:
        return [g.nodes()]
    if not _has_blocks():
        return [flow.layer_parent_nid(1) for flow in node_flows(g, batch_size, fanout=1)]
    batches = loader(g.cpu(), seed_order(g.num_nodes()), [1], batch_size)
    return [seeds.to(g.device) for _, seeds, _ in batches]


def node_flows(g: Any, batch_size: int, fanout: int) -> Any:
    """DGL 0.4's one-hop sampler."""
    from dgl.contrib.sampling import NeighborSampler

    g.readonly()
    return NeighborSampler(g, batch_size, fanout, num_hops=1, seed_nodes=seed_order(g.number_of_nodes()))


def _out(data: Any, count: int, fields: dict[str, Any]) -> Any:
    # Where there is no edge, DGL skips the functions and writes nothing.
    return data["out"] if "out" in data else next(iter(fields.values()))[:count] * 0


def refuse_unsafe(cell: Cell) -> None:
    # Expecting the wrong values would not do: the kernels write past their buffers, and spoil the tests that follow.
    if cell.name.startswith("cpu-fp16") and dgl.__version__.startswith(("0.6", "0.7", "0.8", "0.9")):
        raise NotRun("this DGL takes float16 for float32 on a CPU; see fp16_cpu_spmm")


def require_one_graph_class() -> None:
    if not _has_blocks():
        raise NotRun("the table needs DGL 0.5 or later, where every function takes the graph of dgl.graph")


def _has_blocks() -> bool:
    return hasattr(dgl, "dataloading")


def node_flow_graph(graph: Graph | HeteroGraph) -> Any:
    """The graph class of DGL 0.4, which later releases kept for a while under another name."""
    if isinstance(graph, HeteroGraph):
        raise NotRun("heterogeneous graphs are built with the API of DGL 0.5 and later")
    g = getattr(dgl, "DGLGraphStale", dgl.DGLGraph)(multigraph=True)
    g.add_nodes(graph.num_nodes)
    if graph.edges:
        g.add_edges(graph.src, graph.dst)
    return g
