"""Graphs whose nodes and edges carry their ids into a loader's batches, and what every batch must then satisfy."""

import torch

from gnnrepro.harness import HeteroGraph, NotRun, assert_equal, named_graph, on_pyg
from gnnrepro.harness.probes import is_installed

CROWDED = named_graph("crowded")


def numbered(graph):
    data = on_pyg.structure(graph)
    for store in data.node_stores:
        store.node = torch.arange(store.num_nodes)
    for store in data.edge_stores:
        store.edge_id = torch.arange(store.edge_index.size(1))
    return data


def seeds_of(count):
    """Most nodes, out of order."""
    return [node for node in reversed(range(count)) if node % 4 != 1]


def chunks(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def assert_true_edges(batch, graph):
    """Each edge joins the nodes that it joins in the whole graph."""
    relations = graph.edges if isinstance(graph, HeteroGraph) else {None: graph.edges}
    for key, edges in relations.items():
        source, store, destination = (batch[key[0]], batch[key], batch[key[2]]) if key else (batch,) * 3
        ends = zip(source.node[store.edge_index[0]].tolist(), destination.node[store.edge_index[1]].tolist())
        assert_equal(list(ends), [edges[edge] for edge in store.edge_id.tolist()], "the ends of the batch's edges")


def within_hops(graph, seeds, hops):
    """The nodes that reach the seeds, and the ids of the edges by which they do."""
    nodes, edges = set(seeds), []
    for _ in range(hops):
        edges = [edge for edge, v in enumerate(graph.dst) if v in nodes]
        nodes |= {graph.src[edge] for edge in edges}
    return sorted(nodes), edges


def edges_among(graph, nodes):
    return [edge for edge, (u, v) in enumerate(graph.edges) if u in nodes and v in nodes]


def assert_holds(batch, graph, nodes, edges):
    assert_true_edges(batch, graph)
    got = [sorted(batch.node.tolist()), sorted(batch.edge_id.tolist()), batch.num_nodes]
    assert_equal(got, [sorted(nodes), edges, len(nodes)], "the batch's nodes, edges and number of nodes")


def require(package):
    if not is_installed(package):
        raise NotRun(f"this way of sampling needs {package}")
